/** The scores at the present epoch, and a chart of one of them. Each column's heading opens its chart. */

import { html, markupNodes, setChildren, setPressed, setText } from "../../core/dom.js";
import { formatPercent, formatPrecise } from "../../core/format.js";
import { addExplanation, term } from "../../core/terms.js";

/**
 * @import { ChartSet } from "../../charts/chart-set.js"
 * @import { ChartRequest } from "../../charts/chart.js"
 * @import { Translate } from "../../core/format.js"
 * @import { Frame, TrainScene } from "../../protocol.d.ts"
 */

/** Each row of the table: its key in the catalogue, and the prefix of its scores' names. */
const ROWS = [
  ["training_rows", ""],
  ["held_rows", "held_"],
  ["best", "best_"],
];

export class Curves {
  /** @type {{cell: HTMLElement, index: number, format: (value: number) => string}[]} */
  cells = [];
  stage = html("div.column");

  /**
   * @param {TrainScene} scene
   * @param {Translate} t
   * @param {ChartSet} charts
   * @param {{onSeek: (epoch: number) => unknown, onChoose: () => void}} listeners
   */
  constructor({ result, moment, scoreNames, charts: allCharts }, t, charts, { onSeek, onChoose }) {
    const offered = allCharts.filter(({ place }) => place === "curves");
    /** The chart that was chosen, which is remembered for later runs even if this one does not have it. */
    this.chosen = moment.chart;
    this.scale = moment.log;
    const onchange = () => {
      this.scale = this.log.checked ? "on" : "off";
      onChoose();
    };
    this.log = html("input", { type: "checkbox", checked: this.scale === "on", onchange });
    this.logLabel = html("label", { title: t("log_help") }, this.log, t("log"));
    this.charts = offered.map(({ name }) => charts.chart(name, { onClick: onSeek, onFigure: () => this.#showScale() }));
    this.tabs = offered.map(({ name, title }) => {
      const onclick = () => {
        this.chosen = name;
        this.#open();
        onChoose();
      };
      const tab = html("button", { onclick }, markupNodes(title));
      return name === "cost" || name === "accuracy" ? addExplanation(tab, t, name) : tab;
    });
    /** @param {string} name */
    const cell = (name) => {
      const [element, index] = [html("td", { "data-score": name.replace("_", "-") }), scoreNames.indexOf(name)];
      /** @param {number} value */
      const format = (value) => (name.endsWith("accuracy") ? formatPercent(value) : formatPrecise(value, 4));
      if (index >= 0) this.cells.push({ cell: element, index, format });
      return element;
    };
    const rows = ROWS.filter(
      ([, prefix]) => scoreNames.includes(`${prefix}cost`) && (result.heldRows || prefix !== "held_"),
    );
    const table = html(
      "table.scores",
      {},
      html("tr", {}, html("td", {}, this.logLabel), ...this.tabs.map((tab) => html("th", {}, tab))),
      rows.map(([key, prefix]) => {
        const title = html("th", { scope: "row" }, prefix === "held_" ? term(t, "held", key) : t(key));
        return html("tr", {}, title, ...offered.map(({ name }) => cell(prefix + name)));
      }),
    );
    this.element = html("section.card.curves", {}, table, this.stage);
    this.#open();
  }

  /** The chart that is open. */
  get chart() {
    return this.charts.find(({ name }) => name === this.chosen) ?? this.charts[0];
  }

  /** @param {ChartRequest} request */
  plot(request) {
    const { chart, scale } = this;
    chart.show({ ...request, log: chart.name === "cost" && scale ? scale === "on" : undefined });
    this.#showScale();
  }

  /** @param {Frame} frame */
  draw({ epoch, scores }) {
    for (const { cell, index, format } of this.cells) setText(cell, format(scores[index]));
    this.chart.cursor(epoch);
  }

  #open() {
    setPressed(this.tabs, (n) => this.charts[n] === this.chart);
    this.logLabel.hidden = this.chart.name !== "cost";
    setChildren(this.stage, [this.chart.element]);
  }

  /** Until the viewer chooses, the figure says which scale suits the run. */
  #showScale() {
    this.log.checked = this.scale ? this.scale === "on" : this.charts[0].figure?.layout.yaxis?.type === "log";
  }
}
