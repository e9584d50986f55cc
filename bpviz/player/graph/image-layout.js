/**
 * The graph's layout when the input is an image: the image, then the first layer as a grid of its weights' pictures.
 */

import { FOOTER, HEADER, edgesBetween, tilesOf } from "./layout.js";
import { STRIP_WIDTH } from "./strip-layout.js";

/**
 * @import { Box } from "../core/dom.js"
 * @import { Shape } from "../protocol.d.ts"
 * @import { AvailableSpace, Layout, Tile } from "./layout.js"
 */

export const MAX_WEIGHT_PICTURES = 100; // as many as a frame has

/** @param {Shape} shape @param {AvailableSpace} room @returns {Layout} */
export function layOutImage(shape, { width, height, right, strips = [] }) {
  const last = shape.layers.length - 1;
  const freeHeight = height - HEADER - FOOTER;
  const side = Math.min(100, width / 7);
  const radius = Math.max(6, Math.min(13, (0.36 * freeHeight) / 10, width / 50));
  const gridColumns = last > 1 ? Math.min(width < 450 ? 2 : 5, Math.ceil(Math.sqrt(shape.layers[1].shown))) : 1;
  const gridRows = Math.ceil(shape.layers[1].shown / gridColumns);
  const oneLine = freeHeight / shape.layers[last].shown < 30;
  const end = width - right - (strips.includes(last) ? 0 : oneLine ? 104 : 70) - radius;
  const span = end - side - 20;
  const laterLayers = Math.min(0.7 * span, (strips.length ? 96 : 40) * (last - 1));
  const firstIsStrip = strips.includes(1);
  const cell = Math.min(firstIsStrip ? Infinity : 84, (span - laterLayers) / gridColumns);
  const tile = Math.max(4, Math.round(Math.min(cell - 2 * radius - 6, freeHeight / gridRows - 4)));
  const [gridLeft, gridRight] = last > 1 ? [side + 20, side + 20 + gridColumns * cell] : [end + radius + 4 - cell, end];
  const columns = shape.layers.map((_, layer) => {
    if (layer < 2) return layer ? (gridLeft + gridRight) / 2 : side / 2 + 4;
    return gridRight + ((end - gridRight) * (layer - 1)) / (last - 1);
  });
  const units = shape.units.map(({ layer, index }) => {
    const inGrid = layer === 1 && !firstIsStrip;
    const [row, rows] = inGrid ? [Math.floor(index / gridColumns), gridRows] : [index, shape.layers[layer].shown];
    const own = layer === 1 ? gridRight - STRIP_WIDTH / 2 : columns[layer];
    const x = inGrid ? gridLeft + ((index % gridColumns) + 1) * cell - radius - 4 : own;
    const y = HEADER + freeHeight / 2 + (row - (rows - 1) / 2) * Math.min(90, freeHeight / rows);
    return { x, y, tile: inGrid, entryX: x - radius - (inGrid ? tile + 1 : 0) };
  });
  // Edges out of a grid would cross every picture, so only those of a hovered or selected unit are drawn.
  const edges = edgesBetween(shape, units, radius).map((edge, n) => ({
    ...edge,
    onDemand: units[shape.edges[n].from].tile,
  }));
  /** @type {Box} */
  const image = [4, HEADER + freeHeight / 2 - side / 2, side, side];
  /** @type {Box} */
  const besideStrip = [gridLeft, HEADER + 6, gridRight - gridLeft - STRIP_WIDTH - 6, freeHeight - 6];
  const count = Math.min(shape.layers[1].size, MAX_WEIGHT_PICTURES);
  return {
    showsNumbers: false,
    outputColumns: !strips.includes(last),
    oneLine,
    radius,
    tile,
    tiles: firstIsStrip ? packed(count, besideStrip) : tilesOf(shape, units, tile),
    columns,
    units,
    edges,
    image,
    layerSpacing: last > 2 ? 62 : 100,
  };
}

/**
 * So many pictures in a box, line by line and as large as they fit.
 * @param {number} count
 * @param {Box} box
 * @returns {Tile[]}
 */
function packed(count, [left, top, width, height]) {
  const pitches = Array.from({ length: count }, (_, n) =>
    Math.min(width / (n + 1), height / Math.ceil(count / (n + 1))),
  );
  const across = pitches.indexOf(Math.max(...pitches)) + 1;
  const pitch = Math.max(4, Math.floor(pitches[across - 1]));
  const [x, y] = [left + width - across * pitch, top + (height - Math.ceil(count / across) * pitch) / 2];
  return Array.from({ length: count }, (_, n) => ({
    picture: n,
    box: [x + (n % across) * pitch, y + Math.floor(n / across) * pitch, pitch - 3, pitch - 3],
  }));
}
