/** The Check page's three charts: all entries, one entry's secant and tangent, and its error against ε. */

import { html, markupNodes, setText } from "../../core/dom.js";
import { formatPrecise } from "../../core/format.js";

/**
 * @import { ChartSet } from "../../charts/chart-set.js"
 * @import { Chart } from "../../charts/chart.js"
 * @import { Children } from "../../core/elements.d.ts"
 * @import { Translate } from "../../core/format.js"
 * @import { Source } from "../../core/source.js"
 * @import { CheckScene, Markup } from "../../protocol.d.ts"
 */

/** @typedef {{place: number, symbol: Markup}} Chosen */

export class CheckCharts {
  /** @type {Chosen | undefined} The parameter whose figures have arrived. */
  chosen;
  title = html("b");
  size = html("span");

  /**
   * @param {CheckScene} scene
   * @param {Translate} t
   * @param {ChartSet} charts
   * @param {{onSelect: (place: number) => void, onStep: () => void, onChange: () => void}} listeners
   */
  constructor({ steps, moment }, t, charts, { onSelect, onStep, onChange }) {
    this.steps = steps;
    this.t = t;
    const help = t("check.epsilon_help");
    this.slider = html("input", { type: "range", max: steps.length - 1, "aria-label": help, oninput: onStep });
    this.#chooseNearest(Number(moment.secant));
    /** @param {number} epsilon */
    const onClick = (epsilon) => {
      this.#chooseNearest(epsilon);
      onStep();
    };
    this.agreement = charts.chart("agreement", { onPoint: onSelect });
    this.error = charts.chart("difference_error", { onClick });
    this.secant = charts.chart("secant", {
      onFigure: (figure) => {
        const [place, symbol] = [this.secant.loader.loaded?.query.place, figure?.layout.meta?.symbol];
        this.chosen = place !== undefined && symbol ? { place, symbol } : undefined;
        this.title.replaceChildren(...markupNodes(symbol ? t("check.secant", { symbol }) : ""));
        onChange();
      },
    });
    /** @param {Children} heading @param {Chart} chart */
    const card = (heading, chart) => html("section.card", {}, html("div.heading", {}, heading), chart.element);
    /** @param {string} key @param {Chart} chart */
    const cardWithNote = (key, chart) => card([html("b", {}, t(key)), html("span.hint", {}, t(`${key}_note`))], chart);
    this.element = html(
      "div.check-charts",
      {},
      cardWithNote("check.scatter", this.agreement),
      card([this.title, html("label.group", { title: help }, this.size, this.slider)], this.secant),
      cardWithNote("check.error", this.error),
    );
  }

  /** The ε of the secant. */
  get epsilon() {
    return this.steps[this.slider.valueAsNumber];
  }

  /**
   * @param {Source} source
   * @param {number} epoch
   * @param {number} place The parameter's index in the unrolled vector.
   */
  show(source, epoch, place) {
    setText(this.size, this.t("check.epsilon", { value: formatPrecise(this.epsilon) }));
    this.agreement.show({ source, query: { epoch, place } });
    for (const chart of [this.secant, this.error])
      chart.show({ source, query: { epoch, place, secant: this.epsilon } });
  }

  /** @param {number} epsilon */
  #chooseNearest(epsilon) {
    const gaps = this.steps.map((step) => Math.abs(Math.log(step / epsilon)));
    this.slider.value = String(gaps.indexOf(Math.min(...gaps)));
  }
}
