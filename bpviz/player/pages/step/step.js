/** The Step page: the graph, the working and the tables of one calculation. */

import { surfaceCard } from "../../charts/result-card.js";
import { compact } from "../../core/arrays.js";
import { html, markupNodes } from "../../core/dom.js";
import { formatPrecise } from "../../core/format.js";
import { PixelImage } from "../../core/pixels.js";
import { largestOf, linearScale, logScale, outputScale } from "../../core/scales.js";
import { term } from "../../core/terms.js";
import { Graph } from "../../graph/graph.js";
import { legendEntry, weightsTitle } from "../../graph/legend.js";
import { describePart, tooltipNodes } from "../../graph/parts.js";
import { stepMenu } from "../../save/save-menu.js";
import { ActivationCurve } from "./activation-curve.js";
import { computationalGraphNodes } from "./computational-graph.js";
import { codeNodes, equationNode, workingNodes } from "./equations.js";
import { STAGES, highlightCalculation, highlightEdge, keysOf, valuesSoFar } from "./graph-state.js";
import { StepBar } from "./step-bar.js";
import { Stepper } from "./stepper.js";
import { Tables } from "./tables.js";

/**
 * @import { Player } from "../../core/player.js"
 * @import { Source } from "../../core/source.js"
 * @import { PartValues } from "../../graph/parts.js"
 * @import { Calculation, ChainRule, Part, Phase, Stage, StepArrays, StepScene } from "../../protocol.d.ts"
 */

/**
 * Replaces the numbers with question marks, for an exercise.
 * @template {Calculation | ChainRule} W
 * @param {W} working
 * @returns {W}
 */
function withoutResults(working) {
  /** @param {ChainRule["equations"]} [equations] */
  const blank = (equations) =>
    equations?.map((one) => ({ left: one.left, symbols: one.symbols, numbers: "?", result: "?" }));
  return { ...working, equations: blank(working.equations), further: blank(working.further) };
}

export class StepView {
  /** @type {ChainRule | null} The selected edge's chain rule, once it has arrived. */
  chain = null;
  /** @type {Calculation | ChainRule | undefined} What the panel shows. */
  working;
  hasDrawn = false;

