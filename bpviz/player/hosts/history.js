/** The browser's Back and Reload buttons. */

/** @import { Moment } from "../protocol.d.ts" */

const LEFT_AT = "bpviz.leftAt";
let patched = false;

/** @typedef {{address: string, moment: Partial<Moment>}} Place */

/** @returns {Place} */
function place() {
  const { epoch, since, dragged } = document.querySelector("[data-testid=bpviz-player]")?.whereItStands() ?? {};
  // As text, like the rest of a moment: a `since` of "0" is the start, but one of 0 would count as none.
  const parts = Object.entries({ epoch, since, dragged }).filter(([, value]) => value !== undefined);
  return { address: location.href, moment: Object.fromEntries(parts.map(([name, value]) => [name, String(value)])) };
}

const [arrival] = performance.getEntriesByType("navigation");
const reloaded = arrival instanceof PerformanceNavigationTiming && arrival.type === "reload";
/** @type {Place | null} */
let left = reloaded ? JSON.parse(sessionStorage.getItem(LEFT_AT) ?? "null") : null;
let lastSession = "";
addEventListener("pagehide", () => sessionStorage.setItem(LEFT_AT, JSON.stringify(place())));

/** The next scene may come from a new session, which knows only the URL. */
export function rememberMoment() {
  left = place();
}

/**
 * Where this page stood before its session ended; its URL lags playback.
 * @param {string} session Names the session of a scene.
 */
export function momentBefore(session) {
  if (session === lastSession) return undefined;
  const moment = left?.address === location.href ? left.moment : undefined;
  [lastSession, left] = [session, null];
  return moment;
}

/**
 * Keeps Back for settings and pages, with at most one entry for each click or key. Streamlit would add one for every
 * pause and every step, and up to three on the way to another page.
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
  let acted = false; // since the last entry was added
  for (const type of ["pointerup", "click", "keydown", "change"]) addEventListener(type, () => (acted = true), true);
  history.pushState = (state, title, given) => {
    const address = given ?? location.href;
    const filledIn = !location.search && new URL(address, location.href).pathname === location.pathname;
    if (!acted || filledIn || experiment(address) === experiment(location.href))
      return history.replaceState(state, title, address);
    acted = false;
    push(state, title, address);
  };
}
