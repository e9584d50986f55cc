/** The Check page: backprop against central differences at one epoch. */

import { ChartSet } from "../../charts/chart-set.js";
import { html, markupNodes, segmentedButtons, setText } from "../../core/dom.js";
import { formatPrecise } from "../../core/format.js";
import { largestOf, linearScale, logScale } from "../../core/scales.js";
import { Graph } from "../../graph/graph.js";
import { legendEntry } from "../../graph/legend.js";
import { CheckBar } from "./check-bar.js";
import { CheckCharts } from "./check-charts.js";
import { CheckFeed } from "./check-feed.js";
import { CheckLists } from "./check-lists.js";

/**
 * @import { Player } from "../../core/player.js"
 * @import { Source } from "../../core/source.js"
 * @import { CheckScene, Part } from "../../protocol.d.ts"
 * @import { Check, Entry } from "./check-feed.js"
 */

const QUANTITIES = /** @type {const} */ (["backprop", "numeric", "difference"]);

export class CheckView {
  /** @param {CheckScene} scene @param {Player} player @param {Source} source */
  constructor(scene, player, source) {
    const { t } = player;
    const redraw = () => player.redraw();
    /** @param {number | undefined} place */
    const onSelect = (place) => this.#select(place);
    const [tab, pane] = scene.moment.tabs.split(".");
    const quantity = QUANTITIES.find((one) => one === tab) ?? QUANTITIES[0];
    this.scene = scene;
    this.player = player;
    this.t = t;
    this.quantity = quantity;
    this.place = scene.parts[scene.moment.select];
    this.epoch = Number(scene.moment.epoch);
    this.feed = new CheckFeed(source, redraw);
    this.playback = new CheckBar(scene, t, (epoch) => this.#seek(epoch));
    this.graph = new Graph(scene.graph, t, { onSelect: (part) => onSelect(scene.parts[part]), onHover: redraw });
    this.lists = new CheckLists(scene, t, { pane, onSelect, onPane: () => player.report() });
    this.charts = new ChartSet(player, scene.moment);
    const onStep = () => {
      this.#plot();
      player.report();
    };
    this.plots = new CheckCharts(scene, t, this.charts, { onSelect, onStep, onChange: redraw });
    this.legend = html("div.legend");
    const options = QUANTITIES.map((value) => ({
      value,
      label: [t(`check.${value}`)],
      help: t(`check.${value}_help`),
    }));
    const choice = segmentedButtons(options, this.quantity, (chosen) => {
      this.quantity = chosen;
      redraw();
      player.report();
    });
    this.hint = html("span.hint");
    const heading = html("div.heading", {}, choice, this.hint);
    this.element = html(
      "div.check.unchecked",
      {},
      this.playback.element,
      html("section.card.network", {}, heading, this.graph.element, this.legend),
      this.lists.element,
      this.plots.element,
    );
  }

  start() {
    this.#seek(this.epoch);
  }

  get moment() {
    const tabs = `${this.quantity}.${this.lists.pane}`.replace("backprop.table", "");
    return {
      epoch: this.epoch,
      select: this.#partAt(this.place),
      tabs,
      secant: this.plots.epsilon,
      ...this.charts.moment,
    };
  }

  resize() {
    this.graph.resize();
    this.#plot();
    this.player.redraw();
  }

  draw() {
    const { feed, player } = this;
    const [{ check }, { chosen }] = [feed, this.plots];
    this.playback.draw(this.epoch, feed);
    this.element.classList.toggle("bp-unchecked", check?.epoch !== this.epoch);
    if (!check) return;
    this.#drawGraph(check);
    this.lists.draw(check, chosen);
    Object.assign(player.root.dataset, {
      epoch: check.epoch,
      chosen: chosen && !this.plots.secant.loader.outdated ? chosen.place : "",
    });
  }

  close() {
    this.feed.close();
    this.charts.close();
  }

  /** @param {Check} check */
  #drawGraph({ entries, byPlace }) {
    const { scene, player, graph, quantity, t } = this;
    /** @param {Part} part */
    const entryOf = (part) => byPlace.get(scene.parts[part] ?? -1);
    /** @param {string} kind @param {unknown[]} parts */
    const read = (kind, parts) => parts.map((_, n) => entryOf(kind + n)?.[quantity] ?? Number.NaN);
    const [weights, biases] = [read("e", scene.graph.edges), read("u", scene.graph.units)];
    const none = biases.map(() => Number.NaN);
    // Differences keep the gradient's scale, so that small ones look small.
    const scale = logScale(largestOf(entries.flatMap((entry) => [entry.backprop, entry.numeric])));
    const highlight = { edges: new Set([...weights.keys()].filter((n) => entryOf(`e${n}`))), flow: 0 };
    const scales = { weights: scale, outputs: linearScale(1), errors: scale };
    const selected = this.#partAt(this.place ?? this.plots.chosen?.place);
    graph.draw({ weights, biases, outputs: none, errors: none }, scales, player.palette, selected, highlight);
    /** @param {string} kind @param {unknown[]} parts */
    const wrongAmong = (kind, parts) => [...parts.keys()].filter((n) => entryOf(kind + n)?.wrong);
    const wrong = { edges: wrongAmong("e", weights), units: wrongAmong("u", biases) };
    graph.markWrong(wrong);
    setText(this.hint, t(wrong.edges.length || wrong.units.length ? "check.dotted" : "check.click"));
    graph.showTooltip(graph.hovered in scene.parts ? this.#tip(entryOf(graph.hovered)) : null);
    this.legend.replaceChildren(legendEntry("weights", t(`check.legend_${quantity}`), scale, player.palette));
  }

  /** @param {Entry | undefined} entry */
  #tip(entry) {
    if (!entry) return [this.t("check.unchecked")];
    const rows = QUANTITIES.map((name) =>
      html("div", {}, `${this.t(`check.${name}`)} = ${formatPrecise(entry[name], 8)}`),
    );
    return [html("b", {}, markupNodes(entry.symbol)), ...rows];
  }

  /** @param {number | undefined} place */
  #partAt(place) {
    return Object.keys(this.scene.parts).find((part) => this.scene.parts[part] === place) ?? "";
  }

  /** Until the viewer chooses a parameter, the charts show the one with the largest gradient. */
  #plot() {
    const { check, source } = this.feed;
    if (!check) return;
    const largest = check.entries.reduce((best, one) =>
      Math.abs(one.backprop) > Math.abs(best.backprop) ? one : best,
    );
    this.plots.show(source, check.epoch, this.place ?? largest.place);
  }

  /** @param {number} epoch */
  async #seek(epoch) {
    const { feed, player } = this;
    const { epoch: before } = this;
    this.epoch = Number.isNaN(epoch) ? before : Math.max(0, Math.min(epoch, this.scene.limit));
    if (this.epoch !== before) this.#resetZoom(this.charts.all.values());
    player.redraw();
    player.report();
    if (!(await feed.fetchCheck(this.epoch)) || !feed.check) return;
    this.epoch = feed.check.epoch;
    this.#plot();
    player.redraw();
    player.report();
  }

  /**
   * Resets the zoom of charts that are about to show other numbers.
   * @param {Iterable<{name: string}>} charts
   */
  #resetZoom(charts) {
    for (const { name } of charts) this.charts.zooms.delete(name);
  }

  /** @param {number | undefined} place */
  #select(place) {
    if (place === undefined || !this.feed.check) return;
    if (place !== this.place) this.#resetZoom([this.plots.secant, this.plots.error]);
    this.place = place;
    this.#plot();
    this.player.redraw();
    this.player.report();
  }
}
