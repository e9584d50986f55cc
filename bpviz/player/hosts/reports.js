/**
 * Sends the player's report in a request that no later change can join.
 *
 * Streamlit collects changes until its next timer, and sends them as one request. If the report comes first, that
 * request reruns only the player. A press elsewhere would then be lost, and a typed value left unanswered.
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
