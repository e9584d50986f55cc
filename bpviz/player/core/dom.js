/** Helpers for the DOM. Strings are only ever inserted as text, never as HTML, since some of them come from users. */

/**
 * @import { Markup } from "../protocol.d.ts"
 * @import { Attributes, Children, ElementOf } from "./elements.d.ts"
 */

/** @typedef {[x: number, y: number]} Point */
/** @typedef {[left: number, top: number, width: number, height: number]} Box */

/**
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes
 * @param {Children[]} children
 */
function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : String(value));
  }
  node.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}

/**
 * @template {string} Tag
 * @param {Tag} tag A tag, then any classes after dots; each class gets the prefix `bp-`.
 * @param {Attributes} [attributes] `on...` adds a listener.
 * @param {...Children} children
 * @returns {ElementOf<Tag>}
 */
export function html(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const className = classes.map((one) => `bp-${one}`).join(" ") || undefined;
  const element = /** @type {ElementOf<Tag>} */ (document.createElement(name));
  return populate(element, { class: className, ...attributes }, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} [attributes]
 * @param {...Children} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Sets a node's text cheaply. Unchanged text causes no layout, and reusing the text node avoids recomputing styles.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent === text) return;
  const { firstChild } = node;
  if (text && firstChild instanceof Text && firstChild === node.lastChild) firstChild.data = text;
  else node.textContent = text;
}

/**
 * Like `replaceChildren`, but a child that stays is left alone, with its focus, its layout and its pixels.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function setChildren(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  for (const [n, child] of children.entries())
    if (parent.children[n] !== child) parent.insertBefore(child, parent.children[n] ?? null);
}

/**
 * Turns markup into nodes: `_{...}` is a subscript and `^{...}` a superscript. Never pass it users' text.
 * @param {string} markup
 * @returns {(Node | string)[]}
 */
export function markupNodes(markup) {
  return markup.split(/(\^\{[^}]*\}_\{[^}]*\}|[_^]\{[^}]*\})/).map((part, index) => {
    if (index % 2 === 0) return part;
    const scripts = [...part.matchAll(/([_^])\{([^}]*)\}/g)].map(([, sign, text]) =>
      html(sign === "_" ? "sub" : "sup", {}, text),
    );
    return scripts.length > 1 ? html("span.scripts", {}, scripts) : scripts[0];
  });
}

/**
 * Turns markup into plain text, for an attribute or an `<option>`.
 * @param {Markup} markup
 */
export const plainText = (markup) => markup.replace(/[_^]\{([^}]*)\}/g, "$1");

/** @param {string} path An outline on a 16 by 16 grid. */
export function icon(path) {
  return svg("svg", { viewBox: "0 0 16 16", class: "bp-icon", "aria-hidden": "true" }, svg("path", { d: path }));
}

/**
 * A row of buttons, of which exactly one is pressed.
 * @template const T
 * @param {readonly {value: T, label: Children, help?: string}[]} options
 * @param {NoInfer<T>} pressed
 * @param {(value: NoInfer<T>) => void} onChoose
 */
export function segmentedButtons(options, pressed, onChoose) {
  /** @param {T} value */
  const press = (value) => setPressed(buttons, (n) => options[n].value === value);
  const buttons = options.map(({ value, label, help }) => {
    const onclick = () => {
      press(value);
      onChoose(value);
    };
    return html("button", { title: help, onclick }, label);
  });
  press(pressed);
  return html("span.switcher", { role: "group" }, buttons);
}

/** @param {Iterable<Element>} buttons @param {(n: number) => boolean} pressed */
export function setPressed(buttons, pressed) {
  for (const [n, button] of [...buttons].entries()) button.setAttribute("aria-pressed", String(pressed(n)));
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser gives no 2D canvas.");
  return context;
}

/**
 * What `currentCSSZoom` gives, which Safari lacks before 26.4.
 * @param {Element | null} element
 * @returns {number}
 */
const zoomOf = (element) =>
  element ? (Number(getComputedStyle(element).zoom) || 1) * zoomOf(element.parentElement) : 1;

/**
 * An element's box in its own CSS pixels. Older browsers report it so, and newer ones multiplied by its zoom.
 * @param {HTMLElement} element
 */
export function boxOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const zoom = zoomOf(element);
  const scale = width > (element.offsetWidth * (1 + zoom)) / 2 ? zoom : 1;
  return new DOMRect(x / scale, y / scale, width / scale, height / scale);
}

/**
 * Gives a canvas the size of its box, and returns a context that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function fitCanvas(canvas) {
  const ratio = canvas.closest(".bp-slide") ? 2 : window.devicePixelRatio * zoomOf(canvas);
  canvas.width = Math.round(canvas.clientWidth * ratio);
  canvas.height = Math.round(canvas.clientHeight * ratio);
  const context = contextOf(canvas);
  context.scale(ratio, ratio);
  context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  return context;
}

/**
 * @param {HTMLElement} element
 * @param {MouseEvent} event
 * @returns {Point} Where in an element a pointer event happened.
 */
export function pointIn(element, event) {
  const [{ left, top }, zoom] = [boxOf(element), zoomOf(element)];
  return [event.clientX / zoom - left, event.clientY / zoom - top];
}

/**
 * The nearest element around an event's target that matches. The target may be the document itself.
 * @param {EventTarget | null} target
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function closest(target, selector) {
  return target instanceof Element ? target.closest(selector) : null;
}

/**
 * Finds the control that has replaced a removed one: the first with the same tag, classes, type and label.
 * @param {Element} control
 * @param {Element} parent
 */
export function findReplacement(control, parent) {
  /** @param {Element} node */
  const name = (node) => `${node.className} ${node.getAttribute("type")} ${node.ariaLabel ?? node.textContent}`;
  const candidates = /** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll(control.localName));
  return [...candidates].find((node) => name(node) === name(control));
}

/** @param {number} [ms] @returns {Promise<void>} */
export const sleep = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Makes the browser download a file.
 * @param {Blob} blob
 * @param {string} download The file's name.
 */
export function saveFile(blob, download) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
