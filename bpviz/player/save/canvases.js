/** Turns the canvases of the graph and of a plane into SVG, so that lines and text stay sharp. */

import { contextOf, html, svg } from "../core/dom.js";
import { LABEL } from "../graph/layout.js";
import { image } from "./svg-file.js";

/**
 * @import { Plane } from "../charts/plane.js"
 * @import { Box } from "../core/dom.js"
 * @import { Palette } from "../core/palette.js"
 * @import { Graph } from "../graph/graph.js"
 */

/**
 * @param {HTMLCanvasElement[]} canvases From back to front.
 * @param {Box} box
 */
function cutOut(canvases, [x, y, width, height]) {
  const ratio = canvases[0].width / canvases[0].clientWidth;
  const part = html("canvas", { width: Math.round(width * ratio), height: Math.round(height * ratio) });
  for (const canvas of canvases) contextOf(part).drawImage(canvas, -x * ratio, -y * ratio);
  return image(part.toDataURL(), { x, y, width, height });
}

/** @param {Graph} graph @param {Palette} palette */
export function graphShapes({ canvas, layout, edges }, palette) {
  const strokes = edges?.strokes ?? [];
  const lines = strokes.map(({ edge: { x1, y1, x2, y2 }, colour, width, dashes, opacity }) =>
    svg("line", {
      ...{ x1, y1, x2, y2, opacity },
      stroke: colour,
      "stroke-width": width,
      "stroke-dasharray": dashes.join(" ") || undefined,
    }),
  );
  const labelBoxes = [...new Map(strokes.map((one) => [one.edge.label, one]))].flatMap(([label, { colour }]) => {
    if (!label) return [];
    const place = { x: label.x - LABEL.width / 2, y: label.y - LABEL.height / 2, ...LABEL, rx: 7 };
    return [svg("rect", { ...place, fill: palette.paper, stroke: colour })];
  });
  const boxes = [...layout.tiles, ...(layout.strips ?? []), ...(layout.maps ?? [])].map(({ box }) => box);
  const images = [...boxes, ...(layout.image ? [layout.image] : [])].map(([x, y, width, height]) =>
    cutOut([canvas], [Math.round(x), Math.round(y), width + 1, height + 1]),
  );
  return [...lines, ...labelBoxes, ...images];
}

/** @param {Plane} plane @param {Palette} palette */
export function planeShapes({ canvases, box: [left, top, width, height], labels }, palette) {
  const layers = canvases.toSorted((one, other) => Number(one.style.zIndex) - Number(other.style.zIndex));
  const texts = labels.map(({ text, x, y, align, vertical }) => {
    const style = { "font-size": 12, fill: palette.muted, "text-anchor": align === "right" ? "end" : "middle" };
    return svg("text", { x, y: y + 4, transform: vertical && "rotate(-90)", ...style }, text);
  });
  return [cutOut(layers, [left - 4, top - 4, width + 8, height + 8]), ...texts];
}
