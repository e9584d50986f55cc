/** A report on a student's numbers, beside the graph with the wrong parts marked. */

import { html, markupNodes } from "../../core/dom.js";
import { formatPrecise } from "../../core/format.js";
import { largestOf, linearScale } from "../../core/scales.js";
import { Graph } from "../../graph/graph.js";
import { legendEntry } from "../../graph/legend.js";

/**
 * @import { Player } from "../../core/player.js"
 * @import { Block, Part, ReportScene } from "../../protocol.d.ts"
 */

/**
 * @param {Block} block A quote is the user's own text.
 * @returns {HTMLElement}
 */
export function blockNode({ kind, rows: [first, ...rest] }) {
  if (kind === "quote") return html("pre", {}, first[0]);
  if (kind !== "table") return html(`p.report-${kind}`, {}, markupNodes(first[0]));
  /** @param {"th" | "td"} tag @param {string[]} cells */
  const row = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, markupNodes(cell))),
    );
  return html("table", {}, row("th", first), ...rest.map((cells) => row("td", cells)));
}

export class ReportView {
  /** @param {ReportScene} scene @param {Player} player */
  constructor(scene, player) {
    const { t } = player;
    this.scene = scene;
    this.player = player;
    this.moment = {};
    this.graph = new Graph(scene.graph, t, { onSelect: () => {}, onHover: () => player.redraw() });
    this.legend = html("div.legend");
    this.element = html(
      "div.report",
      { "data-ok": String(scene.ok) },
      html(
        "section.card.network",
        {},
        this.graph.element,
        html("div.hint", {}, t(`report.${scene.caption}`)),
        this.legend,
      ),
      html("section.card.report-words", { tabindex: 0 }, html("div", { role: "status" }, scene.blocks.map(blockNode))),
    );
  }

  start() {}

  close() {}

  resize() {
    this.graph.resize();
    this.graph.markWrong(this.scene.wrong);
    this.player.redraw();
  }

  draw() {
    const { graph, scene, player } = this;
    const { arrays, wrong } = scene;
    const scale = linearScale(Math.max(largestOf(arrays.weights), largestOf(arrays.biases)) || 1);
    const values = { ...arrays, errors: arrays.outputs.map(() => Number.NaN) };
    const highlight = wrong.edges.length ? { edges: new Set(wrong.edges), flow: 0 } : undefined;
    graph.draw(values, { weights: scale, outputs: linearScale(1), errors: scale }, player.palette, "", highlight);
    graph.showTooltip(this.#tip(graph.hovered));
    const title = player.t("report.legend");
    this.legend.replaceChildren(legendEntry("weights", title, scale, player.palette));
  }

  /** @param {Part} part */
  #tip(part) {
    const { arrays, graph } = this.scene;
    const n = Number(part.slice(1));
    const [symbol, value] =
      part[0] === "e" ? [graph.edges[n].symbol, arrays.weights[n]] : [graph.units[n].biases, arrays.biases[n]];
    if (!part || Number.isNaN(value)) return null;
    return [...markupNodes(`∂J/∂${symbol}`), ` = ${formatPrecise(value, 6)}`];
  }
}
