/** A tiny network with one thing to drag. Under it are the lesson's lines of working, with the engine's numbers. */

import { WeightCurve } from "../../charts/weight-curve.js";
import { lastOf } from "../../core/arrays.js";
import { html, markupNodes, plainText } from "../../core/dom.js";
import { formatPrecise } from "../../core/format.js";
import { largestOf, linearScale, outputScale } from "../../core/scales.js";
import { latestOnly } from "../../core/source.js";
import { Graph } from "../../graph/graph.js";

/**
 * @import { Player } from "../../core/player.js"
 * @import { Source } from "../../core/source.js"
 * @import { DragListeners } from "../../graph/edge-drag.js"
 * @import { Dragged, WeightScene } from "../../protocol.d.ts"
 */

const [MAX_RATE_FACTOR, WEIGHT_STEP] = [12, 0.1]; // the rate's slider goes up to so many times its start
const DRAG_PIXELS = 400; // pixels that drag the weight through its range

/**
 * Formats a number without an exponent: never as 6e−5, which a beginner would take for the number e.
 * @param {number} value
 * @param {number} digits
 */
const decimal = (value, digits) =>
  Number.isNaN(value)
    ? ""
    : value.toLocaleString("en", { maximumSignificantDigits: digits, useGrouping: false }).replace("-", "−");

/**
 * Fills a line's placeholders with numbers. A negative number gets brackets unless it comes first.
 * @param {string} line
 * @param {Record<string, number>} numbers
 * @param {number[]} [digits] The significant digits of the operands, and of the result at the line's end.
 */
export function filled(line, numbers, [operands, result] = [4, 4]) {
  return line.replace(/(?<![_^])\{([^{}]+)\}/g, (blank, /** @type {string} */ name, /** @type {number} */ at) => {
    if (!(name in numbers)) return blank;
    const first = /(^|=)\s*$/.test(line.slice(0, at)) && line[at + blank.length] !== "²";
    const text = decimal(numbers[name], first && !line.slice(at + blank.length).trim() ? result : operands);
    return numbers[name] < 0 && !first ? `(${text})` : text;
  });
}

export class WeightView {
  moment = { slider: "" };

  /** @param {WeightScene} scene @param {Player} player @param {Source} source */
  constructor(scene, player, source) {
    const { t } = player;
    const { values } = scene.arrays;
    const rate = scene.drag === "rate";
    this.scene = scene;
    this.player = player;
    /** @type {Dragged} */
    this.shown = scene;
    const lines = (scene.lesson?.working ?? [])
      .slice(0, scene.digits.length)
      .map(([, line]) => line)
      .join("\n");
    const fetchNetwork = latestOnly(async (/** @type {number} */ value) => {
      this.shown = await source.request("dragged", { drag: scene.drag, value, lines });
      player.redraw();
    });
    const oninput = () => {
      this.alarm.hidden = true;
      this.moment.slider = this.slider.value;
      player.report();
      fetchNetwork(this.slider.valueAsNumber).catch(() => this.alarm.removeAttribute("hidden"));
    };
    const range = rate
      ? { min: 0, max: formatPrecise(MAX_RATE_FACTOR * scene.start), step: scene.start }
      : { min: values[0], max: lastOf([...values]), step: WEIGHT_STEP };
    /** @type {HTMLInputElement} */
    this.slider = html("input", { type: "range", ...range, value: scene.start, oninput });
    this.value = html("output");
    this.alarm = html("div.alarm", { role: "status", hidden: true }, t("offline"));
    /** @param {number} value */
    const onDrag = (value) => {
      this.slider.valueAsNumber = value;
      oninput();
    };
    if (scene.moment.slider) onDrag(Number(scene.moment.slider));
    /** @type {typeof t} */
    const beginnerText = (key, params) => t(key === "target" ? "lesson.target" : key, params);
    /** @type {DragListeners} */
    const drag = {
      isDraggable: (part) => !rate && part === `e${scene.edge}`,
      onDragStart: () => {
        const from = this.slider.valueAsNumber;
        return (pixels) => onDrag(from + ((Number(range.max) - range.min) * pixels) / DRAG_PIXELS);
      },
    };
    const units = scene.graph.units.map((unit) => ({ ...unit, caption: "" }));
    this.graph = new Graph({ ...scene.graph, units }, beginnerText, { onSelect: () => {}, onHover: () => {}, drag });
    this.graph.format = (value) => decimal(value, 3);
    const yTitle = scene.curve === "cost" ? t("lesson.cost") : units[scene.graph.edges[scene.edge].to].outputs;
    const titles = { label: plainText(t("lesson.curve", { up: yTitle })), xTitle: t("lesson.weight"), yTitle };
    this.curve = new WeightCurve(titles, rate ? undefined : onDrag);
    this.lines = html("div.lines", { "aria-live": "polite" });
    const label = html("b", {}, t(rate ? "lesson.drag_rate" : "lesson.drag_weight"));
    this.slider.setAttribute("aria-label", label.textContent);
    const tallest = Math.max(...scene.graph.layers.map((layer) => layer.shown));
    this.element = html(
      tallest > 1 ? "section.card.weight" : "section.card.weight.single-row",
      { style: `--bp-layers: ${scene.graph.layers.length}; --bp-tallest: ${tallest}` },
      html("div.picture", {}, this.graph.element, this.curve.element),
      html("div.hand", {}, label, this.slider, this.value),
      this.alarm,
      this.lines,
    );
  }

