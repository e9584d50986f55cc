/** The browser's Back and Reload buttons. */

/** @import { Moment } from "../protocol.d.ts" */

const LEFT_AT = "bpviz.leftAt";
let patched = false;

addEventListener("pagehide", () => {
  const { epoch, since } = document.querySelector("[data-testid=bpviz-player]")?.whereItStands() ?? {};
  // As text, like the rest of a moment: a `since` of "0" is the start, but one of 0 would count as none.
  const moment = { epoch: epoch?.toString(), since: since?.toString() };
  sessionStorage.setItem(LEFT_AT, JSON.stringify({ address: location.href, moment }));
});

/** @returns {Partial<Moment> | undefined} Where this page stood before a reload; its URL lags playback. */
export function momentBeforeReload() {
  /** @type {{address: string, moment: Partial<Moment>} | null} */
  const left = JSON.parse(sessionStorage.getItem(LEFT_AT) ?? "null");
  sessionStorage.removeItem(LEFT_AT);
  const [arrival] = performance.getEntriesByType("navigation");
  const reloaded = arrival instanceof PerformanceNavigationTiming && arrival.type === "reload";
  return reloaded && left?.address === location.href ? left.moment : undefined;
}

/**
 * Keeps Back for settings. Streamlit would add an entry for every pause and every step.
 * @param {string[]} momentNames The URL parameters that only say where the player stands.
 */
export function keepMomentsOutOfHistory(momentNames) {
  if (patched) return;
  patched = true;
  const push = history.pushState.bind(history);
  /** @param {string | URL} address */
  const experiment = (address) => {
    const url = new URL(address, location.href);
    for (const name of momentNames) url.searchParams.delete(name);
    return url.href;
  };
  history.pushState = (state, title, given) => {
    const address = given ?? location.href;
    const filledIn = !location.search && new URL(address, location.href).pathname === location.pathname;
    if (filledIn || experiment(address) === experiment(location.href)) history.replaceState(state, title, address);
    else push(state, title, address);
  };
}
