/** Placing points on the plane by clicking. */

import { switcher } from "./dom.js";
import { CLASS_SHAPES } from "./plane.js";

const ERASER = -1;

/** It outlives the scenes, since clicks can come faster than the runs that they start. */
export class Placing {
  /** @param {Placing} [previous] */
  constructor({ arrays }, t, onPoints, previous) {
    const shown = Array.from(arrays.targets, (target, n) => [arrays.points[2 * n], arrays.points[2 * n + 1], target]);
    const behind = previous?.pending && previous.text !== shown.join(";");
    Object.assign(this, {
      onPoints,
      tool: previous?.tool ?? 0,
      points: behind ? previous.points : shown,
      pending: behind,
    });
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

  get text() {
    return this.points.join(";");
  }

  click(x, y) {
    const distance = (point) => Math.hypot(point[0] - x, point[1] - y);
    const [nearest] = this.points.toSorted((one, other) => distance(one) - distance(other));
    if (this.tool !== ERASER) this.points = [...this.points, [Number(x.toFixed(2)), Number(y.toFixed(2)), this.tool]];
    else if (distance(nearest) < 0.25 && this.points.length > 1)
      this.points = this.points.filter((point) => point !== nearest);
    else return;
    this.pending = true;
    this.onPoints(this.text);
  }
}
