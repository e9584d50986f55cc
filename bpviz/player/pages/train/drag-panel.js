/** The controls for dragging the selected weight or bias, with a curve of the cost against it. */

import { WeightCurve } from "../../charts/weight-curve.js";
import { html, markupNodes, plainText, setText } from "../../core/dom.js";
import { formatPrecise } from "../../core/format.js";
import { valueIn } from "./dragged-weights.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Part, Shape } from "../../protocol.d.ts"
 * @import { DraggedWeights } from "./dragged-weights.js"
 */

const GRADIENT_SIGN_KEYS = ["falls", "flat", "rises"];

export class DragPanel {
  /** @type {WeightCurve | undefined} */
  curve;
  /** @type {Part} */
  part = "";
  symbol = "";
  stage = html("div.move-stage");
  explanation = "";
  number = html("output", { "aria-live": "off" });
  explanationElement = html("div");

  /**
   * @param {Shape} shape
   * @param {DraggedWeights} draggedWeights
   * @param {Translate} t
   * @param {{onMove: (value: number) => void, onTrain: () => void}} listeners
   */
  constructor(shape, draggedWeights, t, { onMove, onTrain }) {
    this.shape = shape;
    this.draggedWeights = draggedWeights;
    this.t = t;
    this.onMove = onMove;
    this.slider = html("input", {
      type: "range",
      step: "any",
      oninput: () => onMove(this.slider.valueAsNumber),
      onkeydown: (event) => event.key === "Escape" && this.draggedWeights.reset(),
    });
    /** @param {MouseEvent} event */
    const reset = (event) => {
      if (!event.detail) this.slider.focus(); // by keyboard, and this button is about to be disabled
      this.draggedWeights.reset();
    };
    this.buttons = [
      html("button", { onclick: reset }, t("move.put_back")),
      html("button.offer", { onclick: onTrain }, t("move.train_on")),
    ];
    this.gradientLine = html("div", {}, html("i.line"), t("move.slope"), " ", this.number);
    const slope = html("div.slope", {}, this.gradientLine, this.explanationElement);
    this.element = html("div.move", {}, this.slider, slope, html("div.group", {}, this.buttons));
  }

  /** @param {DraggedWeights} draggedWeights Those of another run of the same network. */
  setDraggedWeights(draggedWeights) {
    this.draggedWeights = draggedWeights;
    this.part = "";
  }

  draw() {
    const { draggedWeights, slider } = this;
    const { part, place, reach, original, response, curve } = draggedWeights;
    this.element.hidden = !draggedWeights.recorded || !part;
    if (!draggedWeights.recorded || !part) return;
    if (part !== this.part) this.#showPart(part);
    const current = place !== undefined && response?.place === place ? response : undefined;
    slider.hidden = place === undefined;
    Object.assign(slider, { min: -reach, max: reach, value: draggedWeights.value });
    for (const button of this.buttons)
      Object.assign(button, {
        disabled: !draggedWeights.values.size,
        hidden: slider.hidden && !draggedWeights.values.size,
      });
    if (current && !draggedWeights.offline)
      this.#showGradient(current.derivative, GRADIENT_SIGN_KEYS[Math.sign(current.derivative) + 1] ?? "none");
    else
      this.#showGradient(
        Number.NaN,
        draggedWeights.offline ? "offline" : slider.hidden && part[0] === "e" ? "fixed" : "",
      );
    if (curve && curve.place === place && curve !== this.curve?.curve) this.curve?.plot(curve);
    if (current)
      this.curve?.draw({
        value: valueIn(current.frame, part),
        cost: current.frame.scores[0],
        slope: current.derivative,
        original,
      });
  }

  /** @param {Part} part */
  #showPart(part) {
    const { t, shape } = this;
    const n = Number(part.slice(1));
    const symbol = part[0] === "e" ? shape.edges[n].symbol : shape.units[n].biases;
    Object.assign(this, { part, symbol });
    this.slider.ariaLabel = plainText(t("move.slider", { symbol }));
    this.curve = new WeightCurve(
      { label: plainText(t("move.curve", { symbol })), xTitle: symbol, yTitle: t("cost") },
      this.onMove,
    );
    this.stage.replaceChildren(this.curve.element);
  }

  /**
   * @param {number} gradient NaN if there is none to show.
   * @param {string} key The catalogue's key for its explanation, or "".
   */
  #showGradient(gradient, key) {
    this.gradientLine.hidden = Number.isNaN(gradient);
    setText(this.number, formatPrecise(gradient, 3));
    const explanation = key && this.t(`move.${key}`, { symbol: this.symbol });
    if (explanation !== this.explanation) this.explanationElement.replaceChildren(...markupNodes(explanation));
    this.explanation = explanation;
  }
}
