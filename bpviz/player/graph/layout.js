/** Where the graph's units, edges and labels go. */

import { compact } from "../core/arrays.js";

/**
 * @import { Box } from "../core/dom.js"
 * @import { Shape } from "../protocol.d.ts"
 */

/** @typedef {{x: number, y: number}} Position2D */

/**
 * @typedef {Position2D & {tile: boolean, entryX: number, inStrip?: boolean}} UnitPlace `tile` is whether it has a picture; its edges end
 *   at x = `entryX`.
 */

/**
 * An `onDemand` edge is drawn only while it or one of its units is hovered or selected. One that is `inMap` is a
 * cell of a heat map, and is drawn as a line only while it is selected itself.
 * @typedef {{x1: number, y1: number, x2: number, y2: number, label?: Position2D, onDemand?: boolean, inMap?: boolean}}
 *   EdgePlace
 */

/**
 * `left` and `right` are the widths of the captions. `strips` are the layers that are drawn as strips.
 * @typedef {{width: number, height: number, left: number, right: number, pictures?: boolean, strips?: number[]}}
 *   AvailableSpace
 */

/** @typedef {{picture: number, box: Box}} Tile Where one of a frame's pictures is drawn. */

/**
 * @typedef {object} Layout
 * @property {boolean} showsNumbers Whether every unit has room for its numbers.
 * @property {boolean} [numbersBeside] Whether those numbers are beside the unit, rather than over and under it.
 * @property {boolean} [numbersBelow] Whether a small network without room for all its numbers has each unit's output
 *   and error under it.
 * @property {boolean} [outputColumns] Whether the output units' numbers are in columns of their own.
 * @property {boolean} [oneLine] Whether those columns have only one line for each unit.
 * @property {number} radius
 * @property {number} tile The side of a unit's picture.
 * @property {Tile[]} tiles
 * @property {number} layerSpacing The distance between layers.
 * @property {number[]} columns The middle of each layer.
 * @property {UnitPlace[]} units
 * @property {EdgePlace[]} edges
 * @property {Box} [image] Where the input is drawn, if it is an image.
 * @property {{layer: number, box: Box}[]} [strips]
 * @property {{layer: number, box: Box, linesAreTargets: boolean, guides: number[][]}[]} [maps] The heat maps of the
 *   weights into some layers. Each guide is a line, as x, y, x, y.
 */

export const HEADER = 42;
export const FOOTER = 18;
const FULL_RADIUS = 25;
/** With smaller units, a textbook's network keeps all its numbers on a phone. */
const NARROW = { radius: 20, layerSpacing: [70, 116], units: 3 };
const NUMBER_WIDTH = 52;
const NUMBERS_BELOW = { width: 64, height: 34, units: 24 };
export const LABEL = { width: 46, height: 16 };
const LABEL_FRACTIONS = [0.3, 0.27, 0.33, 0.24, 0.36, 0.22, 0.2, 0.18, 0.4];

/**
 * Lays out a network. If there is room, every unit shows its numbers: over and under the unit, or else beside it.
 * @param {Shape} shape
 * @param {AvailableSpace} room
 * @returns {Layout}
 */
