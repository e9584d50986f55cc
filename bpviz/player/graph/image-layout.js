/** The graph's layout when the input is an image: the image, then the first layer as a grid of its weights' pictures. */

import { FOOTER, HEADER, edgesBetween } from "./layout.js";

/**
 * @import { Box } from "../core/dom.js"
 * @import { Shape } from "../protocol.d.ts"
 * @import { Layout, Room } from "./layout.js"
 */

/** @param {Shape} shape @param {Room} room @returns {Layout} */
export function layOutImage(shape, { width, height, right }) {
  const last = shape.layers.length - 1;
  const free = height - HEADER - FOOTER;
  const side = Math.min(100, width / 7);
  const radius = Math.max(6, Math.min(13, (0.36 * free) / 10, width / 50));
  const across = last > 1 ? Math.min(width < 450 ? 2 : 5, Math.ceil(Math.sqrt(shape.layers[1].shown))) : 1;
  const down = Math.ceil(shape.layers[1].shown / across);
  const oneLine = free / shape.layers[last].shown < 30;
  const end = width - right - (oneLine ? 104 : 70) - radius;
  const cell = Math.min(84, (end - side - 20 - 40 * (last - 1)) / across);
  const tile = Math.round(Math.min(cell - 2 * radius - 6, free / down - 4));
  const [gridLeft, gridRight] = last > 1 ? [side + 20, side + 20 + across * cell] : [end + radius + 4 - cell, end];
  const columns = shape.layers.map((_, layer) => {
    if (layer < 2) return layer ? (gridLeft + gridRight) / 2 : side / 2 + 4;
    return gridRight + ((end - gridRight) * (layer - 1)) / (last - 1);
  });
  const units = shape.units.map(({ layer, index }) => {
    const [row, rows] = layer === 1 ? [Math.floor(index / across), down] : [index, shape.layers[layer].shown];
    const x = layer === 1 ? gridLeft + ((index % across) + 1) * cell - radius - 4 : columns[layer];
    const y = HEADER + free / 2 + (row - (rows - 1) / 2) * Math.min(90, free / rows);
    return { x, y, tile: layer === 1, entry: x - radius - (layer === 1 ? tile + 1 : 0) };
  });
  // Edges out of a grid would cross every picture, so only those of the unit in question are drawn.
  const edges = edgesBetween(shape, units, radius).map((edge, n) => ({
    ...edge,
    shy: units[shape.edges[n].from].tile,
  }));
  /** @type {Box} */
  const image = [4, HEADER + free / 2 - side / 2, side, side];
  return {
    rich: false,
    spelled: true,
    oneLine,
    radius,
    tile,
    columns,
    units,
    edges,
    image,
    across: last > 2 ? 62 : 100,
  };
}
