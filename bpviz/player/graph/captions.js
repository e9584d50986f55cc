/** Shortens the names of features and classes so that they fit beside the input and output units. */

/** @import { Shape } from "../protocol.d.ts" */

const MAX_WIDTH = 92;
const MIN_OUTPUT_WIDTH = 52; // an output unit has its target written beside it
/** How many of a caption's last characters to keep, in order of preference. */
const SUFFIX_LENGTHS = [2, 0, 1, 3, 4, 5, 6, 7, 8];

/**
 * Shortens a caption to a width, measured on a canvas context, so that it cannot be read as one of the `others`.
 * If it can, it keeps its end, which tells x from x².
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} width
 * @param {string[]} [others]
 * @returns {string}
 */
export function fitText(context, text, width, others = []) {
  /** @param {string} shown */
  const fits = (shown) => context.measureText(shown).width <= width;
  if (fits(text)) return text;
  const letters = [...text];
  const cuts = SUFFIX_LENGTHS.map((count) => {
    const split = Math.max(0, letters.length - count);
    const [start, end] = [letters.slice(0, Math.min(split, 60)), letters.slice(split).join("")];
    while (start.length && !fits(`${start.join("")}…${end}`)) start.pop();
    const confusable = others.filter(
      (other) => other !== text && other.startsWith(start.join("")) && other.endsWith(end),
    );
    return { shown: `${start.join("")}…${end}`, confusable };
  });
  const unambiguous = cuts.find(({ shown, confusable }) => fits(shown) && !confusable.length);
  const [{ shown, confusable }] = cuts;
  if (unambiguous || !confusable.length) return unambiguous?.shown ?? shown;
  // They differ only in the middle, so that is what is shown.
  const first = letters.findIndex((letter, n) => confusable.some((other) => [...other][n] !== letter));
  const middle = letters.slice(Math.max(0, first), first + 60);
  while (middle.length > 1 && !fits(`…${middle.join("")}…`)) middle.pop();
  return `…${middle.join("")}…`;
}

/**
 * A caption on one line, or else broken at a space into two.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} width
 */
export function wrapText(context, text, width) {
  const words = text.split(" ");
  const count = words.findLastIndex((_, n) => context.measureText(words.slice(0, n + 1).join(" ")).width <= width) + 1;
  return [words.slice(0, count || 1), words.slice(count || 1)].map((line) => fitText(context, line.join(" "), width));
}

/**
 * Fits every unit's caption to a graph of some width.
 * @param {CanvasRenderingContext2D} context Measures the text.
 * @param {Shape} shape
 * @param {number} graphWidth
 * @returns {{captions: string[][], left: number, right: number}} Each unit's lines, and the margins that they need.
 */
export function fitCaptions(context, shape, graphWidth) {
  const last = shape.layers.length - 1;
  const maxWidth = Math.min(MAX_WIDTH, graphWidth / 8);
  const captions = shape.units.map(({ caption, layer }) => {
    const inLayer = shape.units.flatMap((other) => (other.layer === layer ? other.caption : []));
    const lines =
      layer === last && inLayer.length === 1
        ? wrapText(context, caption, Math.max(maxWidth, MIN_OUTPUT_WIDTH))
        : [fitText(context, caption, maxWidth, inLayer)];
    return lines.filter(Boolean);
  });
  /** @param {number} layer */
  const widthOf = (layer) => {
    const lines = captions.filter((_, n) => shape.units[n].layer === layer).flat();
    return Math.max(0, ...lines.map((line) => context.measureText(line).width));
  };
  return { captions, left: widthOf(0) + 14, right: Math.max(widthOf(last), MIN_OUTPUT_WIDTH) + 12 };
}
