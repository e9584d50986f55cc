/**
 * Keeps a copy of the tab's session, and gives it to the next: after a reload, a long sleep or a restart of the server.
 * The copy is in sessionStorage, which no other tab can read.
 */

import { closest } from "../core/dom.js";
import { isIdle, rewordOutage, watchApp } from "./connection.js";
import { reloaded, rememberMoment } from "./history.js";
import { loadFile, storeFile } from "./stored-files.js";

/**
 * @typedef {{typed?: Record<string, string>, uploads?: object}} Kept The session. Python alone reads the rest of it.
 * @typedef {{kept: Kept, rerun: boolean, needed: string[], unsent: string[], wanted: string[]}} Answer
 * @typedef {object} Component What Streamlit passes.
 * @property {{address: string, text: Record<string, string>}} data
 * @property {(name: "rerun", value: boolean) => void} setTriggerValue
 */

const [KEPT, LEFT] = ["bpviz.tab", "bpviz.tabLeft"];
const AWAY_MS = 120_000;

/** @type {Component} */
let component;
/** @type {Kept} */
let kept = JSON.parse(sessionStorage.getItem(KEPT) ?? "{}");
/** @type {Record<string, string>} What stands in boxes that Python has not heard of yet. */
let typing = {};
let [greeted, rerunDue, queue] = ["", false, Promise.resolve()];

// A browser can reopen a closed tab with its sessionStorage, and the next person at this computer must not get its files.
if (!reloaded && Date.now() - Number(sessionStorage.getItem(LEFT) ?? Infinity) > AWAY_MS) kept.uploads = undefined;
sessionStorage.removeItem(LEFT);
addEventListener("pagehide", () => sessionStorage.setItem(LEFT, String(Date.now())));

const withTyping = () => JSON.stringify({ ...kept, typed: { ...kept.typed, ...typing } });
const store = () => sessionStorage.setItem(KEPT, withTyping());

/** @param {EventTarget | null} target */
const boxName = (target) => closest(target, "[class*=st-key-typed-]")?.className.match(/st-key-typed-(\S+)/)?.[1];

document.addEventListener("input", ({ target }) => {
  const name = boxName(target);
  const isText =
    target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type === "text");
  if (!name || !isText || target.role === "combobox" || target.value.length > 1e6) return;
  typing[name] = target.value;
  store();
});

/** @param {string} address @param {BodyInit} [body] */
async function send(address, body) {
  const response = await fetch(address, { method: body === undefined ? "GET" : "PUT", body });
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

async function exchange() {
  const { address } = component.data;
  const settled = isIdle() && greeted === address ? { ...typing } : {};
  /** @type {Answer} */
  const answer = await (await send(address, greeted === address ? undefined : withTyping())).json();
  const heard = (/** @type {string} */ name) =>
    settled[name] === typing[name] && name !== boxName(document.activeElement);
  typing = Object.fromEntries(Object.entries(typing).filter(([name]) => !heard(name)));
  [greeted, kept] = [address, answer.kept];
  store();
  rerunDue ||= answer.rerun;
  for (const name of answer.unsent) {
    await storeFile(name, await (await send(`${address}/${name}`)).arrayBuffer(), answer.needed);
  }
  for (const name of answer.wanted) {
    await send(`${address}/${name}`, (await loadFile(name).catch(() => undefined)) ?? "");
    rerunDue = true;
  }
  if (!rerunDue || !isIdle() || document.querySelector("[role=dialog]")) return; // a rerun would close that
  rerunDue = false;
  component.setTriggerValue("rerun", true);
}

/** One that fails is made up for after the next run. */
function synchronise() {
  queue = queue.then(exchange).catch(() => {});
}

/** @param {Component} mounted */
export function mount(mounted) {
  if (!component) {
    watchApp({
      onIdle: synchronise,
      onOutage: () => rewordOutage(component.data.text),
      onReconnect() {
        // Streamlit would go on as if its session were still there, and lose whatever is pressed next.
        rememberMoment();
        component.setTriggerValue("rerun", true);
      },
    });
  }
  component = mounted;
  if (greeted !== mounted.data.address && isIdle()) synchronise();
  return () => {};
}
