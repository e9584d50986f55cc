/** A chart of lines and dots. It is drawn only when its data changes; the cursor is an element laid over it. */

import { html, pointIn, svg } from "../core/dom.js";
import { Axis } from "./axis.js";
import { heatmapShapes, paintHeatmap } from "./heatmap.js";
import { dotsPath, linePath } from "./paths.js";

/**
 * @import { Box, Point } from "../core/dom.js"
 * @import { AxisOptions } from "./axis.js"
 * @import { Heatmap } from "./heatmap.js"
 */

/**
 * @typedef {object} Style
 * @property {keyof typeof DASHES} [dash]
 * @property {number} [width] Of the line; 0 is none.
 * @property {number} [dots] Their size, if there are any.
 * @property {boolean} [right] Whether it goes by the second y axis.
 */

/** @typedef {{x: ArrayLike<number>, y: ArrayLike<number>, colour: string} & Style} Series */
/** @typedef {{x: AxisOptions, y: AxisOptions, right?: AxisOptions, heatmap?: Heatmap}} Layout */
/** @typedef {{x: number, y: number, colour: string, label: number}} Dot */

const DASHES = { solid: undefined, dash: "9 7", dot: "3 3", dashdot: "9 3 3 3" };
const MARGIN = { side: 50, bare: 20, top: 8, bottom: 20 };
const LETTER = 7; // pixels
const DOT = 15; // across
const DRAG = 4; // pixels; a press that moves less is a click
const DOUBLE_CLICK_MS = 300;

export class Chart {
  position = 0;
  /** @type {{time: number, undo: unknown} | undefined} The last single click, and what takes it back. */
  click;
  /** Whether dots step aside rather than cover one another, as they must in a still picture. */
  apart = false;
  /** @type {{series: Series[], layout: Layout, x: Axis, y: Axis} | undefined} */
  shown;
  /** @type {number[] | undefined} The stretch of x that was dragged across. */
  zoom;
  ground = html("canvas", { hidden: true });
  plot = svg("svg");
  line = html("div.cursor", { hidden: true });
  band = html("div.band", { hidden: true });
  dots = html("div");

  /** @param {string} label @param {(x: number) => unknown} [onClick] @param {{zooms?: boolean}} [options] */
  constructor(label, onClick, { zooms = Boolean(onClick) } = {}) {
    this.onClick = onClick;
    this.zooms = zooms;
    this.element = html(
      zooms ? "div.chart.zooms" : "div.chart",
      { role: "img", "aria-label": label, onpointerdown: (event) => this.#press(event) },
      [this.ground, this.plot, this.line, this.band, this.dots],
    );
  }

  /** Later series cover earlier ones. @param {Series[]} series @param {Layout} layout */
  draw(series, layout) {
    const { clientWidth: width, clientHeight: full } = this.element;
    const [top, bottom] = [MARGIN.top, full - MARGIN.bottom];
    if (JSON.stringify(layout.x) !== JSON.stringify(this.shown?.layout.x)) this.zoom = undefined;
    const { zoom } = this;
    /** Zoomed in, it fits what is left of its series. @param {AxisOptions} options @param {boolean} right */
    const upright = (options, right) => {
      const own = series.filter((one) => Boolean(one.right) === right);
      const seen = own.map(({ x, y }) => Array.from(y).filter((_, n) => !zoom || (x[n] >= zoom[0] && x[n] <= zoom[1])));
      return new Axis(
        zoom && !options.marks && seen.flat().length > 1 ? { ...options, range: undefined } : options,
        seen,
      );
    };
    const x = new Axis(
      { ...layout.x, range: zoom ?? layout.x.range },
      series.map((one) => one.x),
    );
    const [y, second] = [upright(layout.y, false), upright(layout.right ?? { marks: [] }, true)];
    const [leftMarks, rightMarks] = [y, second].map((axis) => axis.marks(Math.min(6, (bottom - top) / 24)));
    /** @param {[number, string][]} marks */
    const room = (marks, more = 0) =>
      Math.max(MARGIN.side, ...marks.map(([, text]) => more + 8 + LETTER * text.length));
    const beside = layout.heatmap ? room(layout.heatmap.marks, 14) : layout.right ? room(rightMarks) : MARGIN.bare;
    const [left, right] = [room(leftMarks), width - beside];
    if (right <= left || bottom <= top) return;
    x.pixels = [left, right];
    y.pixels = second.pixels = [bottom, top];
    this.shown = { series, layout, x, y };
    /** @type {Box} */
    const box = [left, top, right - left, bottom - top];
    /** @param {string} name @param {string} anchor @param {Axis} axis @param {[number, string][]} marks */
    const labels = (name, anchor, axis, marks, side = 0) => {
      const style = axis.options.colour && `--bp-muted: ${axis.options.colour}`;
      const texts = marks.map(([value, text]) =>
        svg("text", side ? { x: side, y: axis.at(value) } : { x: axis.at(value), y: bottom + 11 }, text),
      );
      return svg("g", { class: `bp-axis-${name}`, "text-anchor": anchor, style }, texts);
    };
    /** @param {number} value */
    const gridline = (value) =>
      svg("path", { d: `M${left} ${y.at(value)}H${right}`, class: value ? "bp-gridline" : "bp-baseline" });
    if (layout.heatmap) paintHeatmap(this.ground, layout.heatmap, x, box);
    this.plot.replaceChildren(
      ...(layout.heatmap ? heatmapShapes(layout.heatmap, [x, y], box) : leftMarks.map(([value]) => gridline(value))),
      svg("path", { d: `M${left} ${bottom}H${right}`, class: "bp-baseline" }),
      labels("x", "middle", x, x.marks(Math.min(7, (right - left) / 55))),
      labels("y", "end", y, leftMarks, left - 4),
      labels("right", "start", second, rightMarks, right + 4),
      ...series.map((one) => shapesOf(one, x, one.right ? second : y)),
    );
    this.cursor(this.position);
  }

  /** @param {number} position */
  cursor(position) {
    this.position = position;
    if (this.marks) return this.mark(this.marks);
    if (!this.shown) return;
    const { x, y } = this.shown;
    const [at, [bottom, top]] = [x.at(position), y.pixels];
    this.line.hidden = at < x.pixels[0] - 1 || at > x.pixels[1] + 1;
    this.line.style.cssText = `transform: translate(${at}px, ${top}px); height: ${bottom - top}px`;
  }

  /**
   * Numbered dots in place of the cursor.
   * @param {Dot[]} marks
   */
  mark(marks) {
    this.marks = marks;
    this.line.hidden = true;
    if (!this.shown) return;
    const { x: xAxis, y: yAxis } = this.shown;
    /** @type {number[][]} */
    const taken = [];
    /** @param {Dot} mark */
    const dot = ({ x, y, colour, label }) => {
      const at = [within(xAxis, xAxis.at(x)), within(yAxis, yAxis.at(y) || 0)];
      const aside = 2 * at[0] > xAxis.pixels[0] + xAxis.pixels[1] ? -1 : 1;
      while (this.apart && taken.some((other) => Math.hypot(other[0] - at[0], other[1] - at[1]) < DOT)) at[0] += aside;
      taken.push(at);
      const style = `background: ${colour}; transform: translate(${at[0]}px, ${at[1]}px)`;
      return html("span.dot", { style }, String(label));
    };
    this.dots.replaceChildren(...marks.map(dot));
  }

  /** @param {PointerEvent} down */
  #press(down) {
    if (!this.shown || !this.onClick || down.button) return;
    const { x, y } = this.shown;
    const pressing = new AbortController();
    /** @param {PointerEvent} event */
    const stretch = (event) =>
      [down, event].map((one) => within(x, pointIn(this.element, one)[0])).sort((one, other) => one - other);
    /** @param {PointerEvent} event */
    const follow = (event) => {
      const [from, to] = stretch(event);
      const [dragged, [bottom, top]] = [to - from >= DRAG, y.pixels];
      this.band.hidden = !this.zooms || !dragged || event.type !== "pointermove";
      this.band.style.cssText = `left: ${from}px; width: ${to - from}px; top: ${top}px; height: ${bottom - top}px`;
      if (event.type !== "pointermove") pressing.abort();
      if (event.type !== "pointerup") return;
      if (!dragged) this.#click(x.valueAt(from), event.timeStamp);
      else if (this.zooms) this.#zoomTo([x.valueAt(from), x.valueAt(to)]);
    };
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"]))
      addEventListener(type, follow, { signal: pressing.signal });
  }