  /** @param {StepScene} scene @param {Player} player @param {Source} source */
  constructor(scene, player, source) {
    const { t } = player;
    const { select } = scene.moment;
    this.scene = scene;
    this.player = player;
    this.source = source;
    this.t = t;
    this.edge = select[0] === "e" && scene.graph.edges[Number(select.slice(1))] ? Number(select.slice(1)) : null;
    this.stepper = new Stepper(scene, source, () => this.#onMove());
    this.playback = new StepBar(this.stepper, t);
    this.playback.element.firstElementChild?.append(stepMenu(this));
    this.graph = new Graph(scene.graph, t, { onSelect: (part) => this.#select(part), onHover: () => player.redraw() });
    this.legend = html("div.legend");
    this.panel = html("div.panel", {
      tabindex: 0,
      role: "group",
      "aria-label": t("step.working"),
      "aria-live": "polite",
    });
    this.code = html("div.code");
    this.activation = new ActivationCurve(scene.graph, scene.hasSteps, t);
    this.tables = new Tables(scene, this.stepper, t);
    this.edgeChoice = html(
      "select",
      { "aria-label": t("step.edge_choice"), onchange: () => this.#select(this.edgeChoice.value) },
      html("option", { value: "" }, "–"),
      scene.graph.edges.map((_, n) =>
        html("option", { value: `e${n}` }, describePart(scene.graph, `e${n}`, false, t).title),
      ),
    );
    this.plane = scene.result && surfaceCard(scene, t);
    this.digit = scene.imageSide ? new PixelImage(scene.imageSide, t("step.digit"), scene.drawnPixels) : null;
    const digit =
      this.digit && html("section.card.digit", {}, this.digit.canvas, html("div.hint", {}, t("step.digit")));
    const tallest = Math.max(...scene.graph.layers.map((layer) => layer.shown));
    this.element = html(
      this.plane ? "div.step.with-plane" : "div.step",
      { style: `--bp-tallest: ${tallest}` },
      this.playback.element,
      html(
        "div.scenery",
        {},
        digit,
        html("section.card.network", {}, this.graph.element, this.legend),
        this.plane?.element,
      ),
      html(
        "section.card.working",
        {},
        this.panel,
        this.activation.element,
        html("label.group.hint", {}, t(scene.hasSteps ? "step.edge_help_steps" : "step.edge_help"), this.edgeChoice),
      ),
      this.tables.element,
    );
  }

  start() {
    this.#fetchChain();
  }

  get moment() {
    const { step, calculation, style } = this.stepper;
    const place = step && { epoch: step.epoch, at: `${step.update}.${step.member}.${calculation}` };
    return { ...place, ...style, select: this.edge === null ? "" : `e${this.edge}` };
  }

  resize() {
    this.graph.resize();
    this.plane?.picture.resize();
    this.activation.resize();
    if (this.working?.graph) this.working = undefined; // so that it is drawn for the new width
    this.player.redraw();
  }

  draw() {
    const { scene, player, stepper, t } = this;
    this.playback.draw(scene.stops);
    this.element.classList.toggle("bp-empty", !stepper.step);
    const { packet } = stepper;
    if (!packet) return;
    const { step, arrays } = packet;
    const { edge } = this;
    const calculation = step.calculations[stepper.calculation];
    const chosen = edge !== null;
    // A chain rule uses all of the row's outputs and errors, and the weights from before the update.
    const known = chosen ? step.calculations.findLastIndex((one) => one.phase.includes("error")) : stepper.calculation;
    const shown = stepper.style.results === "blank" ? 0 : known;
    const { phase } = step.calculations[shown];
    const values = valuesSoFar(scene.graph, packet, shown);
    const scales = this.#scales(arrays, phase);
    const highlight = chosen ? highlightEdge(scene.graph, edge) : highlightCalculation(scene.graph, calculation);
    const selected = chosen ? `e${edge}` : calculation.phase === "inputs" ? "" : `u${calculation.unit}`;
    this.graph.draw(values, scales, player.palette, selected, selected ? highlight : undefined);
    this.graph.showTooltip(this.graph.hovered ? this.#tip(this.graph.hovered, values, arrays, phase) : null);
    this.legend.replaceChildren(
      legendEntry(
        "weights",
        STAGES[phase] ? t(`step.legend_${phase}`) : weightsTitle(t),
        scales.weights,
        player.palette,
      ),
      legendEntry("outputs", [term(t, "output", "legend_outputs")], scales.outputs, player.palette),
      legendEntry("errors", [term(t, "error", "legend_errors")], scales.errors, player.palette),
      ...(arrays.kept ? [html("span", {}, html("i.key.key-dropped"), t("step.dropped"))] : []),
    );
    for (const [n, { element }] of this.graph.units.entries())
      element.classList.toggle("bp-dropped", arrays.kept?.[n] === 0);
    this.#drawPanel(chosen && this.chain ? this.chain : calculation, values);
    this.activation.draw(chosen || stepper.style.results === "blank" ? undefined : calculation, arrays);
    const stage = phase === "update" ? "after" : "before";
    const surface = { winner: arrays[`${stage}.winner`], margin: arrays[`${stage}.margin`] };
    this.plane?.picture.draw(surface, step.row, player.palette);
    this.digit?.draw(arrays.image, player.palette);
    const reached = chosen ? undefined : step.calculations.slice(0, stepper.calculation + 1);
    this.tables.draw(keysOf(scene.graph, calculation), reached);
    this.edgeChoice.value = chosen ? `e${this.edge}` : "";
    Object.assign(player.root.dataset, { epoch: step.epoch, at: this.moment.at, phase: calculation.phase });
  }

  close() {
    this.playback.play(false);
    this.stepper.close();
  }

  /** @param {StepArrays} arrays @param {Phase} phase */
  #scales(arrays, phase) {
    /** @param {...Stage} stages */
    const largest = (...stages) =>
      Math.max(
        ...stages.flatMap((one) =>
          [arrays[`${one}.weights`], arrays[`${one}.biases`]].map((values) => largestOf(values)),
        ),
      );
    return {
      weights: STAGES[phase]
        ? logScale(largest(...STAGES[phase]))
        : linearScale(Math.max(1, largest("before", "after"))),
      outputs: outputScale(largestOf(arrays.outputs, this.scene.graph.layers[0].shown)),
      errors: logScale(largestOf(arrays.errors)),
    };
  }

  /**
   * While a batch is added up, edges and squares hold sums; the tooltip still gives the weights themselves.
   * @param {Part} part
   * @param {PartValues} values
   * @param {StepArrays} arrays
   * @param {Phase} phase
   */
  #tip(part, values, arrays, phase) {
    const frame = {
      ...values,
      ...(STAGES[phase] && { weights: arrays["before.weights"], biases: arrays["before.biases"] }),
    };
    const { title, rows } = describePart(this.scene.graph, part, false, this.t);
    const known = (part[0] === "e" ? rows.slice(0, 1) : rows).filter((row) => !Number.isNaN(row.read(frame)));
    return tooltipNodes({ title, rows: known }, frame);
  }

  /** @param {Calculation | ChainRule} working @param {PartValues} values */
  #drawPanel(working, values) {
    if (working === this.working) return;
    const { t, scene } = this;
    this.working = working;
    this.hasDrawn = true;
    const [{ graph }, blank] = [working, this.stepper.style.results === "blank"];
    if (blank) working = withoutResults(working);
    const title = working.phase
      ? [t(`phase.${working.phase}`), working.title].filter(Boolean).join(" · ")
      : working.title;
    const close = !working.phase && html("button.link", { onclick: () => this.#select("") }, t("step.close"));
    /** @param {string} summary @param {...Node} body */
    const fold = (summary, ...body) => html("details", {}, html("summary", {}, markupNodes(summary)), ...body);
    const inputs = scene.graph.units.flatMap((unit, n) =>
      unit.layer ? [] : [html("span", {}, markupNodes(unit.outputs), ` = ${formatPrecise(values.outputs[n], 4)}`)],
    );
    const nodes = [
      html("div.heading", {}, html("b", {}, markupNodes(title)), close),
      ...(graph ? computationalGraphNodes(graph, this.panel.clientWidth - 16, blank, t) : []),
      ...workingNodes(working, t),
      working.phase === "inputs" && html("div.inputs", {}, inputs),
      working.further &&
        working.further.length > 0 &&
        fold(
          t("step.further"),
          html(
            "div.equations",
            {},
            working.further.map((one) => equationNode(one, t)),
          ),
        ),
      scene.notationNote && fold(t("step.why"), html("p.sentence", {}, scene.notationNote)),
    ];
    this.panel.replaceChildren(...compact(nodes), this.code);
    this.panel.scrollTop = 0;
    const sign =
      scene.notationNote && working.phase !== "forward" && html("span.hint", {}, markupNodes(t("step.code_sign")));
    this.code.replaceChildren(...codeNodes(working), sign || "");
    this.code.hidden = !working.code.length;
  }

  /**
   * An edge opens its chain rule. A unit goes to its calculation: in this phase if it has one, or else in the nearest.
   * @param {Part} part
   */
  #select(part) {
    const { stepper } = this;
    if (!stepper.step) return;
    this.playback.play(false);
    if (part[0] === "u") {
      const { calculations } = stepper.step;
      const own = [...calculations.keys()].filter((n) => `u${calculations[n].unit}` === part);
      /** @param {number} n */
      const distance = (n) =>
        calculations[n].phase === calculations[stepper.calculation].phase ? -1 : Math.abs(n - stepper.calculation);
      stepper.toCalculation(own.sort((one, other) => distance(one) - distance(other))[0] ?? 0);
      return;
    }
    this.edge = part ? Number(part.slice(1)) : null;
    this.#fetchChain();
    this.player.redraw();
    this.player.report();
  }

  async #fetchChain() {
    const { edge, stepper } = this;
    if (edge === null || !stepper.step) return;
    const chain = await this.source.request("chain", { ...stepper.position, edge }).catch(() => null);
    if (edge !== this.edge) return;
    this.chain = chain;
    this.player.redraw();
  }

  #onMove() {
    if (this.hasDrawn) [this.edge, this.chain] = [null, null];
    this.#fetchChain();
    this.player.redraw();
    if (this.stepper.step) this.player.report();
  }
}
