/** The legend of the graph's colour scales. */

import { html, markupNodes } from "../core/dom.js";
import { formatPrecise } from "../core/format.js";
import { term } from "../core/terms.js";

/**
 * @import { Translate } from "../core/format.js"
 * @import { Palette } from "../core/palette.js"
 * @import { Scale } from "../core/scales.js"
 */

/**
 * @param {"weights" | "outputs" | "errors"} kind Chooses the colours and the symbol.
 * @param {string | (Node | string)[]} title
 * @param {Scale} scale
 * @param {Palette} palette
 * @param {boolean} [unsigned] Whether the values are absolute, and so need only the upper half of the scale.
 */
export function legendEntry(kind, title, scale, palette, unsigned = false) {
  const low = unsigned ? 0 : -1;
  const stops = Array.from({ length: 21 }, (_, n) => palette[kind].colour(low + ((1 - low) * n) / 20));
  /** @param {number} value */
  const label = (value) =>
    value && Math.abs(value) < 0.01 ? value.toExponential(0).replaceAll("-", "−") : formatPrecise(value, 2);
  const long = label(scale.limit).length > 3;
  /** @param {number} value */
  const fits = (value) => (unsigned ? value >= 0 : !long || !value || Math.abs(value) === scale.limit);
  const ticks = scale.ticks
    .filter(fits)
    .map((value) => html("span", { style: `left: ${(100 * (scale.level(value) - low)) / (1 - low)}%` }, label(value)));
  return html(
    "div.legend-entry",
    {},
    html("div", {}, html(`i.key.key-${kind}`), typeof title === "string" ? markupNodes(title) : title),
    html("div.ramp", { style: `background: linear-gradient(to right, ${stops})` }),
    html("div.ramp-marks", {}, ticks),
  );
}

/** @param {Translate} t */
export const weightsTitle = (t) => [term(t, "weight", "legend_weight"), " · ", term(t, "bias", "legend_bias")];
