/** The title and the values of one unit or edge, for its tooltip and the inspector. */

import { compact } from "../core/arrays.js";
import { html, markupNodes } from "../core/dom.js";
import { formatPrecise } from "../core/format.js";

/**
 * @import { Translate } from "../core/format.js"
 * @import { Frame, Markup, Part, Shape, Wide } from "../protocol.d.ts"
 * @import { Values } from "./graph.js"
 * @import { Cell } from "./strips.js"
 */

/**
 * A single update has no changes over an epoch, and no means.
 * @typedef {Pick<Frame, "weights" | "biases" | "netInputs" | "outputs" | "errors"> &
 *   Partial<Pick<Frame, "weightChanges" | "meanNetInputs" | "meanOutputs" | "meanErrors">>} PartValues
 */

/** @typedef {{symbol: Markup, read: (values: PartValues) => number}} PartRow */
/** @typedef {{title: string, rows: PartRow[]}} Description */

const MEANS = /** @type {const} */ ({ netInputs: "meanNetInputs", outputs: "meanOutputs", errors: "meanErrors" });

/**
 * @param {Shape} shape
 * @param {Part} part
 * @param {boolean} showMeans Whether to give the means over all rows.
 * @param {Translate} t
 * @returns {Description}
 */
export function describePart(shape, part, showMeans, t) {
  const n = Number(part.slice(1));
  /** @type {(symbol: Markup, array: keyof PartValues) => PartRow} */
  const row = (symbol, array) => ({ symbol, read: (values) => values[array]?.[n] ?? Number.NaN });
  if (part[0] === "e") {
    const { from, to, symbol } = shape.edges[n];
    const title = t("edge", { from: shape.units[from].title, to: shape.units[to].title });
    return { title, rows: [row(symbol, "weights"), row(`Δ${symbol}`, "weightChanges")] };
  }
  const unit = shape.units[n];
  /** @param {keyof typeof MEANS} name */
  const signal = (name) => {
    const symbol = showMeans ? t(name === "errors" ? "mean_size" : "mean", { symbol: unit[name] }) : unit[name];
    return row(symbol, showMeans ? MEANS[name] : name);
  };
  const learns = unit.layer > shape.fixed;
  const rows = compact([
    unit.layer > 0 && signal("netInputs"),
    signal("outputs"),
    learns && signal("errors"),
    learns && shape.biases && row(unit.biases, "biases"),
  ]);
  return { title: unit.title + (unit.caption && `: ${unit.caption}`), rows };
}

/**
 * A unit of a strip that has no part of its own.
 * @param {Shape} shape
 * @param {Wide} wide
 * @param {Cell} cell
 * @param {Values} values
 * @param {boolean} showMeans
 * @param {Translate} t
 * @returns {Description}
 */
export function describeCell(shape, wide, { layer, index, place }, values, showMeans, t) {
  const caption = wide.strips.find((strip) => strip.layer === layer)?.captions[index];
  const title = t("strip_unit", {
    layer: shape.layers[layer].title,
    number: index + 1,
    size: shape.layers[layer].size,
  });
  /** @param {string} key @param {string} mean @param {ArrayLike<number>} [array] */
  const row = (key, mean, array) => ({
    symbol: showMeans ? t(mean, { symbol: t(key) }) : t(key),
    read: () => array?.[place] ?? Number.NaN,
  });
  const rows = compact([
    row("symbol_output", "mean", values.stripOutputs),
    layer > shape.fixed && row("symbol_error", "mean_size", values.stripErrors),
  ]);
  return { title: caption ? `${title}: ${caption}` : title, rows };
}

/**
 * The nodes of a part's tooltip.
 * @param {Description} description
 * @param {PartValues} values
 */
export function tooltipNodes({ title, rows }, values) {
  return [
    html("b", {}, title),
    ...rows.map((row) => html("div", {}, markupNodes(row.symbol), ` = ${formatPrecise(row.read(values))}`)),
  ];
}
