/**
 * Keeps a copy of the tab's session, and restores it after a reload, a long sleep or a restart of the server.
 * The copy is in sessionStorage, which no other tab can read.
 */

import { closest } from "../core/dom.js";
import { isIdle, rewordConnectionDialog, watchApp } from "./connection.js";
import { rememberMoment } from "./history.js";
import { holdClicksAfterEdits } from "./delayed-click.js";
import { loadFile, storeFile } from "./stored-files.js";

/**
 * @typedef {{ticket?: string, file_secret?: string}} Kept The session. Python alone reads the rest of it.
 * @typedef {{kept: Kept, rerun: boolean, needed: string[], unsent: string[], wanted: string[]}} TabResponse
 * @typedef {object} Component What Streamlit passes.
 * @property {{address: string, text: Record<string, string>}} data
 * @property {(name: "rerun", value: boolean) => void} setTriggerValue
 */

const [KEPT, LAST_SEEN] = ["bpviz.tab", "bpviz.tabSeen"];
const [AWAY_MS, RETRY_MS] = [120_000, 1000];

/** @type {Component} */
let component;
/**
 * @type {{kept: Kept, typing: Record<string, string>}} `typing` is the text in boxes that has not been sent to Python
 *   yet.
 */
const copy = JSON.parse(sessionStorage.getItem(KEPT) ?? "null") ?? { kept: {}, typing: {} };
let [restoredAddress, rerunDue, queue] = ["", false, Promise.resolve()];

const clicks = holdClicksAfterEdits();
const store = () => sessionStorage.setItem(KEPT, JSON.stringify(copy));

// A browser can reopen a closed tab with its sessionStorage, and the next person at this computer must not get its
// files. A tab that the browser only discarded to save memory keeps them.
const wasDiscarded = "wasDiscarded" in document && document.wasDiscarded;
if (!wasDiscarded && Date.now() - Number(sessionStorage.getItem(LAST_SEEN) ?? 0) > AWAY_MS) {
  copy.kept = { ...copy.kept, ticket: undefined, file_secret: undefined };
  store();
}
const noteAlive = () => sessionStorage.setItem(LAST_SEEN, String(Date.now()));
noteAlive();
setInterval(noteAlive, AWAY_MS / 4); // a browser that quits may not fire pagehide
addEventListener("pagehide", noteAlive);

/** @param {EventTarget | null} target */
const boxName = (target) => closest(target, "[class*=st-key-typed-]")?.className.match(/st-key-typed-(\S+)/)?.[1];

document.addEventListener("input", ({ target }) => {
  const name = boxName(target);
  const isText =
    target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type === "text");
  if (!name || !isText || target.role === "combobox" || target.value.length > 1e6) return;
  target.autocomplete = "off"; // or the browser would save it in its profile, and offer it to the next person
  copy.typing[name] = target.value;
  store();
});

/** @param {string} address @param {BodyInit} [body] */
async function send(address, body) {
  const response = await fetch(address, { method: body === undefined ? "GET" : "PUT", body });
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

/**
 * Sends the copy to a new session, or fetches the present one. Then transfers the files that either side lacks.
 * @returns {Promise<"outdated" | "awaits-rerun" | "stored">} The state of the copy.
 */
async function exchange() {
  if (!isIdle()) return "outdated"; // it is called again when the run ends
  const { address } = component.data;
  const [sent, typedIn] = [{ ...copy.typing }, boxName(document.activeElement)];
  /** @type {TabResponse} */
  const response = await (await send(address, restoredAddress === address ? undefined : JSON.stringify(copy))).json();
  for (const name of Object.keys(sent))
    if (name !== typedIn && sent[name] === copy.typing[name]) delete copy.typing[name];
  [restoredAddress, copy.kept] = [address, response.kept];
  store();
  rerunDue ||= response.rerun;
  for (const name of response.unsent) {
    await storeFile(name, await (await send(`${address}/${name}`)).arrayBuffer(), response.needed);
  }
  for (const name of response.wanted) {
    await send(`${address}/${name}`, (await loadFile(name).catch(() => undefined)) ?? "");
    rerunDue = true;
  }
  const state = rerunDue ? "awaits-rerun" : "stored";
  rerunIfDue();
  return state;
}

/** A rerun would close an open dialog, so it waits for that. */
function rerunIfDue() {
  if (!rerunDue) return;
  rerunDue = !isIdle() || document.querySelector("[role=dialog]") !== null;
  if (rerunDue) setTimeout(rerunIfDue, RETRY_MS / 4);
  else component.setTriggerValue("rerun", true);
}

/** Queues an exchange. The attribute `data-tab-copy` says whether the copy is up to date. */
function synchronise() {
  const { dataset } = document.documentElement;
  dataset.tabCopy = "outdated";
  const last = queue.then(exchange).then(
    (state) => {
      if (queue === last) dataset.tabCopy = state;
    },
    () => void setTimeout(synchronise, RETRY_MS),
  );
  queue = last;
}

/** @param {Component} mounted */
export function mount(mounted) {
  if (!component) {
    watchApp({
      onIdle() {
        synchronise();
        clicks.releaseIfIdle();
      },
      onOutage: () => rewordConnectionDialog(component.data.text),
      onReconnect() {
        // Streamlit would go on as if its session were still there, and lose whatever is pressed next.
        rememberMoment();
        component.setTriggerValue("rerun", true);
      },
    });
  }
  component = mounted;
  clicks.noteRun();
  synchronise();
  return () => {};
}
