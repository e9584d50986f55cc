/** Saves a chart as a PNG or an SVG. */

/** @import { Figure, Plotly } from "./types.d.ts" */

const MIN_SIZE = { width: 760, height: 440 };

/**
 * How a chart is laid out to be saved alone. The page's own font is not in the file, so it takes one that all systems
 * have.
 * @param {HTMLElement} element The element that the chart fills on screen.
 */
export const savedAppearance = ({ clientWidth, clientHeight }) => ({
  width: Math.max(MIN_SIZE.width, clientWidth),
  height: Math.max(MIN_SIZE.height, clientHeight),
  family: "Arial, Helvetica, sans-serif",
  size: 14,
  titled: true,
});

/**
 * The payload of Plotly's data URL for a figure, still encoded.
 * @param {Plotly} plotly
 * @param {Figure} figure
 * @param {string} format
 */
async function encodedImage(plotly, figure, format) {
  const { width, height } = /** @type {{width: number, height: number}} */ (figure.layout);
  const address = await plotly.toImage(figure, { format, width, height, scale: format === "png" ? 2 : 1 });
  return address.slice(address.indexOf(",") + 1);
}

/**
 * A figure as an SVG element. Its legend is not clipped: in a wider font than this browser's, that would cut digits off
 * a number.
 * @param {Plotly} plotly
 * @param {Figure} figure
 */
export async function svgOf(plotly, figure) {
  const text = decodeURIComponent(await encodedImage(plotly, figure, "svg"));
  const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  root.querySelector(".legend .scrollbox")?.removeAttribute("clip-path");
  return root;
}

/** @param {Plotly} plotly @param {Figure} figure @param {string} format "png" or "svg". */
export async function pictureOf(plotly, figure, format) {
  if (format === "svg")
    return new Blob([new XMLSerializer().serializeToString(await svgOf(plotly, figure))], { type: "image/svg+xml" });
  const bytes = Uint8Array.from(atob(await encodedImage(plotly, figure, format)), (letter) => letter.charCodeAt(0));
  return new Blob([bytes], { type: "image/png" });
}
