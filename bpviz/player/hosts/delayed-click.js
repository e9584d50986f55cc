/**
 * Delays a click that comes right after a setting was typed, until Python has applied that setting.
 * Otherwise the setting would be lost: Streamlit abandons a script run when the next is requested, and a request for
 * another page does not carry the sidebar's values. The player's buttons would also act on the previous run.
 */

import { closest, findReplacement } from "../core/dom.js";
import { isIdle } from "./connection.js";

const SETTING_BOX = "[data-testid=stSidebar] input[type=text]:not([role=combobox])";
const DELAYED_CONTROLS = "a, .bp-copy, .bp-player :is(button, summary)";
const TIMEOUT_MS = 5000;

export function holdClicksAfterEdits() {
  /** @type {{timer: number, runBegan: boolean, click?: () => void} | undefined} */
  let edit;
  /** @type {{box: HTMLInputElement, value: string, runBegan: boolean} | undefined} */
  let entered;
  const release = () => {
    const click = edit?.click;
    clearTimeout(edit?.timer);
    edit = undefined;
    if (click) requestAnimationFrame(() => setTimeout(click)); // once the new scene is drawn
  };
  const releaseIfIdle = () => edit?.runBegan && isIdle() && release();
  /** @param {Event} event */
  const onChange = ({ target }) => {
    if (!closest(target, SETTING_BOX)) return;
    // A value that Enter has sent raises its change event only when the box is left, and then starts no new run.
    const runBegan = entered?.box === target && entered.value === entered.box.value && entered.runBegan;
    entered = undefined;
    clearTimeout(edit?.timer);
    edit = { ...edit, timer: setTimeout(release, TIMEOUT_MS), runBegan };
    releaseIfIdle();
  };
  /** @param {KeyboardEvent} event */
  const onKey = ({ key, target: box }) => {
    if (key === "Enter" && box instanceof HTMLInputElement) entered = { box, value: box.value, runBegan: false };
  };
  /** @param {MouseEvent} event */
  const onClick = (event) => {
    const control = closest(event.target, DELAYED_CONTROLS);
    if (!edit || !control || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    edit.click = () => (control.isConnected ? control : findReplacement(control, document.body))?.click();
  };
  document.addEventListener("change", onChange, { capture: true });
  document.addEventListener("keydown", onKey, { capture: true });
  document.addEventListener("click", onClick, { capture: true });
  return {
    releaseIfIdle,
    /** Call this whenever Python has begun to run the page's script. */
    noteRun() {
      if (edit) edit.runBegan = true;
      if (entered) entered.runBegan = true;
      releaseIfIdle();
    },
  };
}
