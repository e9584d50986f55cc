/** The browser's Back and Reload buttons. */

const LEFT_AT = "bpviz.leftAt";
let patched = false;

addEventListener("pagehide", () => {
  const { epoch, since } = document.querySelector("[data-testid=bpviz-player]")?.whereItStands() ?? {};
  sessionStorage.setItem(LEFT_AT, JSON.stringify({ address: location.href, moment: { epoch, since } }));
});

/** @returns {Record<string, number | string> | undefined} Where this page stood before a reload; its URL lags playback. */
export function momentBeforeReload() {
  const left = JSON.parse(sessionStorage.getItem(LEFT_AT));
  sessionStorage.removeItem(LEFT_AT);
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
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
  const experiment = (address) => {
    const url = new URL(address, location.href);
    for (const name of momentNames) url.searchParams.delete(name);
    return url.href;
  };
  history.pushState = (state, title, address) => {
    const filledIn = !location.search && new URL(address, location.href).pathname === location.pathname;
    if (filledIn || experiment(address) === experiment(location.href)) history.replaceState(state, title, address);
    else push(state, title, address);
  };
}
