/** Where a wide layer's strip goes, and the heat maps of the weights into and out of it. */

import { HEADER } from "./layout.js";

/**
 * @import { Box } from "../core/dom.js"
 * @import { Shape, Wide } from "../protocol.d.ts"
 * @import { Layout } from "./layout.js"
 */

export const STRIP_WIDTH = 24;
const MAX_CELL = { width: 18, height: 30 };
const GAP = 8;

/**
 * Replaces each wide layer's units by the cells of a strip, and their edges by heat maps.
 * @param {Layout} layout
 * @param {Shape} shape
 * @param {Wide} wide
 * @param {number} height The graph's.
 * @returns {Layout}
 */
export function withStrips(layout, shape, wide, height) {
  /** @param {number} layer */
  const placesIn = (layer) => layout.units.filter((_, n) => shape.units[n].layer === layer);
  const strips = wide.strips.map(({ layer }) => {
    const free = height - HEADER - 12;
    const length = Math.min(free, MAX_CELL.height * shape.layers[layer].size);
    /** @type {Box} */
    const box = [
      Math.round(placesIn(layer)[0].x - STRIP_WIDTH / 2),
      Math.round(HEADER + 6 + (free - length) / 2),
      STRIP_WIDTH,
      length,
    ];
    return { layer, box };
  });
  /** @param {number} layer */
  const stripOf = (layer) => strips.find((strip) => strip.layer === layer)?.box;
  const units = layout.units.map((place, n) => {
    const { layer, index } = shape.units[n];
    const box = stripOf(layer);
    if (!box) return place;
    const y = box[1] + (box[3] * (index + 0.5)) / shape.layers[layer].size;
    return { x: place.x, y, tile: false, entryX: box[0], inStrip: true };
  });
  /** @param {{x: number, inStrip?: boolean}} place */
  const exitX = ({ x, inStrip }) => x + (inStrip ? STRIP_WIDTH / 2 : layout.radius);
  const maps = wide.maps.map(({ layer, sources, targets }) => {
    const [before, after] = [layer - 1, layer].map((one) => units.filter((_, n) => shape.units[n].layer === one));
    // A map has a line for each cell of the strip that it leads to, or else of the one that it comes from.
    const [from, to] = [stripOf(layer - 1), stripOf(layer)];
    const [, top, , length] = to ?? from ?? [0, 0, 0, 0];
    const start = Math.max(...before.map(exitX)) + GAP + (!from && layout.numbersBeside ? 52 : 0);
    const room = Math.min(...after.map((unit) => unit.entryX)) - GAP - start;
    const width = Math.max(
      2,
      Math.floor(Math.min(from && to ? room : 0.6 * room, MAX_CELL.width * (to ? sources : targets))),
    );
    const left = Math.round(from && to ? start + (room - width) / 2 : to ? start + room - width : start);
    /** @type {Box} */
    const box = [left, top, width, length];
    const middle = top + length / 2;
    // Lines lead to the map from a layer of ordinary units, unless they would cross a grid of pictures.
    const guides = [
      ...(from || (layout.image && layer === 2) ? [] : before.map((unit) => [exitX(unit), unit.y, left, middle])),
      ...(to ? [] : after.map((unit) => [left + width, middle, unit.entryX, unit.y])),
    ];
    return { layer, box, linesAreTargets: Boolean(to), guides };
  });
  const edges = layout.edges.map((edge, n) => {
    const [from, to] = [units[shape.edges[n].from], units[shape.edges[n].to]];
    if (!from.inStrip && !to.inStrip) return edge;
    return { x1: exitX(from), y1: from.y, x2: to.entryX, y2: to.y, onDemand: true, inMap: true };
  });
  return { ...layout, units, edges, strips, maps };
}