  /** A double click zooms out, and takes back its first click. @param {number} value @param {number} time */
  #click(value, time) {
    const first = this.zooms && this.click && time - this.click.time < DOUBLE_CLICK_MS ? this.click : undefined;
    this.click = first ?? { time, undo: this.onClick?.(value) };
    if (first) this.#zoomTo(undefined);
    if (typeof first?.undo === "function") first.undo();
  }

  /** @param {number[] | undefined} range */
  #zoomTo(range) {
    this.zoom = range;
    if (this.shown) this.draw(this.shown.series, this.shown.layout);
  }
}

/** @param {Axis} axis @param {number} pixel */
const within = ({ pixels }, pixel) => Math.max(Math.min(...pixels), Math.min(Math.max(...pixels), pixel));

/** @param {Series} series @param {Axis} xAxis @param {Axis} yAxis */
function shapesOf({ x, y, colour, dash = "solid", width = 2, dots = x.length > 1 ? 0 : 6 }, xAxis, yAxis) {
  /** @type {Point[]} */
  const points = Array.from(x, (one, n) => [Number.isFinite(xAxis.linear(one)) ? xAxis.at(one) : NaN, yAxis.at(y[n])]);
  /** @param {Point} point */
  const seen = ([across, up]) => Math.hypot(within(xAxis, across) - across, within(yAxis, up) - up) < 0.5;
  const sides = [xAxis.pixels, yAxis.pixels.toReversed()];
  return svg(
    "g",
    { class: "bp-series", stroke: colour },
    width > 0 && svg("path", { d: linePath(points, sides), "stroke-width": width, "stroke-dasharray": DASHES[dash] }),
    dots > 0 && svg("path", { d: dotsPath(points.filter(seen)), "stroke-width": dots, "stroke-linecap": "round" }),
  );
}

/** @param {ArrayLike<number>} x @param {ArrayLike<number>} y @param {string} colour @param {Style} [style] */
export const line = (x, y, colour, style) => ({ x, y, colour, ...style });

/** @param {number} limit @returns {AxisOptions} */
export const epochsTo = (limit) => ({ range: [0, limit || 1], counts: true });

/** Where epochs are skipped, dots tell the values from the lines that join them. @param {number[]} epochs @param {number} width */
export const sampled = (epochs, width) =>
  epochs.some((epoch, n) => epoch !== n) ? { width: 0.7, dots: width + 1 } : { width };
