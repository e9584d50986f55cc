/** What the graph's colours mean, in real numbers. */

import { html, symbols } from "./dom.js";
import { precise } from "./format.js";

/**
 * @param {string} kind "weights", "outputs" or "errors": the ramp, and the shape that carries it.
 * @param {string} title
 * @param {import("./scales.js").Scale} scale
 * @param {Record<string, any>} palette
 */
export function legendEntry(kind, title, scale, palette) {
  const stops = Array.from({ length: 21 }, (_, n) => palette[kind].colour(n / 10 - 1));
  const label = (value) =>
    value && Math.abs(value) < 0.01 ? value.toExponential(0).replaceAll("-", "−") : precise(value, 2);
  const marks = scale.marks.map((value) =>
    html("span", { style: `left: ${50 + 50 * scale.level(value)}%` }, label(value)),
  );
  return html(
    "div.legend-entry",
    {},
    html("div", {}, html(`i.key.key-${kind}`), symbols(title)),
    html("div.ramp", { style: `background: linear-gradient(to right, ${stops})` }),
    html("div.ramp-marks", {}, marks),
  );
}
