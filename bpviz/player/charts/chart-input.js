/** Turns what the viewer does on a chart into clicks, zooms and hidden lines. */

/** @import { Camera, Plot } from "./types.d.ts" */

const MAX_CLICK_PIXELS = 6; // a press that moves this far is a drag
const DOUBLE_CLICK_MS = 350;

/**
 * Listens for clicks inside the axes. A single click acts at once, so a double click has to undo its first half.
 * @param {HTMLElement} plot
 * @param {object} listeners
 * @param {(event: PointerEvent) => number | undefined} listeners.xAt Returns the x value, or undefined outside the
 *   axes.
 * @param {(x: number) => unknown} listeners.onClick May return a function that undoes it.
 * @param {() => void} listeners.onDoubleClick
 */
export function listenForClicks(plot, { xAt, onClick, onDoubleClick }) {
  /** @type {{time: number, undo: unknown} | undefined} */
  let lastClick;
  plot.addEventListener("pointerdown", (down) => {
    const x = xAt(down);
    if (down.button || x === undefined) return;
    /** @param {PointerEvent} up */
    const release = ({ clientX, clientY, timeStamp }) => {
      if (Math.hypot(clientX - down.clientX, clientY - down.clientY) >= MAX_CLICK_PIXELS) return;
      if (lastClick && timeStamp - lastClick.time < DOUBLE_CLICK_MS) {
        if (typeof lastClick.undo === "function") lastClick.undo();
        onDoubleClick();
      } else lastClick = { time: timeStamp, undo: onClick(x) };
    };
    addEventListener("pointerup", release, { once: true });
  });
}

/**
 * Listens to Plotly's own events. The plot must have been drawn once.
 * @param {Plot} plot
 * @param {object} listeners
 * @param {(zoom: number[]) => void} listeners.onZoom Gets the `zoom` of a `ChartView`.
 * @param {(traces: number[]) => void} listeners.onHide Gets all traces that are switched off in the legend.
 * @param {(customdata: number) => void} listeners.onPoint
 */
export function listenToPlotly(plot, { onZoom, onHide, onPoint }) {
  plot.on?.("plotly_relayout", (/** @type {Record<string, unknown>} */ change) => {
    const zoom = zoomAfter(change, plot);
    if (zoom) onZoom(zoom);
  });
  plot.on?.("plotly_restyle", () =>
    onHide((plot.data ?? []).flatMap((trace, n) => (trace.visible === "legendonly" ? [n] : []))),
  );
  plot.on?.("plotly_click", (/** @type {{points: {customdata: number}[]}} */ { points }) =>
    onPoint(points[0].customdata),
  );
}

/**
 * The zoom that a change of the layout has led to, rounded to keep links short.
 * @param {Record<string, unknown>} change
 * @param {Plot} plot
 * @returns {number[] | undefined} Undefined if the change was no zoom.
 */
function zoomAfter(change, plot) {
  const { xaxis, yaxis, meta } = plot.layout ?? {};
  const eye = /** @type {Camera | undefined} */ (change["scene.camera"])?.eye;
  if (eye) return [eye.x, eye.y, eye.z].map((number) => Number(number.toFixed(2)));
  if (!Object.keys(change).some((key) => key.includes("axis.range")) || !xaxis?.range) return;
  const [low, high] = xaxis.range;
  if (xaxis.tickformat === ",d") return [Math.floor(low), Math.ceil(high)];
  const yRange = meta?.x ? [] : (yaxis?.range ?? []);
  return [low, high, ...yRange].map((number) => Number(number.toPrecision(7)));
}
