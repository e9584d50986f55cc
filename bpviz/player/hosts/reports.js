/**
 * Sends the player's report in a request that no later change can join.
 *
 * Streamlit collects changes until its next timer, and sends them as one request. The first change decides what is run
 * again. After a report that is only the player, so a press elsewhere would be lost and a typed value left unanswered.
 * Streamlit offers no way to send at once, so its timer is caught and run here.
 * @param {() => void} report Hands the report to Streamlit.
 */
export function sendAtOnce(report) {
  /** @type {(() => void)[]} */
  const timers = [];
  const { setTimeout } = window;
  Object.assign(window, { setTimeout: (/** @type {() => void} */ callback) => timers.push(callback) });
  try {
    report();
  } finally {
    Object.assign(window, { setTimeout });
  }
  for (const callback of timers) callback();
}
