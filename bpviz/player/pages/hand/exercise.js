/** One problem: its graph and givens, its boxes, and the verdict and the hints on them. */

import { compact } from "../../core/arrays.js";
import { html, markupNodes } from "../../core/dom.js";
import { formatPrecise } from "../../core/format.js";
import { largestOf, linearScale } from "../../core/scales.js";
import { latestOnly } from "../../core/source.js";
import { Graph } from "../../graph/graph.js";
import { blockNode } from "../report/report.js";
import { Boxes } from "./boxes.js";

/**
 * @import { Player } from "../../core/player.js"
 * @import { Source } from "../../core/source.js"
 * @import { Equation, HandProblem, HandScene, Marking, Part } from "../../protocol.d.ts"
 */

const HINT_STEPS = 3;

export class Exercise {
  /** @type {Marking | undefined} */
  marking;
  /** @type {Map<number, {equation: Equation, steps: number}>} By box. */
  hints = new Map();

  /** @param {HandScene & {problem: HandProblem}} scene @param {Player} player @param {Source} source */
  constructor(scene, player, source) {
    const { t } = player;
    const { problem } = scene;
    this.scene = scene;
    this.player = player;
    this.source = source;
    this.practice = scene.moment.work === "practice";
    const marking = latestOnly((/** @type {boolean} */ selectWrong) =>
      this.#mark(selectWrong).catch(() => this.#showOffline()),
    );
    this.check = (selectWrong = false) => marking(selectWrong);
    const onHint = () => this.#nextHint().catch(() => this.#showOffline());
    this.boxes = new Boxes(problem, {
      onFocus: (box) => this.#selectBox(box),
      onChange: () => this.check(),
      onHint: this.practice ? onHint : undefined,
    });
    const { all, fields } = this.boxes;
    /** The box that a hint is for. */
    this.current = Math.max(
      0,
      fields.findIndex((field) => !field.value),
    );
    this.graph = new Graph(scene.graph, t, {
      onSelect: (part) => fields[all.findIndex((box) => box.part === part)]?.focus(),
      onHover: () => player.redraw(),
    });
    this.verdict = html("div", { role: "status" });
    this.hint = html("div.hand-hint", { "aria-live": "polite" });
    this.hintButton = html("button", { onclick: onHint, title: t("hand.hint_key"), hidden: !this.practice });
    this.cards = [
      html("section.card.network", {}, this.graph.element, html("div.hint", {}, t("hand.before"))),
      html(
        "section.card.hand-givens",
        { tabindex: 0, "aria-label": t("hand.givens") },
        html("b", {}, t("hand.givens")),
        html("div.givens", {}, ...problem.givens.map((given) => html("span", {}, markupNodes(given)))),
        html("p.hint", {}, markupNodes(problem.conditions)),
      ),
      html("section.card.hand-boxes", {}, this.boxes.groups),
      html(
        "section.card.report-words",
        {},
        html(
          "div.toolbar",
          {},
          html("button.hand-check", { onclick: () => this.check(true) }, t("hand.check")),
          this.hintButton,
          html("button.link", { onclick: () => this.#clear() }, t("hand.clear")),
        ),
        html("div.hand-words", { tabindex: 0 }, this.hint, this.verdict),
      ),
    ];
    this.#selectBox(this.current);
  }

  draw() {
    const { graph, scene, player } = this;
    const { arrays } = scene;
    const scale = linearScale(Math.max(largestOf(arrays.weights), largestOf(arrays.biases)) || 1);
    const values = { ...arrays, errors: arrays.outputs.map(() => Number.NaN) };
    const scales = { weights: scale, outputs: linearScale(1), errors: scale };
    graph.draw(values, scales, player.palette, this.boxes.all[this.current].part);
    graph.markWrong(this.marking?.wrong ?? { edges: [], units: [] });
    graph.showTooltip(this.#tip(graph.hovered));
  }

  /** @param {Part} part */
  #tip(part) {
    const { arrays, graph } = this.scene;
    const n = Number(part.slice(1));
    const [symbol, value] =
      part[0] === "e" ? [graph.edges[n].symbol, arrays.weights[n]] : [graph.units[n].biases, arrays.biases[n]];
    return !part || Number.isNaN(value) ? null : [...markupNodes(symbol), ` = ${formatPrecise(value, 6)}`];
  }

  #showOffline() {
    this.verdict.replaceChildren(html("p.alarm", {}, this.player.t("hand.offline")));
  }

  /** @param {boolean} selectWrong Whether to select the first wrong box, so that the next hint is for it. */
  async #mark(selectWrong) {
    const { values } = this.boxes;
    const query = { ...this.scene.problem.position, values: values.join("\n"), tell: Number(!this.practice) };
    this.marking = await this.source.request("marking", query);
    this.boxes.mark(this.marking, values);
    this.verdict.replaceChildren(...this.marking.blocks.map(blockNode));
    if (selectWrong) this.#selectBox(this.marking.first ?? this.current);
    this.player.redraw();
  }

  async #nextHint() {
    const box = this.current;
    const hint = this.hints.get(box) ?? {
      equation: await this.source.request("hint", { ...this.scene.problem.position, box }),
      steps: 0,
    };
    this.hints.set(box, { ...hint, steps: Math.min(hint.steps + 1, HINT_STEPS) });
    this.#selectBox(this.current);
  }

  /** @param {number} box */
  #selectBox(box) {
    const { equation, steps = 0 } = this.hints.get(box) ?? {};
    const { symbol } = this.boxes.all[box];
    this.current = box;
    for (const [n, label] of this.boxes.labels.entries()) label.classList.toggle("bp-hand-current", n === box);
    const caption = this.player.t(`hand.hint_${Math.min(steps, HINT_STEPS - 1)}`, { symbol });
    this.hintButton.replaceChildren(...markupNodes(caption));
    this.hintButton.ariaDisabled = String(steps === HINT_STEPS);
    const sides = equation ? [equation.symbols, equation.numbers, equation.result].slice(0, steps) : [];
    this.hint.replaceChildren(
      ...compact([equation && html("b", {}, markupNodes(symbol))]),
      ...sides.map((side) => html("span", {}, "= ", markupNodes(side))),
    );
    this.player.redraw();
  }

  #clear() {
    this.boxes.clear();
    this.hints.clear();
    this.#selectBox(0);
    this.check();
  }
}