export function layOut(shape, { width, height, left, right, pictures, strips = [] }) {
  const last = shape.layers.length - 1;
  const tallest = Math.max(1, ...shape.layers.map(({ shown }, layer) => (strips.includes(layer) ? 0 : shown)));
  const free = height - HEADER - (!strips.length && shape.layers.some(({ shown, size }) => shown < size) ? FOOTER : 0);
  const layerSpacing = (width - left - right - 2 * FULL_RADIUS) / last;
  const narrow =
    !pictures &&
    tallest <= NARROW.units &&
    layerSpacing >= NARROW.layerSpacing[0] &&
    layerSpacing < NARROW.layerSpacing[1];
  const stacked = free / tallest >= 84 && (narrow || layerSpacing >= (pictures ? 140 : 105));
  const numbersBeside = !stacked && free / tallest >= 58 && layerSpacing >= (pictures ? 165 : 120);
  const showsNumbers = stacked || numbersBeside;
  const plainRadius = Math.max(6, Math.min(20, (0.36 * free) / tallest, layerSpacing * (pictures ? 0.15 : 0.25)));
  const overNumbers = Math.min(plainRadius, (free / tallest - NUMBERS_BELOW.height) / 2);
  const few = shape.units.length <= NUMBERS_BELOW.units;
  const numbersBelow =
    !showsNumbers && few && layerSpacing >= NUMBERS_BELOW.width && overNumbers >= Math.min(plainRadius, 10);
  const radius = showsNumbers ? (narrow ? NARROW.radius : FULL_RADIUS) : numbersBelow ? overNumbers : plainRadius;
  const anyTile = pictures && shape.layers.some((_, layer) => layer > 0 && layer < last && !strips.includes(layer));
  const tile = anyTile ? Math.round(showsNumbers ? 46 : 2 * radius) : 0;
  const start = Math.max(left, 36 - radius) + radius;
  const span = Math.min(width - Math.max(right, 26 - radius) - radius - start, 380 * last);
  const margin = (width - right - radius - start - span) / 2;
  /** @param {number} layer */
  const hasTile = (layer) => tile > 0 && layer > 0 && layer < last && !strips.includes(layer);
  const columnPitch = (span - tile * (last - 1)) / last; // without the pictures, so that all edges are equally long
  const columns = shape.layers.map((_, layer) => {
    return start + Math.max(0, margin) + layer * columnPitch + tile * Math.max(0, Math.min(layer - 0.5, last - 1));
  });

  const middle = HEADER + (free - (numbersBelow ? NUMBERS_BELOW.height : 0)) / 2;
  const units = shape.units.map(({ layer, index }) => {
    const count = shape.layers[layer].shown;
    const pitch = Math.min(free / count, Math.max(free / tallest, Math.min(170, (1.6 * free) / tallest)));
    const x = columns[layer] + (hasTile(layer) ? tile / 2 : 0);
    const y = middle + (index - (count - 1) / 2) * pitch;
    return { x, y, tile: hasTile(layer), entryX: x - radius - (hasTile(layer) ? tile + 2 : 0) };
  });
  const edges = edgesBetween(shape, units, radius);
  if (showsNumbers) placeLabels(shape, edges, numbersBeside, strips);
  return {
    showsNumbers,
    numbersBeside,
    numbersBelow,
    radius,
    tile,
    tiles: tilesOf(shape, units, tile),
    columns,
    units,
    edges,
    layerSpacing: last > 1 ? columnPitch + tile / 2 : span,
  };
}

/**
 * The pictures beside the units. A frame has one for each drawn unit after the inputs.
 * @param {Shape} shape
 * @param {UnitPlace[]} units
 * @param {number} side
 * @returns {Tile[]}
 */
export function tilesOf(shape, units, side) {
  return units.flatMap(({ tile, entryX, y }, n) =>
    tile ? [{ picture: n - shape.layers[0].shown, box: /** @type {Box} */ ([entryX, y - side / 2, side, side]) }] : [],
  );
}

/**
 * Each edge runs from its source's disc to where its target begins.
 * @param {Shape} shape
 * @param {UnitPlace[]} units
 * @param {number} radius
 * @returns {EdgePlace[]}
 */
export function edgesBetween(shape, units, radius) {
  return shape.edges.map(({ from, to }) => ({
    x1: units[from].x + radius,
    y1: units[from].y,
    x2: units[to].entryX,
    y2: units[to].y,
  }));
}

/**
 * Gives each edge a position for its label. Between two layers either all edges find a free one, or none gets any.
 * @param {Shape} shape
 * @param {EdgePlace[]} edges
 * @param {boolean} numbersBeside
 * @param {number[]} strips
 */
function placeLabels(shape, edges, numbersBeside, strips) {
  for (let layer = 1; layer < shape.layers.length; layer++) {
    if (strips.includes(layer - 1) || strips.includes(layer)) continue;
    const between = edges.filter((_, n) => shape.units[shape.edges[n].to].layer === layer);
    const [sources, targets] = [shape.layers[layer - 1].shown, shape.layers[layer].shown];
    // Labels are easiest to tell apart in one column, on the side where the fewer units fan out.
    const fractions = [...(Math.min(sources, targets) === 1 ? [0.5] : []), ...LABEL_FRACTIONS].map((fraction) =>
      targets >= sources ? fraction : 1 - fraction,
    );
    const eitherSide = [...fractions, ...fractions.map((fraction) => 1 - fraction)];
    const plans = [...eitherSide.map((fraction) => [fraction]), eitherSide];
    const fitting = compact(
      plans.map((plan) => freePositions(between, plan, numbersBeside && layer > 1 ? NUMBER_WIDTH : 0)),
    );
    const positions = leastCrossed(fitting, between);
    for (const [n, position] of positions?.entries() ?? []) between[n].label = position;
  }
}

