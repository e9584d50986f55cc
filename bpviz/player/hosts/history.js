/** Makes the browser's Back and Reload buttons work on the dashboard. */

/** @import { Moment } from "../protocol.d.ts" */

const STORAGE_KEY = "bpviz.leftAt";
let patched = false;

/** @typedef {{address: string, moment: Partial<Moment>}} SavedMoment */

/** @returns {SavedMoment} */
function captureMoment() {
  const { epoch, since, dragged } = document.querySelector("[data-testid=bpviz-player]")?.currentMoment() ?? {};
  // As text, like the rest of a moment: a `since` of "0" is the start, but one of 0 would count as none.
  const parts = Object.entries({ epoch, since, dragged }).filter(([, value]) => value !== undefined);
  return { address: location.href, moment: Object.fromEntries(parts.map(([name, value]) => [name, String(value)])) };
}

const [navigation] = performance.getEntriesByType("navigation");
const reloaded = navigation instanceof PerformanceNavigationTiming && navigation.type === "reload";
/** @type {SavedMoment | null} */
let remembered = reloaded ? JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null") : null;
let lastSession = "";
addEventListener("pagehide", () => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(captureMoment())));

/** Remembers the moment on screen. The next scene may come from a new session, which knows only the URL. */
export function rememberMoment() {
  remembered = captureMoment();
}

/**
 * Returns the moment that was on screen when the previous session ended, once. The URL lags behind playback, so it is
 * not enough.
 * @param {string} session Identifies the session that a scene came from.
 */
export function takeRememberedMoment(session) {
  if (session === lastSession) return undefined;
  const moment = remembered?.address === location.href ? remembered.moment : undefined;
  [lastSession, remembered] = [session, null];
  return moment;
}

/**
 * Keeps Back for settings and pages, with at most one entry for each click or key. Streamlit would add one for every
 * pause and every step, and up to three on the way to another page.
 * @param {string[]} momentNames The URL parameters that belong to the moment.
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
