/** A unit's activation function, with the unit's point on it and the tangent there. */

import { WeightCurve } from "../../charts/weight-curve.js";
import { html } from "../../core/dom.js";
import { formatPrecise } from "../../core/format.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Calculation, Phase, Shape, StepArrays } from "../../protocol.d.ts"
 */

/** @type {Phase[]} */
const PHASES = ["forward", "output_error", "hidden_errors"];

export class ActivationCurve {
  element = html("div.activation");
  /** @type {WeightCurve | undefined} */
  curve;
  /** The size for which the curve was plotted. */
  size = "";
  /** @type {Calculation | undefined} */
  shown;

  /** @param {Shape} shape @param {boolean} hasSteps @param {Translate} t */
  constructor(shape, hasSteps, t) {
    this.shape = shape;
    this.hasSteps = hasSteps;
    this.t = t;
  }

  /** @param {Calculation | undefined} calculation Undefined shows nothing. @param {StepArrays} arrays */
  draw(calculation, arrays) {
    if (calculation === this.shown) return this.resize();
    this.shown = calculation;
    this.curve = undefined;
    this.size = "";
    this.element.replaceChildren();
    if (!calculation || !PHASES.includes(calculation.phase)) return;
    const { shape, t } = this;
    const { layer, netInputs, outputs } = shape.units[calculation.unit];
    const points = arrays.activationCurves.length / (2 * (shape.layers.length - 1));
    const [values, costs] = [2, 1].map((back) =>
      arrays.activationCurves.subarray((2 * layer - back) * points).subarray(0, points),
    );
    if (Number.isNaN(costs[0])) return;
    const slope = this.hasSteps ? undefined : arrays.derivatives[calculation.unit];
    const output = arrays.kept && layer < shape.layers.length - 1 ? `g(${netInputs})` : outputs;
    const yTitle = slope === undefined ? output : t("step.tangent", { output, slope: formatPrecise(slope, 4) });
    this.curve = new WeightCurve({ label: t("step.activation"), xTitle: netInputs, yTitle });
    this.curve.margin = { left: 40, right: 44, top: 26, bottom: 20 }; // the x axis's title is beside it, to save height
    this.element.append(this.curve.element);
    this.curve.plot({ values, costs });
    this.curve.draw({ value: arrays.netInputs[calculation.unit], cost: arrays.activations[calculation.unit], slope });
  }

  resize() {
    const size = `${this.element.clientWidth} ${this.element.clientHeight}`;
    if (size !== this.size) this.curve?.plot();
    this.size = size;
  }
}
