/**
 * Watches the state of Streamlit's connection and script. It has no events for these, so its attributes are observed.
 */

const [CONNECTION, SCRIPT] = ["data-test-connection-state", "data-test-script-state"];
const app = () => document.querySelector("[data-testid=stApp]") ?? document.body;
const isConnected = () => app().getAttribute(CONNECTION) === "CONNECTED";

export const isIdle = () => isConnected() && app().getAttribute(SCRIPT) === "notRunning";

/** @param {{onIdle: () => void, onOutage: () => void, onReconnect: () => void}} listeners */
export function watchApp({ onIdle, onOutage, onReconnect }) {
  const page = new MutationObserver(onOutage);
  let connected = true;
  new MutationObserver(() => {
    const before = connected;
    connected = isConnected();
    if (connected) page.disconnect();
    else page.observe(document.body, { subtree: true, childList: true, characterData: true });
    if (connected && !before) onReconnect();
    else if (isIdle()) onIdle();
  }).observe(app(), { attributeFilter: [CONNECTION, SCRIPT] });
}

/**
 * Streamlit's dialog asks about the internet, which bpviz never needs. React owns its nodes, so only their text
 * changes.
 * @param {Record<string, string>} text
 */
export function rewordConnectionDialog({ title, advice }) {
  for (const dialog of document.querySelectorAll("[role=dialog]")) {
    if (!dialog.textContent?.includes("Connection error") && !dialog.classList.contains("bp-outage")) continue;
    dialog.classList.add("bp-outage");
    const [walker, texts] = [document.createTreeWalker(dialog, NodeFilter.SHOW_TEXT), [title, advice]];
    while (walker.nextNode()) {
      const wanted = texts.shift() ?? "";
      if (walker.currentNode.nodeValue !== wanted) walker.currentNode.nodeValue = wanted;
    }
  }
}
