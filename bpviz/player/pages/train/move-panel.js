/** The controls for moving the selected weight or bias, with the cost as a curve of it. */

import { WeightCurve } from "../../charts/weight-curve.js";
import { html, plain, setText, symbols } from "../../core/dom.js";
import { precise } from "../../core/format.js";
import { valueIn } from "./moves.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Part, Shape } from "../../protocol.d.ts"
 * @import { Moves } from "./moves.js"
 */

const MEANINGS = ["falls", "flat", "rises"];

export class MovePanel {
  /** @type {WeightCurve | undefined} */
  curve;
  /** @type {Part} */
  part = "";
  symbol = "";
  stage = html("div.move-stage");
  words = "";
  number = html("output", { "aria-live": "off" });
  meaning = html("div");

  /**
   * @param {Shape} shape
   * @param {Moves} moves
   * @param {Translate} t
   * @param {{onMove: (value: number) => void, onTrain: () => void}} listeners
   */
  constructor(shape, moves, t, { onMove, onTrain }) {
    this.shape = shape;
    this.moves = moves;
    this.t = t;
    this.onMove = onMove;
    this.slider = html("input", {
      type: "range",
      step: "any",
      oninput: () => onMove(this.slider.valueAsNumber),
      onkeydown: (event) => event.key === "Escape" && this.moves.putBack(),
    });
    /** @param {MouseEvent} event */
    const putBack = (event) => {
      if (!event.detail) this.slider.focus(); // by keyboard, and this button is about to be disabled
      this.moves.putBack();
    };
    this.buttons = [
      html("button", { onclick: putBack }, t("move.put_back")),
      html("button.offer", { onclick: onTrain }, t("move.train_on")),
    ];
    this.reading = html("div", {}, html("i.line"), t("move.slope"), " ", this.number);
    const slope = html("div.slope", {}, this.reading, this.meaning);
    this.element = html("div.move", {}, this.slider, slope, html("div.group", {}, this.buttons));
  }

  /** @param {Moves} moves Of another run of the same network. */
  follow(moves) {
    this.moves = moves;
    this.part = "";
  }

  draw() {
    const { moves, slider } = this;
    const { part, place, reach, origin, response, curve } = moves;
    this.element.hidden = !moves.recorded || !part;
    if (!moves.recorded || !part) return;
    if (part !== this.part) this.#turnTo(part);
    const known = place !== undefined && response?.place === place ? response : undefined;
    slider.hidden = place === undefined;
    Object.assign(slider, { min: -reach, max: reach, value: moves.value });
    for (const button of this.buttons)
      Object.assign(button, { disabled: !moves.values.size, hidden: slider.hidden && !moves.values.size });
    if (known && !moves.offline) this.#showSlope(known.slope, MEANINGS[Math.sign(known.slope) + 1] ?? "none");
    else this.#showSlope(Number.NaN, moves.offline ? "offline" : slider.hidden && part[0] === "e" ? "fixed" : "");
    if (curve && curve.place === place && curve !== this.curve?.curve) this.curve?.plot(curve);
    if (known)
      this.curve?.draw({ value: valueIn(known.frame, part), cost: known.frame.scores[0], slope: known.slope, origin });
  }

  /** @param {Part} part */
  #turnTo(part) {
    const { t, shape } = this;
    const n = Number(part.slice(1));
    const symbol = part[0] === "e" ? shape.edges[n].symbol : shape.units[n].biases;
    Object.assign(this, { part, symbol });
    this.slider.ariaLabel = plain(t("move.slider", { symbol }));
    this.curve = new WeightCurve(
      { label: plain(t("move.curve", { symbol })), across: symbol, up: t("cost") },
      this.onMove,
    );
    this.stage.replaceChildren(this.curve.element);
  }

  /** @param {number} slope NaN if there is none to show. @param {string} key Of the words on it, or "". */
  #showSlope(slope, key) {
    this.reading.hidden = Number.isNaN(slope);
    setText(this.number, precise(slope, 3));
    const words = key && this.t(`move.${key}`, { symbol: this.symbol });
    if (words !== this.words) this.meaning.replaceChildren(...symbols(words));
    this.words = words;
  }
}
