/** The picture of what the network has learned; `view/results.py` chooses its kind. */

import { Confusion } from "./confusion.js";
import { Digits } from "./digits.js";
import { html } from "../core/dom.js";
import { precise, whole } from "../core/format.js";
import { channels, mix } from "../core/palette.js";
import { CLASS_SHAPES, Plane } from "./plane.js";
import { SurfacePainter } from "./decision-surface.js";

const MOST_KEYS = 5;

function extent(values, margin = 0) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const extra = margin * (high - low) || (high > low ? 0 : 1);
  return [low - extra, high + extra];
}

/** What the pictures on a plane share. Each says what its axes are, where a point lies and what is behind it. */
class PlaneResult {
  constructor(scene, t, axes, onRow) {
    Object.assign(this, { result: scene.result, arrays: scene.arrays });
    this.plane = new Plane({ ...axes, help: t("point_help") }, onRow);
    this.element = this.plane.element;
    this.swatches = (this.result.classes ?? [])
      .slice(0, MOST_KEYS)
      .map((_, n) => html("i", {}, CLASS_SHAPES[n % CLASS_SHAPES.length]));
    this.key = [
      ...this.swatches.map((swatch, n) => html("span", {}, swatch, this.result.classes[n])),
      this.result.heldRows > 0 && html("span", {}, html("i", {}, "○"), t("held_mark")),
    ];
  }

  resize() {
    this.plane.resize();
    this.drawn = {};
  }

  draw(frame, chosen, palette) {
    const { plane, arrays, result } = this;
    plane.back.clearRect(...plane.box);
    this.paint(frame, palette);
    if (!this.pointsMove && this.drawn.chosen === chosen && this.drawn.palette === palette) return;
    this.drawn = { chosen, palette };
    for (const [n, swatch] of this.swatches.entries()) swatch.style.color = palette.classColour(n);
    const each = arrays.targets.length / arrays.rows.length;
    const points = Array.from(arrays.targets, (target, n) => {
      const row = arrays.rows[Math.floor(n / each)];
      const shape = result.classes ? target : n % each;
      return {
        row,
        held: row >= result.trainingRows,
        shape,
        colour: palette.classColour(shape),
        ...this.place(n, frame, palette),
      };
    });
    plane.drawPoints(points, chosen, palette);
    if (result.kind === "surface" && arrays.centers) plane.drawCrosses(arrays.centers, palette);
  }

  /** Joins points that are given in the axes' units. */
  stroke(points, strokeStyle, lineWidth) {
    const { back } = this.plane;
    back.beginPath();
    for (const [x, y] of points) back.lineTo(this.plane.toX(x), this.plane.toY(y));
    Object.assign(back, { strokeStyle, lineWidth, lineJoin: "round" }).stroke();
  }
}

class Surface extends PlaneResult {
  constructor(scene, t, { onRow, editor }) {
    const [left, bottom, right, top] = scene.arrays.bounds;
    super(scene, t, { x: [left, right], y: [bottom, top], titles: scene.result.features }, onRow);
    if (editor) {
      editor.pointer = this.plane.placeWith((x, y) => editor.click(x, y), t, editor.pointer);
      [this.title, this.key] = [t("place.title"), [editor.element]];
    }
    this.painter = new SurfacePainter(scene.result);
    if (scene.arrays.centers) this.key.push(html("span", {}, html("i", {}, "+◌"), t("centre_mark")));
    if (scene.result.classes) return;
    this.title = t("quantity_surface");
    this.range = extent(scene.arrays.targets);
    this.swatches = this.range.map(() => html("i", {}, CLASS_SHAPES[0]));
    this.key.unshift(...this.range.map((value, n) => html("span", {}, this.swatches[n], precise(value, 3))));
  }

  place(n, _frame, palette) {
    const { points, targets } = this.arrays;
    const place = { x: points[2 * n], y: points[2 * n + 1] };
    if (!this.range) return place;
    const level = (2 * (targets[n] - this.range[0])) / (this.range[1] - this.range[0]) - 1;
    return {
      ...place,
      colour: `rgb(${mix(channels(palette.faint), channels(palette.classColour(level < 0 ? 0 : 1)), Math.abs(level))})`,
    };
  }

  paint(frame, palette) {
    this.painter.paint(this.plane.back, this.plane.box, frame, palette, !this.range);
    const { plane } = this;
    const { centers = [], widths } = this.arrays;
    for (let n = 0; n < centers.length; n += 2) {
      const [x, y] = [plane.toX(centers[n]), plane.toY(centers[n + 1])];
      const ring = new Path2D();
      ring.ellipse(
        x,
        y,
        plane.toX(centers[n] + widths[0]) - x,
        y - plane.toY(centers[n + 1] + widths[1]),
        0,
        0,
        2 * Math.PI,
      );
      Object.assign(plane.back, { strokeStyle: palette.muted, lineWidth: 0.6 }).stroke(ring);
    }
  }
}

class Curve extends PlaneResult {
  constructor(scene, t, { onRow }) {
    const { bounds, targets } = scene.arrays;
    super(
      scene,
      t,
      { x: [...bounds], y: extent(targets, 0.12), titles: [scene.result.features[0], scene.result.target] },
      onRow,
    );
    this.plane.canvases[0].style.zIndex = 1; // or the points would hide a curve that fits them
  }

  place(n) {
    return { x: this.arrays.points[n], y: this.arrays.targets[n] };
  }

  paint({ predicted }, palette) {
    const [low, high] = this.arrays.bounds;
    const points = Array.from(predicted, (y, n) => [low + ((high - low) * n) / (predicted.length - 1), y]);
    this.stroke(points, palette.classColour(1), 3);
  }
}

class Scatter extends PlaneResult {
  constructor(scene, t, { onRow }) {
    const range = extent(scene.arrays.targets, 0.12);
    super(scene, t, { x: range, y: range, titles: [t("actual"), t("predicted")] }, onRow);
    Object.assign(this, { range, pointsMove: true });
  }

  place(n, frame) {
    return { x: this.arrays.targets[n], y: frame.predicted[n] };
  }

  paint(_frame, palette) {
    this.stroke(
      this.range.map((value) => [value, value]),
      palette.faint,
      1.5,
    );
  }
}

const KINDS = { surface: Surface, curve: Curve, scatter: Scatter, confusion: Confusion, images: Digits };

/**
 * @param {Record<string, any>} scene
 * @param {(key: string, params?: object) => string} t
 * @param {{onRow: (row: number) => void, onChange: () => void}} listeners
 * @returns {{picture: {resize: Function, draw: Function}, element: HTMLElement}}
 */
export function resultCard(scene, t, listeners) {
  const { kind, trainingRows, heldRows } = scene.result;
  const picture = new KINDS[kind](scene, t, listeners);
  const [shown, size] = [scene.arrays.rows.length, trainingRows + heldRows];
  const sampled =
    shown < size && picture instanceof PlaneResult && t("sampled", { shown: whole(shown), size: whole(size) });
  const heading = html(
    "div.heading",
    {},
    html("b", {}, picture.title ?? t(kind)),
    html("span.keys", {}, picture.key, sampled),
  );
  return { picture, element: html("section.card.result", {}, heading, picture.element) };
}
