/** The Copy link button. The address bar lags behind playback, so the moment comes from the player. */

/** @import { Display } from "../protocol.d.ts" */

/**
 * @typedef {object} LinkData
 * @property {Record<string, string>} text
 * @property {Display} display
 * @property {(string | null)[]} private The data sets that a link cannot carry.
 */

/** @param {Display} display */
function linkToMoment(display) {
  const url = new URL(location.href);
  const moment = document.querySelector("[data-testid=bpviz-player]")?.currentMoment() ?? {};
  for (const [name, value] of Object.entries({ ...moment, ...display })) {
    if (value === "" && !url.searchParams.has("lesson")) url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  if (!document.querySelector(".bp-by-hand")) url.searchParams.delete("sheet"); // it may be the viewer's name
  return url;
}

/**
 * `navigator.clipboard` is missing over plain HTTP, which is how a classroom is served.
 * @param {HTMLInputElement} field
 */
function copy(field) {
  field.select();
  return document.execCommand("copy");
}

/** @param {{parentElement: HTMLElement, data: LinkData}} component */
export default function ({ parentElement, data }) {
  const [button, field] = [document.createElement("button"), document.createElement("input")];
  const [panel, note] = [document.createElement("div"), document.createElement("div")];
  document.documentElement.lang = data.display.lang === "zh" ? "zh-Hans" : data.display.lang;
  Object.assign(button, { className: "bp-copy", textContent: data.text.copy });
  Object.assign(panel, { className: "bp-copied", hidden: true });
  Object.assign(note, { role: "status" });
  Object.assign(field, { readOnly: true, ariaLabel: data.text.field });
  panel.append(note, field);
  button.onclick = () => {
    const url = linkToMoment(data.display);
    Object.assign(field, { value: url.href, hidden: data.private.includes(url.searchParams.get("dataset")) });
    panel.hidden = false;
    note.textContent = data.text[field.hidden ? "private" : copy(field) ? "copied" : "by_hand"];
  };
  for (const part of [button, field]) {
    part.onblur = ({ relatedTarget }) => {
      panel.hidden ||= !(relatedTarget instanceof Node && parentElement.contains(relatedTarget));
    };
    part.onkeydown = (event) => {
      if (event.key !== "Escape") return;
      button.focus();
      panel.hidden = true;
    };
  }
  parentElement.querySelector(".bp-copy")?.remove();
  parentElement.querySelector(".bp-copied")?.remove();
  parentElement.append(button, panel);
}
