/** The text over each layer of the graph: its name and its size, with buttons that add or remove a unit. */

import { html } from "../core/dom.js";

/**
 * @import { Translate } from "../core/format.js"
 * @import { Shape } from "../protocol.d.ts"
 * @import { Layout } from "./layout.js"
 */

const BUTTONS_WIDTH = 50; // of both, with their gaps
const BOLD = 1.1; // how much wider a title is than plain text
const GAP = 4;

/**
 * The hidden layers' titles and buttons are left out if they would overlap. A layer with more units than are drawn
 * gets a note that says so.
 * @param {Shape} shape
 * @param {Layout} layout
 * @param {(text: string) => number} widthOf
 * @param {Translate} t
 * @param {(layer: number, size: number) => void} [onResize] Without it, there are no buttons.
 * @returns {HTMLElement[]}
 */
export function layerHeaders(shape, { columns, strips }, widthOf, t, onResize) {
  const { layers } = shape;
  /** @param {number} layer */
  const isHidden = (layer) => layer > 0 && layer < layers.length - 1;
  /** @param {number[]} widths One for each layer; 0 where it has nothing. */
  const fit = (widths) =>
    widths.every((width, one) =>
      widths.every(
        (other, n) => n <= one || !width || !other || (width + other) / 2 + GAP <= columns[n] - columns[one],
      ),
    );
  const choices = [layers.map(({ title }) => title), layers.map(({ title }, layer) => (isHidden(layer) ? "" : title))];
  const titles = choices.find((some) => fit(some.map((title) => BOLD * widthOf(title)))) ?? [layers[0].title];
  const counts = layers.map(({ size }, layer) => widthOf(String(size)) + (isHidden(layer) ? BUTTONS_WIDTH : 0));
  const resize = shape.resizable && fit(counts) ? onResize : undefined;
  const notes = layers.map(({ size, shown }) => (shown && shown < size && !strips ? t("folded", { shown, size }) : ""));
  const notesFit = fit(notes.map(widthOf));
  return layers.flatMap(({ title, size, shown }, layer) => {
    const style = `left: ${columns[layer]}px`;
    /** @param {string} key @param {string} sign @param {number} change */
    const button = (key, sign, change) => {
      if (!resize || !isHidden(layer)) return null;
      const label = t(key, { layer: title });
      const onclick = () => resize(layer, size + change);
      return html("button", { "aria-label": label, title: label, disabled: size + change > shape.most, onclick }, sign);
    };
    const count = html("span", {}, button("remove_unit", "−", -1), String(size), button("add_unit", "+", 1));
    const header = html("div.header", { style }, html("b", {}, titles[layer]), count);
    if (!notes[layer]) return [header];
    return [header, html("div.folded", { style, title: notes[layer] }, notesFit ? notes[layer] : `${shown}/${size}`)];
  });
}
