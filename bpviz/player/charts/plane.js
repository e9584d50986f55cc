/** A pair of axes with the data's points. What moves is on one canvas; the points lie over it on another. */

import { contextOf, fitCanvas, html, pointIn } from "../core/dom.js";
import { formatPrecise, ticks } from "../core/format.js";
import { KeyboardCrosshair } from "../core/keyboard-crosshair.js";
import { fitText } from "../graph/captions.js";

/**
 * @import { Box, Point } from "../core/dom.js"
 * @import { Attributes } from "../core/elements.d.ts"
 * @import { Translate } from "../core/format.js"
 * @import { Palette } from "../core/palette.js"
 * @import { Row } from "../protocol.d.ts"
 */

const MARGIN = { left: 50, right: 10, top: 4, bottom: 32 };
const MAX_ASPECT = 3;
const MAX_TICKS = 4; // along one axis
export const CLASS_SHAPES = ["●", "▲", "■", "◆"];

/**
 * Traces a class's shape, so that classes do not differ by colour alone.
 * @param {CanvasRenderingContext2D} context
 * @param {number} shape
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
function outline(context, shape, x, y, radius) {
  const [corners, rotation, size] = [[0], [3, -Math.PI / 2, 1.35], [4, Math.PI / 4, 1.25], [4, 0, 1.3]][
    shape % CLASS_SHAPES.length
  ];
  context.beginPath();
  if (!corners) context.arc(x, y, radius, 0, 2 * Math.PI);
  for (let n = 0; n < corners; n++) {
    const angle = rotation + (2 * Math.PI * n) / corners;
    context.lineTo(x + size * radius * Math.cos(angle), y + size * radius * Math.sin(angle));
  }
  context.closePath();
}

/** @typedef {{x: number, y: number, row: number, held: boolean, shape: number, colour: string}} DataPoint */
/** @typedef {{text: string, x: number, y: number, align?: "right", vertical?: boolean}} AxisLabel */
/** @typedef {[low: number, high: number]} Interval */
/** @typedef {{x: Interval, y: Interval, titles: string[], help: string, equal?: boolean}} PlaneAxes */

/**
 * The width over the height that gives both axes one scale. Ranges that are far apart are in different units, and get a
 * square.
 * @param {PlaneAxes} axes
 */
function aspectOf({ x, y }) {
  const ratio = (x[1] - x[0]) / (y[1] - y[0]);
  return ratio > 1 / MAX_ASPECT && ratio < MAX_ASPECT ? ratio : 1;
}

export class Plane {
  /** @type {DataPoint[]} */
  points = [];
  /** @type {AxisLabel[]} The ticks' labels and the axes' titles. */
  labels = [];
  /** @type {Box} The area inside the axes. */
  box = [0, 0, 1, 1];

