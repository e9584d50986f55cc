/**
 * The graph's layout when the input is an image: the image, then the first layer as a grid of its weights' pictures.
 */

import { FOOTER, HEADER, edgesBetween } from "./layout.js";

/**
 * @import { Box } from "../core/dom.js"
 * @import { Shape } from "../protocol.d.ts"
 * @import { AvailableSpace, Layout } from "./layout.js"
 */

/** @param {Shape} shape @param {AvailableSpace} room @returns {Layout} */
export function layOutImage(shape, { width, height, right }) {
  const last = shape.layers.length - 1;
  const freeHeight = height - HEADER - FOOTER;
  const side = Math.min(100, width / 7);
  const radius = Math.max(6, Math.min(13, (0.36 * freeHeight) / 10, width / 50));
  const layerSpacing = last > 1 ? Math.min(width < 450 ? 2 : 5, Math.ceil(Math.sqrt(shape.layers[1].shown))) : 1;
  const gridRows = Math.ceil(shape.layers[1].shown / layerSpacing);
  const oneLine = freeHeight / shape.layers[last].shown < 30;
  const end = width - right - (oneLine ? 104 : 70) - radius;
  const cell = Math.min(84, (end - side - 20 - 40 * (last - 1)) / layerSpacing);
  const tile = Math.round(Math.min(cell - 2 * radius - 6, freeHeight / gridRows - 4));
  const [gridLeft, gridRight] =
    last > 1 ? [side + 20, side + 20 + layerSpacing * cell] : [end + radius + 4 - cell, end];
  const columns = shape.layers.map((_, layer) => {
    if (layer < 2) return layer ? (gridLeft + gridRight) / 2 : side / 2 + 4;
    return gridRight + ((end - gridRight) * (layer - 1)) / (last - 1);
  });
  const units = shape.units.map(({ layer, index }) => {
    const [row, rows] = layer === 1 ? [Math.floor(index / layerSpacing), gridRows] : [index, shape.layers[layer].shown];
    const x = layer === 1 ? gridLeft + ((index % layerSpacing) + 1) * cell - radius - 4 : columns[layer];
    const y = HEADER + freeHeight / 2 + (row - (rows - 1) / 2) * Math.min(90, freeHeight / rows);
    return { x, y, tile: layer === 1, entryX: x - radius - (layer === 1 ? tile + 1 : 0) };
  });
  // Edges out of a grid would cross every picture, so only those of a hovered or selected unit are drawn.
  const edges = edgesBetween(shape, units, radius).map((edge, n) => ({
    ...edge,
    onDemand: units[shape.edges[n].from].tile,
  }));
  /** @type {Box} */
  const image = [4, HEADER + freeHeight / 2 - side / 2, side, side];
  return {
    showsNumbers: false,
    outputColumns: true,
    oneLine,
    radius,
    tile,
    columns,
    units,
    edges,
    image,
    layerSpacing: last > 2 ? 62 : 100,
  };
}
