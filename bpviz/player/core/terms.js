/** Technical terms with a one-line tooltip, which shows on hover, touch or focus. */

import { boxOf, closest, html, markupNodes } from "./dom.js";

/** @import { Translate } from "./format.js" */

/** @typedef {"epoch" | "weight" | "bias" | "output" | "error" | "held" | "cost" | "accuracy"} Term */

/**
 * @param {Translate} t
 * @param {Term} name
 * @param {string} key The catalogue's key for the visible text.
 */
export const term = (t, name, key) => addExplanation(html("span", { tabindex: 0 }, markupNodes(t(key))), t, name);

/**
 * Adds a term's tooltip to an element. The element must be focusable.
 * @param {HTMLElement} element
 * @param {Translate} t
 * @param {Term} name
 */
export function addExplanation(element, t, name) {
  const tooltip = html("span.meaning", { role: "tooltip", "aria-hidden": "true" }, t(`term.${name}`));
  const show = () => {
    element.classList.add("bp-explaining");
    tooltip.style.left = "0";
    const spaceRight = boxOf(closest(element, ".bp-player") ?? document.body).right - boxOf(tooltip).right;
    tooltip.style.left = `${Math.min(0, spaceRight)}px`;
  };
  const hide = () => element.classList.remove("bp-explaining");
  element.classList.add("bp-term");
  element.dataset.term = name;
  element.setAttribute("aria-description", t(`term.${name}`));
  element.append(tooltip);
  for (const type of ["pointerenter", "focus"]) element.addEventListener(type, show);
  for (const type of ["pointercancel", "blur"]) element.addEventListener(type, hide);
  element.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
  element.addEventListener("keydown", (event) => event.key === "Escape" && hide());
  return element;
}