  start() {
    this.player.root.dataset.epoch = "0";
  }

  resize() {
    this.#drawWorking();
    this.graph.resize();
    this.curve.plot({ values: this.scene.arrays.values, costs: this.scene.arrays.heights });
    this.player.redraw();
  }

  draw() {
    const { scene, player } = this;
    const { arrays } = this.shown;
    const hidden = player.root.dataset.hide?.split(" ") ?? [];
    const numbers = this.#drawWorking();
    const showsErrors = !hidden.includes("errors");
    const errors = showsErrors ? arrays.errors : arrays.errors.map(() => Number.NaN);
    const scales = {
      weights: linearScale(Math.max(largestOf(scene.arrays.values), largestOf(scene.arrays.weights))),
      outputs: outputScale(2 * largestOf(scene.arrays.outputs)),
      errors: linearScale(largestOf(scene.arrays.errors) || 1),
    };
    const highlight = { edges: new Set(scene.graph.edges.keys()), flow: showsErrors ? -1 : 0 };
    this.graph.draw({ ...arrays, errors }, scales, player.palette, `e${scene.edge}`, highlight);
    const costs = scene.curve === "cost";
    this.curve.draw({
      value: arrays.weights[scene.edge],
      cost: costs ? numbers.cost : arrays.outputs[scene.graph.edges[scene.edge].to],
      slope: hidden.includes("tangent") ? undefined : costs ? numbers.slope : numbers.rise,
      steps: scene.drag === "rate" ? { values: arrays.steps, costs: arrays.stepCosts } : undefined,
    });
  }

  close() {}

  #drawWorking() {
    const { names, arrays, digits } = this.shown;
    const numbers = Object.fromEntries(names.map((name, n) => [name, arrays.numbers[n]]));
    const answered = Number(this.player.root.dataset.answered);
    const lines = this.scene.lesson?.working ?? [];
    this.lines.replaceChildren(
      ...lines.flatMap(([after, line], n) => {
        if (after > answered) return [];
        const sides = filled(line, numbers, digits[n]).split(/ (?== )/);
        return html(
          "div",
          {},
          sides.flatMap((side) => [html("span", {}, markupNodes(side)), " "]),
        );
      }),
    );
    this.value.value = formatPrecise(this.scene.drag === "rate" ? numbers.rate : arrays.weights[this.scene.edge]);
    return numbers;
  }
}
