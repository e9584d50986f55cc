/**
 * Shows the selected unit or edge: its present values, and its history or a curve of the cost against it. With no
 * selection, it shows a hint.
 */

import { html, markupNodes, segmentedButtons, setText } from "../../core/dom.js";
import { formatPrecise } from "../../core/format.js";
import { describePart } from "../../graph/parts.js";

/**
 * @import { ChartSet } from "../../charts/chart-set.js"
 * @import { ChartRequest } from "../../charts/chart.js"
 * @import { Translate } from "../../core/format.js"
 * @import { Description } from "../../graph/parts.js"
 * @import { Frame, Markup, Part, Row, Shape } from "../../protocol.d.ts"
 * @import { DragPanel } from "./drag-panel.js"
 */

export class Inspector {
  /** @type {{symbol: Markup, read: (frame: Frame) => number, cell: HTMLElement}[]} */
  rows = [];
  /** @type {Part} */
  part = "";
  /** Whether the cost's curve is wanted rather than the history. */
  showsCurve = false;
  /** The tab that a link has open, for the first part that is shown. */
  initialTab = "";
  tabs = html("span.tabs");

  /**
   * @param {Shape} shape
   * @param {Translate} t
   * @param {ChartSet} charts
   * @param {{onSeek: (epoch: number) => unknown, onSelect: (part: string) => void, onTab: () => void}} listeners
   * @param {DragPanel} [panel] An exported page has none.
   */
  constructor(shape, t, charts, { onSeek, onSelect, onTab }, panel) {
    this.t = t;
    this.onTab = onTab;
    const parts = [...shape.units.map((_, n) => `u${n}`), ...shape.edges.map((_, n) => `e${n}`)];
    this.choice = html(
      "select",
      { "aria-label": t("selected"), onchange: () => onSelect(this.choice.value) },
      html("option", { value: "" }, t("select_none")),
      parts.map((part) => html("option", { value: part }, describePart(shape, part, false, t).title)),
    );
    this.values = html("div.values");
    this.chart = charts.chart("history", { onClick: onSeek });
    this.hint = html("span.hint");
    const close = html(
      "button.link.close",
      { "aria-label": t("deselect"), title: t("deselect"), onclick: () => onSelect("") },
      "✕",
    );
    this.element = html(
      "section.card.inspector",
      {},
      html("div.readings", {}, html("div.heading", {}, this.choice, this.hint), this.values, panel?.element),
      html("div.views", {}, this.chart.element, panel?.stage, html("span.group", {}, this.tabs, close)),
    );
  }

  /** The moment's `inspect`, which is empty for a part's usual tab. */
  get tab() {
    if (!this.part || this.showsCurve === (this.part[0] === "e")) return this.initialTab;
    return this.showsCurve ? "cost" : "history";
  }

  /** @param {boolean} showsCurve */
  showTab(showsCurve) {
    const options = [
      { value: true, label: this.t("cost") },
      { value: false, label: this.t("tab_history") },
    ];
    this.showsCurve = showsCurve;
    this.tabs.replaceChildren(
      segmentedButtons(options, showsCurve, (value) => {
        this.showsCurve = value;
        this.onTab();
      }),
    );
  }

  /** @param {boolean} movable Whether there is a curve to show. */
  setCurveAvailable(movable) {
    this.tabs.hidden = !movable;
    this.element.classList.toggle("bp-curved", movable && this.showsCurve);
  }

  /**
   * Shows a part, with its description from `describePart`.
   * @param {Part} part
   * @param {Description} description
   */
  select(part, { rows }) {
    if (part !== this.part) this.showTab(this.initialTab ? this.initialTab === "cost" : part[0] === "e");
    this.initialTab = "";
    this.part = part;
    this.choice.value = part;
    this.rows = rows.map((row) => ({ ...row, cell: html("output", { "aria-live": "off" }) }));
    this.values.replaceChildren(
      ...this.rows.map(({ symbol, cell }) => html("div", {}, markupNodes(symbol), " = ", cell)),
    );
  }

  /**
   * @param {ChartRequest} request
   * @param {Row} row The row whose values a unit shows, or "all" for the means.
   */
  plot(request, row) {
    const { part } = this;
    this.chart.show(part ? { ...request, query: part[0] === "e" ? { part } : { part, row } } : undefined);
  }

  /** @param {Frame} frame */
  draw(frame) {
    for (const { cell, read } of this.rows) setText(cell, formatPrecise(read(frame)) || "–");
    this.chart.cursor(frame.epoch);
  }
}
