/** The graph as a file: its canvas redrawn as SVG shapes, under a copy of its marks. */

import { contextOf, html, svg } from "../core/dom.js";
import { LABEL } from "./layout.js";

/**
 * @import { Box } from "../core/dom.js"
 * @import { Palette } from "../core/palette.js"
 * @import { Graph } from "./graph.js"
 */

const MARGIN = 30; // for the captions, which may be set in a wider font where the file is opened
const STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-linejoin",
  "paint-order",
  "font-size",
  "font-weight",
  "text-anchor",
  "dominant-baseline",
  "display",
];

/** @param {HTMLCanvasElement} canvas @param {Box} box */
function cutOut(canvas, [x, y, width, height]) {
  const ratio = canvas.width / canvas.clientWidth;
  const part = html("canvas", { width: width * ratio, height: height * ratio });
  contextOf(part).drawImage(canvas, -x * ratio, -y * ratio);
  return svg("image", { x, y, width, height, href: part.toDataURL() });
}

/**
 * @param {Graph} graph It must have been drawn.
 * @param {Palette} palette
 */
export function graphAsSvg({ element, canvas, marks, layout, shape, strokes }, palette) {
  const [width, height] = [element.clientWidth, element.clientHeight];
  const copy = /** @type {SVGElement} */ (marks.cloneNode(true));
  const originals = marks.querySelectorAll("*");
  for (const [n, node] of copy.querySelectorAll("*").entries()) {
    const style = getComputedStyle(originals[n]);
    for (const name of STYLES) node.setAttribute(name, style.getPropertyValue(name));
  }
  const lines = strokes.map(({ edge: { x1, y1, x2, y2 }, colour, width: thickness, dashes }) =>
    svg("line", {
      x1,
      y1,
      x2,
      y2,
      stroke: colour,
      "stroke-width": thickness,
      "stroke-dasharray": dashes.join(" ") || undefined,
    }),
  );
  const pills = strokes.flatMap(({ edge: { label }, colour }) => {
    return label
      ? [
          svg("rect", {
            x: label.x - LABEL.width / 2,
            y: label.y - LABEL.height / 2,
            ...LABEL,
            rx: 7,
            fill: palette.paper,
            stroke: colour,
          }),
        ]
      : [];
  });
  /** @type {Box[]} */
  const tiles = layout.units
    .filter((unit) => unit.tile)
    .map(({ entry, y }) => [Math.round(entry), Math.round(y - layout.tile / 2), layout.tile + 1, layout.tile + 1]);
  const images = [...tiles, ...(layout.image ? [layout.image] : [])].map((box) => cutOut(canvas, box));
  const titles = shape.layers.map(({ title, size }, n) =>
    svg(
      "text",
      { x: layout.columns[n], y: 18, "text-anchor": "middle", "font-size": 12, fill: palette.ink },
      layout.across < 95 ? String(size) : `${title} (${size})`,
    ),
  );
  const box = { x: -MARGIN, y: 0, width: width + 2 * MARGIN, height };
  const ground = svg("rect", { ...box, fill: palette.paper });
  const file = svg(
    "svg",
    {
      width: box.width,
      height,
      viewBox: Object.values(box).join(" "),
      "font-family": getComputedStyle(element).fontFamily,
    },
    ground,
    lines,
    pills,
    images,
    titles,
    [...copy.childNodes],
  );
  return new XMLSerializer().serializeToString(file);
}
