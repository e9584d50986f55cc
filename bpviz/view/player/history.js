/** Keeps the browser's Back button for settings. Streamlit would add an entry for every pause and every step. */

let patched = false;

/** @param {string[]} momentNames The URL parameters that only say where the player stands. */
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