  /** @param {PlaneAxes} axes @param {(row: number) => void} onRow */
  constructor(axes, onRow) {
    this.axes = axes;
    this.canvases = [html("canvas"), html("canvas")];
    this.back = contextOf(this.canvases[0]);
    this.front = contextOf(this.canvases[1]);
    /** @type {Attributes} */
    const listeners = {
      onclick: (event) => {
        const point = !this.onPlace && this.#pointAt(event);
        if (point) onRow(point.row);
      },
      // Not onclick, which does not fire if a new run has replaced the plane during the press.
      onpointerup: (event) => this.onPlace && event.button === 0 && this.#place(pointIn(this.element, event)),
      onpointermove: (event) =>
        (this.element.style.cursor = this.onPlace ? "crosshair" : this.#pointAt(event) ? "pointer" : ""),
    };
    this.element = html(
      "div.plane",
      { role: "img", "aria-label": axes.help, title: axes.help, ...listeners },
      this.canvases,
    );
  }

  resize() {
    for (const canvas of this.canvases) fitCanvas(canvas);
    const room = [
      Math.max(1, this.element.clientWidth - MARGIN.left - MARGIN.right),
      Math.max(1, this.element.clientHeight - MARGIN.top - MARGIN.bottom),
    ];
    const aspect = this.axes.equal ? aspectOf(this.axes) : room[0] / room[1];
    const width = Math.max(1, Math.round(Math.min(room[0], aspect * room[1])));
    const height = Math.max(1, Math.round(Math.min(room[1], room[0] / aspect)));
    this.box = [
      MARGIN.left + Math.floor((room[0] - width) / 2),
      MARGIN.top + Math.floor((room[1] - height) / 2),
      width,
      height,
    ];
    this.back.beginPath();
    this.back.rect(...this.box);
    this.back.clip();
  }

  /**
   * Switches to placing points. From now on a click, or the returned crosshair, gives coordinates instead of selecting
   * a row.
   * @param {(x: number, y: number) => void} onPlace
   * @param {Translate} t
   * @param {KeyboardCrosshair} [previousPointer]
   */
  placeWith(onPlace, t, previousPointer) {
    this.onPlace = onPlace;
    this.element.title = t("place.help");
    return new KeyboardCrosshair(
      this.element,
      { help: t("place.keys"), box: () => this.box, onPress: (point) => this.#place(point) },
      previousPointer,
    );
  }

  /** @param {Point} point */
  #place(point) {
    const [x, y] = point.map((pixel, axis) => (pixel - this.box[axis]) / this.box[axis + 2]);
    /** @param {Interval} range @param {number} fraction */
    const along = ([low, high], fraction) => low + fraction * (high - low);
    if (x >= 0 && x <= 1 && y >= 0 && y <= 1) this.onPlace?.(along(this.axes.x, x), along(this.axes.y, 1 - y));
  }

  /** @param {number} value */
  toX(value) {
    const [low, high] = this.axes.x;
    return this.box[0] + (this.box[2] * (value - low)) / (high - low);
  }

  /** @param {number} value */
  toY(value) {
    const [low, high] = this.axes.y;
    return this.box[1] + this.box[3] * Math.max(-100, Math.min(100, (high - value) / (high - low)));
  }

  /**
   * Draws the axes and the points. Held-out points are hollow, and the chosen row has a ring.
   * @param {DataPoint[]} points
   * @param {Row} chosen
   * @param {Palette} palette
   */
  drawPoints(points, chosen, palette) {
    const context = this.front;
    const radius = points.length < 20 ? 6.5 : points.length < 600 ? 3.2 : 2.2;
    const [[left, right], [bottom, top]] = [this.axes.x, this.axes.y];
    this.points = points.filter(({ x, y }) => x >= left && x <= right && y >= bottom && y <= top);
    context.clearRect(0, 0, this.element.clientWidth, this.element.clientHeight);
    this.#drawAxes(palette);
    for (const { x, y, held, shape, colour } of this.points) {
      outline(context, shape, this.toX(x), this.toY(y), radius);
      context.fillStyle = held ? palette.paper : colour;
      context.strokeStyle = held ? colour : palette.paper;
      context.lineWidth = held ? 1.5 : 0.8;
      context.fill();
      context.stroke();
    }
    for (const { x, y } of this.points.filter((point) => point.row === chosen)) {
      const ring = new Path2D();
      ring.arc(this.toX(x), this.toY(y), radius + 5.5, 0, 2 * Math.PI);
      this.#strokeWithHalo(ring, palette);
    }
  }

  /**
   * @param {Float64Array} places As x, y, x, y...
   * @param {Palette} palette
   */
  drawCrosses(places, palette) {
    for (let n = 0; n < places.length; n += 2) {
      const [x, y] = [this.toX(places[n]), this.toY(places[n + 1])];
      this.#strokeWithHalo(new Path2D(`M${x - 7} ${y}h14M${x} ${y - 7}v14`), palette);
    }
  }

  /** @param {Path2D} path @param {Palette} palette */
  #strokeWithHalo(path, palette) {
    Object.assign(this.front, { strokeStyle: palette.paper, lineWidth: 5 }).stroke(path);
    Object.assign(this.front, { strokeStyle: palette.ink, lineWidth: 2.5 }).stroke(path);
  }

  /** @param {Palette} palette */
  #drawAxes(palette) {
    const context = this.front;
    const [left, top, width, height] = this.box;
    Object.assign(context, {
      fillStyle: palette.muted,
      strokeStyle: palette.faint,
      lineWidth: 1,
      textBaseline: "middle",
    });
    context.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
    const [xTitle, yTitle] = [width, height].map((length, axis) => fitText(context, this.axes.titles[axis], length));
    /** @param {Interval} range @param {(value: number) => Omit<AxisLabel, "text">} place */
    const marks = (range, place) =>
      ticks(...range, MAX_TICKS).map((value) => ({ text: formatPrecise(value, 4), ...place(value) }));
    this.labels = [
      ...marks(this.axes.x, (value) => ({ x: this.toX(value), y: top + height + 10 })),
      ...marks(this.axes.y, (value) => ({ x: left - 5, y: Math.max(6, this.toY(value)), align: "right" })),
      { text: xTitle, x: left + width / 2, y: top + height + 24 },
      { text: yTitle, x: -top - height / 2, y: left - 42, vertical: true },
    ];
    for (const { text, x, y, align, vertical } of this.labels) {
      context.save();
      context.textAlign = align ?? "center";
      if (vertical) context.rotate(-Math.PI / 2);
      context.fillText(text, x, y, align && MARGIN.left - 20);
      context.restore();
    }
  }

  /** @param {MouseEvent} event @returns {DataPoint | undefined} */
  #pointAt(event) {
    const [x, y] = pointIn(this.element, event);
    /** @param {DataPoint} point */
    const distance = (point) => Math.hypot(this.toX(point.x) - x, this.toY(point.y) - y);
    const near = this.points.filter((point) => distance(point) < 14);
    return near.sort((one, other) => distance(one) - distance(other))[0];
  }
}
