/** The text over each layer of the graph: its name and its size, with buttons that add or remove a unit. */

import { html } from "../core/dom.js";

/**
 * @import { Translate } from "../core/format.js"
 * @import { Shape } from "../protocol.d.ts"
 * @import { Layout } from "./layout.js"
 */

/** The pixels between layers that each part of a header needs. */
const MIN_SPACING = { title: 62, buttons: 70, longNote: 95 };

/**
 * A layer with more units than are drawn also gets a note that says so.
 * @param {Shape} shape
 * @param {Layout} layout
 * @param {Translate} t
 * @param {(layer: number, size: number) => void} [onResize] Without it, there are no buttons.
 * @returns {HTMLElement[]}
 */
export function layerHeaders(shape, { columns, layerSpacing }, t, onResize) {
  return shape.layers.flatMap(({ title, size, shown }, layer) => {
    const style = `left: ${columns[layer]}px`;
    const isHidden = layer > 0 && layer < shape.layers.length - 1;
    const resizable = onResize && shape.resizable && isHidden && layerSpacing >= MIN_SPACING.buttons;
    /** @param {string} key @param {string} sign @param {number} change */
    const button = (key, sign, change) => {
      if (!resizable) return null;
      const label = t(key, { layer: title });
      const onclick = () => onResize(layer, size + change);
      return html("button", { "aria-label": label, title: label, disabled: size + change > shape.most, onclick }, sign);
    };
    const count = html("span", {}, button("remove_unit", "−", -1), String(size), button("add_unit", "+", 1));
    const name = html("b", {}, layerSpacing >= MIN_SPACING.title || layer === 0 ? title : "");
    const header = html("div.header", { style }, name, count);
    if (!shown || shown >= size) return [header];
    const note = t("folded", { shown, size });
    const shortNote = `${shown}/${size}`;
    return [
      header,
      html("div.folded", { style, title: note }, layerSpacing >= MIN_SPACING.longNote ? note : shortNote),
    ];
  });
}
