/** A curve, such as the cost against one weight, with a dot at one value and the tangent there. */

import { lastOf } from "../core/arrays.js";
import { html, markupNodes, pointIn, svg } from "../core/dom.js";
import { formatPrecise, ticks } from "../core/format.js";
import { largestOf } from "../core/scales.js";

/** @import { Markup } from "../protocol.d.ts" */

/** @typedef {{values: ArrayLike<number>, costs: ArrayLike<number>}} Points */

/**
 * @typedef {object} Marks
 * @property {number} value
 * @property {number} cost
 * @property {number} [slope] The derivative, which is drawn as the tangent.
 * @property {number} [original] The weight's value before it was dragged.
 * @property {Points} [steps] The steps of gradient descent.
 */

const TANGENT = 70; // pixels to either side of the dot

/**
 * Moves a mark, or hides it. Replacing the element would make the browser recompute the whole page's styles.
 * @param {SVGElement} mark
 * @param {Record<string, string | number> | false} where
 */
function placeMark(mark, where) {
  for (const [name, value] of Object.entries({ ...where, display: where ? "inline" : "none" }))
    mark.setAttribute(name, String(value));
}

export class WeightCurve {
  margin = { left: 52, right: 14, top: 22, bottom: 38 };
  /** @type {Points | undefined} */
  curve;
  /** @type {Marks | undefined} */
  shown;
  axes = svg("g");
  original = svg("path", { class: "bp-origin", display: "none" });
  tangent = svg("line", { class: "bp-tangent", display: "none" });
  descent = svg("g");
  handle = svg("circle", { r: 8, class: "bp-handle", display: "none" });
  /** @param {number} value */
  x = (value) => value;
  /** @param {number} cost */
  y = (cost) => cost;

  /**
   * @param {{label: string, xTitle: Markup, yTitle: Markup}} titles
   * @param {(value: number) => void} [onDrag] Makes the dot draggable. The caller must then also offer a slider, for
   *   keyboard users.
   */
  constructor(titles, onDrag) {
    this.titles = titles;
    this.picture = svg(
      "svg",
      { role: "img", "aria-label": titles.label },
      this.axes,
      this.original,
      this.tangent,
      this.descent,
      this.handle,
    );
    this.element = html(
      onDrag ? "div.weight-curve.draggable" : "div.weight-curve",
      {},
      this.picture,
      html("span.up", {}, markupNodes(titles.yTitle)),
      html("span.across", {}, markupNodes(titles.xTitle)),
    );
    /** @param {PointerEvent} event */
    const drag = (event) => {
      if (!onDrag || !this.curve || event.button > 0) return;
      if (event.type === "pointerdown") this.element.setPointerCapture(event.pointerId);
      if (!this.element.hasPointerCapture(event.pointerId)) return;
      const [low, high] = [this.curve.values[0], lastOf(Array.from(this.curve.values))];
      const share = (pointIn(this.element, event)[0] - this.x(low)) / (this.x(high) - this.x(low));
      onDrag(low + (high - low) * Math.max(0, Math.min(1, share)));
    };
    this.element.addEventListener("pointerdown", drag);
    this.element.addEventListener("pointermove", drag);
  }

  /**
   * Draws the axes and the curve, for the element's present size.
   * @param {Points} [curve] Its values must be in ascending order.
   */
  plot(curve = this.curve) {
    this.curve = curve;
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!curve || !width) return;
    const [values, costs] = [Array.from(curve.values), Array.from(curve.costs)];
    const [low, high, highest] = [values[0], lastOf(values), largestOf(costs)];
    const lowest = Math.min(highest, ...costs.filter(Number.isFinite));
    const floor = lowest < highest / 2 ? Math.min(0, lowest) : lowest - 0.1 * (highest - lowest); // a shallow curve is still seen to bend
    const ceiling = Math.max(highest, floor + 1e-6 * (highest || 1));
    const [right, bottom] = [width - this.margin.right, height - this.margin.bottom];
    this.x = (value) => this.margin.left + ((value - low) / (high - low)) * (right - this.margin.left);
    this.y = (cost) => bottom - ((cost - floor) / (ceiling - floor)) * (bottom - this.margin.top);
    this.axes.replaceChildren(
      ...ticks(floor, ceiling, Math.max(2, height / 70)).flatMap((cost) => [
        svg("path", { d: `M${this.margin.left} ${this.y(cost)}H${right}`, class: "bp-gridline" }),
        svg("text", { x: this.margin.left - 6, y: this.y(cost), "text-anchor": "end" }, formatPrecise(cost)),
      ]),
      ...ticks(low, high, Math.max(3, width / 70)).map((value) =>
        svg("text", { x: this.x(value), y: bottom + 12, "text-anchor": "middle" }, formatPrecise(value)),
      ),
      svg("polyline", { points: this.#pixels(curve).join(" "), class: "bp-cost-line" }),
    );
    if (this.shown) this.draw(this.shown);
  }

  /** @param {Marks} shown */
  draw(shown) {
    this.shown = shown;
    if (!this.curve) return;
    const { value, cost, slope, original, steps } = shown;
    const [x, y] = [this.x(value), this.y(cost)];
    const [run, rise] = [this.x(value + 1) - x, this.y(cost + (slope ?? Number.NaN)) - y];
    const [dx, dy] = [run, rise].map((part) => (TANGENT * part) / Math.hypot(run, rise));
    const path = steps ? this.#pixels(steps) : [];
    const bottom = this.element.clientHeight - this.margin.bottom;
    placeMark(this.original, original !== undefined && { d: `M${this.x(original)} ${this.margin.top}V${bottom}` });
    placeMark(this.tangent, Number.isFinite(dy) && { x1: x - dx, y1: y - dy, x2: x + dx, y2: y + dy });
    placeMark(this.handle, Number.isFinite(y) && { cx: x, cy: y });
    if (steps || this.descent.firstChild)
      this.descent.replaceChildren(
        ...path.slice(1).map(([cx, cy]) => svg("circle", { cx, cy, r: 4.5, class: "bp-landing" })),
        ...(steps ? [svg("polyline", { points: path.join(" "), class: "bp-descent" })] : []),
      );
  }

  /** @param {Points} points */
  #pixels({ values, costs }) {
    const all = Array.from(values, (value, n) => [this.x(value), this.y(costs[n])]);
    return all.filter((point) => point.every(Number.isFinite));
  }
}
