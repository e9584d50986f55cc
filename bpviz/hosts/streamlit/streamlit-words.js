/**
 * Translates Streamlit's own interface text as it appears. It looks only where no text from a user can be, since a
 * column may be called "Open".
 */

const TEXTS = `[data-testid=stSkipToContent], [data-testid=stTopNav], [data-testid=stStatusWidget], [data-live-announcer],
  [data-testid=stFileUploaderDropzone] > div:not(:has([data-testid=stFileChip])), [data-testid=stFileChip] [role=alert],
  [data-testid=stTooltipContent], [data-testid=stTooltipErrorContent], [role=listbox][data-empty], [data-key^=__select],
  [role=dialog]:not(:has([data-testid=stVerticalBlock]))`;
const ATTRIBUTES = {
  "aria-label": "button, nav, section, input[type=file], [role=progressbar], [role=img], [role=group]",
  placeholder: "input",
  alt: "img",
};

/**
 * @param {Element} root
 * @returns {Generator<Node>} The text nodes and attributes that may hold Streamlit's words.
 */
function* places(root) {
  const ours = root.querySelector("[data-testid=bpviz-player]");
  for (const element of root.querySelectorAll(TEXTS)) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) yield walker.currentNode;
  }
  for (const [name, kinds] of Object.entries(ATTRIBUTES)) {
    for (const element of root.querySelectorAll(`[${name}]:is(${kinds})`)) {
      if (!ours?.contains(element)) yield/** @type {Attr} */ (element.getAttributeNode(name));
    }
  }
}

/**
 * @param {string} text
 * @param {string[][]} pairs In each, `{it}` stands for any text.
 */
function translated(text, pairs) {
  for (const [english, wanted] of pairs) {
    const [before, after] = english.split("{it}");
    if (text === english) return wanted;
    if (after !== undefined && text.startsWith(before) && text.endsWith(after)) {
      return wanted.split("{it}").join(text.slice(before.length, text.length - after.length));
    }
  }
  return text;
}

/** @type {WeakMap<Node, [string, string]>} What Streamlit wrote in each place, and its translation. */
const replaced = new WeakMap();
/** @type {MutationObserver | undefined} */
let observer;

/** @param {string[][]} pairs */
function replace(pairs) {
  for (const node of places(document.body)) {
    const [text, earlier] = [node.nodeValue ?? "", replaced.get(node)];
    const english = earlier?.[1] === text ? earlier[0] : text;
    const wanted = translated(english, pairs);
    replaced.set(node, [english, wanted]);
    if (wanted !== text) node.nodeValue = wanted;
  }
  observer?.takeRecords();
}

/**
 * A playing run changes the page in every frame, and holds none of these words.
 * @param {MutationRecord} change
 */
function outsidePlayer({ target }) {
  const element = target instanceof Element ? target : target.parentElement;
  return element?.isConnected && !element.closest("[data-testid=bpviz-player]");
}

/** @param {{data: {pairs: string[][]}}} component */
export default function ({ data: { pairs } }) {
  observer?.disconnect();
  replace(pairs);
  if (!pairs.length) return;
  observer = new MutationObserver((changes) => changes.some(outsidePlayer) && replace(pairs));
  const attributeFilter = Object.keys(ATTRIBUTES);
  observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributeFilter });
}