/**
 * Finds a position on each edge where its label overlaps no other, or returns null.
 * `reservedWidth` is the width at the edges' start that other text needs.
 * @param {EdgePlace[]} edges
 * @param {number[]} fractions
 * @param {number} reservedWidth
 */
function freePositions(edges, fractions, reservedWidth) {
  /** @type {Position2D[]} */
  const positions = [];
  for (const edge of edges) {
    const choices = fractions.map((fraction) => [positionOn(edge, fraction, reservedWidth)]);
    const free = choices.filter(([one]) => positions.every((other) => apart(one, other)));
    const position = leastCrossed(free, edges)?.[0];
    if (!position || edge.x2 - edge.x1 < LABEL.width - 14 + reservedWidth) return null;
    positions.push(position);
  }
  return positions;
}

/**
 * The first choice whose labels are crossed by the fewest edges. A label on two edges could be read as either's.
 * @param {Position2D[][]} choices
 * @param {EdgePlace[]} edges
 * @returns {Position2D[] | undefined}
 */
function leastCrossed(choices, edges) {
  if (choices.length < 2) return choices[0];
  const counts = choices.map((positions) =>
    positions.reduce((sum, position) => sum + edges.filter((edge) => crossesLabel(edge, position)).length, 0),
  );
  return choices[counts.indexOf(Math.min(...counts))];
}

/**
 * Whether an edge runs through a label, or within half a label's height of it.
 * @param {EdgePlace} edge
 * @param {Position2D} label
 */
function crossesLabel({ x1, y1, x2, y2 }, { x, y }) {
  const slope = (y2 - y1) / (x2 - x1);
  return Math.abs(y1 + slope * (x - x1) - y) < LABEL.height + (Math.abs(slope) * LABEL.width) / 2;
}

/** @param {EdgePlace} edge @param {number} fraction @param {number} reservedWidth */
function positionOn({ x1, y1, x2, y2 }, fraction, reservedWidth) {
  const clear = Math.min(0.5, (LABEL.width / 2 + 5) / (x2 - x1));
  const along = Math.max(clear + reservedWidth / (x2 - x1), Math.min(1 - clear, fraction));
  return { x: x1 + along * (x2 - x1), y: y1 + along * (y2 - y1) };
}

/** @param {EdgePlace} edge @param {Position2D} position */
const distance = ({ x1, y1, x2, y2 }, { x, y }) =>
  Math.abs((x2 - x1) * (y1 - y) - (x1 - x) * (y2 - y1)) / Math.hypot(x2 - x1, y2 - y1);

/** @param {Position2D} one @param {Position2D} other */
const apart = (one, other) => Math.abs(one.x - other.x) > LABEL.width || Math.abs(one.y - other.y) > LABEL.height;

/**
 * @param {Layout} layout
 * @param {number} x
 * @param {number} y
 * @param {number} [tolerance] How far from an edge the point may be.
 * @returns {string} The unit ("u3") or edge ("e7") at a point, or "".
 */
export function partAt(layout, x, y, tolerance = 7) {
  const halfHeight = Math.max(layout.tile / 2, layout.radius + (layout.showsNumbers && !layout.numbersBeside ? 18 : 3));
  const unit = layout.units.findIndex(
    (one) => !one.inStrip && x >= one.entryX && x <= one.x + layout.radius && Math.abs(y - one.y) <= halfHeight,
  );
  if (unit >= 0) return `u${unit}`;
  let nearest = { gap: tolerance, part: "" };
  layout.edges.forEach((edge, n) => {
    const { x1, x2, label, onDemand } = edge;
    const onLabel = label && Math.abs(x - label.x) < LABEL.width / 2 && Math.abs(y - label.y) < LABEL.height / 2;
    const gap = onLabel ? -1 : distance(edge, { x, y });
    if (!onDemand && x >= x1 && x <= x2 && gap < nearest.gap) nearest = { gap, part: `e${n}` };
  });
  return nearest.part;
}
