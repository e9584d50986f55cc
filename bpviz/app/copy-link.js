/** The Copy link button. The address bar lags a playing run, so the player is asked where it stands. */

function exactLink(look) {
  const url = new URL(location.href);
  const moment = document.querySelector("[data-testid=bpviz-player]")?.whereItStands() ?? {};
  for (const [name, value] of Object.entries({ ...moment, ...look })) {
    if (value === "" && !url.searchParams.has("lesson")) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  return url;
}

/** `navigator.clipboard` is missing over plain HTTP, which is how a classroom is served. */
function copy(field) {
  field.select();
  return document.execCommand("copy");
}

export default function ({ parentElement, data }) {
  const [button, panel, note, field] = ["button", "div", "div", "input"].map((tag) => document.createElement(tag));
  document.documentElement.lang = data.look.lang === "zh" ? "zh-Hans" : data.look.lang;
  Object.assign(button, { className: "bp-copy", textContent: data.text.copy });
  Object.assign(panel, { className: "bp-copied", hidden: true });
  Object.assign(note, { role: "status" });
  Object.assign(field, { readOnly: true, ariaLabel: data.text.field });
  panel.append(note, field);
  button.onclick = () => {
    const url = exactLink(data.look);
    Object.assign(field, { value: url.href, hidden: data.private.includes(url.searchParams.get("dataset")) });
    panel.hidden = false;
    note.textContent = data.text[field.hidden ? "private" : copy(field) ? "copied" : "by_hand"];
  };
  for (const part of [button, field]) {
    part.onblur = (event) => (panel.hidden ||= !parentElement.contains(event.relatedTarget));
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
