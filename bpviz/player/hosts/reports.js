/**
 * Keeps a press on one of Streamlit's controls out of the request that carries the player's report.
 * Streamlit collects changes until its next timer, and sends them as one request. If a report comes first, that request
 * reruns only the player's fragment, and a press elsewhere would be lost.
 */

import { closest, sleep } from "../core/dom.js";

/** @type {Promise<void> | undefined} Pending until Streamlit has sent the report. */
let sending;

/** @param {MouseEvent} event */
function delayPress(event) {
  const control = closest(event.target, "button, label, summary");
  if (!sending || !control || closest(control, ".bp-player")) return;
  event.preventDefault();
  event.stopPropagation();
  void sending.then(() => control.click());
}

document.addEventListener("click", delayPress, { capture: true });

/** Call this right after handing a report to Streamlit, whose timer then comes before the one that starts here. */
export function holdPressesUntilSent() {
  sending ??= sleep().then(() => {
    sending = undefined;
  });
}
