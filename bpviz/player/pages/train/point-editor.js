/** Adds and erases points on the plane. */

import { switcher } from "../../core/dom.js";
import { CLASS_SHAPES } from "../../charts/plane.js";

const ERASER = -1;
const PATIENCE_MS = 3000; // refused points bring no new scene

/** Clicks can come faster than the runs that they start, so those made meanwhile wait for the next scene. */
export class PointEditor {
  /** @param {PointEditor} [previous] */
  constructor({ arrays }, t, onPoints, previous) {
    const shown = Array.from(arrays.targets, (target, n) => [arrays.points[2 * n], arrays.points[2 * n + 1], target]);
    Object.assign(this, {
      onPoints,
      tool: previous?.tool ?? 0,
      pointer: previous?.pointer,
      unsent: previous?.unsent,
      points: previous?.unsent ? previous.points : shown,
    });
    if (previous?.unsent) setTimeout(() => this.unsent && this.#send());
    const tools = [..."ABC"].map((name, value) => ({
      value,
      label: `${CLASS_SHAPES[value]} ${name}`,
      help: t("place.help"),
    }));
    this.element = switcher(
      [...tools, { value: ERASER, label: t("place.erase") }],
      this.tool,
      (tool) => (this.tool = tool),
    );
  }

  click(x, y) {
    const distance = (point) => Math.hypot(point[0] - x, point[1] - y);
    const [nearest] = this.points.toSorted((one, other) => distance(one) - distance(other));
    if (this.tool !== ERASER) this.points = [...this.points, [Number(x.toFixed(2)), Number(y.toFixed(2)), this.tool]];
    else if (distance(nearest) < 0.25 && this.points.length > 1)
      this.points = this.points.filter((point) => point !== nearest);
    else return;
    this.unsent = true;
    if (!(performance.now() - this.sentAt < PATIENCE_MS)) this.#send();
  }

  #send() {
    Object.assign(this, { unsent: false, sentAt: performance.now() });
    this.onPoints(this.points.join(";"));
  }
}
