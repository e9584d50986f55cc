/** Lets the viewer add and erase data points by clicking on the decision surface. */

import { CLASS_SHAPES } from "../../charts/plane.js";
import { html, segmentedButtons, setText } from "../../core/dom.js";
import { keep, kept } from "../../core/kept.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { KeyboardCrosshair } from "../../core/keyboard-crosshair.js"
 * @import { RunScene } from "../../protocol.d.ts"
 */

const ERASER = -1;
const RESEND_MS = 3000; // a request that is lost or refused brings no new scene
const MAX_TRIES = 3;

/** Clicks can come faster than the runs that they start, so the points are kept here until a scene has them all. */
export class PointEditor {
  /** @type {number[][]} Each is x, y and a class. */
  points;
  /** @type {boolean} Whether `points` differs from the scene's points. */
  pending;
  /** @type {KeyboardCrosshair | undefined} */
  pointer;
  /** @type {HTMLElement} */
  refusal;
  timer = 0;
  tries = 0;

  /**
   * @param {RunScene} scene
   * @param {Translate} t
   * @param {(points: string) => void} onPoints
   * @param {PointEditor} [previous]
   */
  constructor({ arrays, mostPoints }, t, onPoints, previous) {
    const shown = Array.from(arrays.targets, (target, n) => [arrays.points[2 * n], arrays.points[2 * n + 1], target]);
    this.onPoints = onPoints;
    this.maxPoints = mostPoints;
    this.t = t;
    this.refusal = html("div.refusal.alarm", { role: "alert" });
    this.pointer = previous?.pointer;
    this.points = previous?.pending ? previous.points : shown;
    this.pending = String(this.points) !== String(shown);
    if (previous && this.points.length >= mostPoints) setText(this.refusal, previous.refusal.textContent ?? "");
    if (this.pending) this.timer = setTimeout(() => this.#send());
    const tools = [..."ABC"].map((name, value) => ({
      value,
      label: `${CLASS_SHAPES[value]} ${name}`,
      help: t("place.help"),
    }));
    this.element = segmentedButtons([...tools, { value: ERASER, label: t("place.erase") }], kept.tool ?? 0, (tool) =>
      keep({ tool }),
    );
  }

  /** @param {number} x @param {number} y */
  click(x, y) {
    /** @param {number[]} point */
    const distance = (point) => Math.hypot(point[0] - x, point[1] - y);
    const [nearest] = this.points.toSorted((one, other) => distance(one) - distance(other));
    const { tool = 0 } = kept;
    const full = tool !== ERASER && this.points.length >= this.maxPoints;
    setText(this.refusal, full ? this.t("most_points", { most: this.maxPoints }) : "");
    if (full) return;
    if (tool !== ERASER) this.points = [...this.points, [Number(x.toFixed(2)), Number(y.toFixed(2)), tool]];
    else if (distance(nearest) < 0.25 && this.points.length > 1)
      this.points = this.points.filter((point) => point !== nearest);
    else return;
    this.pending = true;
    this.tries = 0;
    if (!this.timer) this.#send();
  }

  close() {
    clearTimeout(this.timer);
  }

  #send() {
    this.timer = ++this.tries < MAX_TRIES ? setTimeout(() => this.#send(), RESEND_MS) : 0;
    this.onPoints(this.points.join(";"));
  }
}
