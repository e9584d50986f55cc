/** Builds elements. Text only ever goes in as text, since some of it is the user's. */

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}

/**
 * @param {string} tag A tag, then any classes after dots; each class gets the prefix `bp-`.
 * @param {Record<string, any>} [attributes] `on...` adds a listener.
 * @returns {HTMLElement}
 */
export function html(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const className = classes.map((one) => `bp-${one}`).join(" ") || undefined;
  return fill(document.createElement(name), { class: className, ...attributes }, children);
}

/** @returns {SVGElement} */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Sets text, unless it is there already: an unchanged node costs no layout. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Our own markup as nodes: `_{...}` is a subscript and `^{...}` a superscript. Never pass it users' text.
 * @param {string} markup
 * @returns {(Node | string)[]}
 */
export function symbols(markup) {
  return markup.split(/(\^\{[^}]*\}_\{[^}]*\}|[_^]\{[^}]*\})/).map((part, index) => {
    if (index % 2 === 0) return part;
    const scripts = [...part.matchAll(/([_^])\{([^}]*)\}/g)].map(([, sign, text]) =>
      html(sign === "_" ? "sub" : "sup", {}, text),
    );
    return scripts.length > 1 ? html("span.scripts", {}, scripts) : scripts[0];
  });
}

/** The same markup as bare text, for a place that takes no elements. */
export const plain = (markup) => markup.replace(/[_^]\{([^}]*)\}/g, "$1");

/** @param {string} path An outline on a 16 by 16 grid. */
export function icon(path) {
  return svg("svg", { viewBox: "0 0 16 16", class: "bp-icon", "aria-hidden": "true" }, svg("path", { d: path }));
}

/**
 * Buttons of which one is pressed.
 * @param {{value: any, label: (Node | string)[], help?: string}[]} options
 * @param {any} pressed
 * @param {(value: any) => void} onChoose
 */
export function switcher(options, pressed, onChoose) {
  const press = (value) => {
    for (const [n, button] of buttons.entries()) button.setAttribute("aria-pressed", options[n].value === value);
  };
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

/** Gives a canvas the size of its box, and returns a context that draws in CSS pixels. */
export function fitCanvas(canvas) {
  const ratio = window.devicePixelRatio * (canvas.currentCSSZoom ?? 1);
  canvas.width = Math.round(canvas.clientWidth * ratio);
  canvas.height = Math.round(canvas.clientHeight * ratio);
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);
  context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  return context;
}

/** @returns {[number, number]} Where in an element a pointer event happened. */
export function pointIn(element, event) {
  const box = element.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top].map((pixels) => pixels / (element.currentCSSZoom ?? 1));
}
