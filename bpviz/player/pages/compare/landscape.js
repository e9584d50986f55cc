/** A slice of the cost surface with the runs' paths on it, as a map or in 3D. */

import { lastOf } from "../../core/arrays.js";
import { html, plainText, segmentedButtons, setText } from "../../core/dom.js";

/**
 * @import { ChartSet } from "../../charts/chart-set.js"
 * @import { Player } from "../../core/player.js"
 * @import { Source } from "../../core/source.js"
 * @import { CompareScene } from "../../protocol.d.ts"
 */

export class Landscape {
  /** Whether all runs have ended. The paths need whole runs. */
  ready = false;
  epoch = 0;

  /**
   * @param {CompareScene} scene
   * @param {Player} player
   * @param {Source} source The first run's source.
   * @param {ChartSet} charts
   */
  constructor(scene, player, source, charts) {
    const { t } = player;
    const chosen = scene.moment.slice.split(".");
    this.scene = scene;
    this.player = player;
    this.source = source;
    this.surface = scene.moment.surface;
    const weights = () => scene.graph.edges.map((edge, n) => html("option", { value: n }, plainText(edge.symbol)));
    const onchange = () => {
      charts.zooms.delete(this.chart.name);
      this.plot();
      player.report();
    };
    this.axes = [
      html(
        "select",
        { "aria-label": t("compare.first_axis"), onchange },
        html("option", { value: "" }, t("compare.directions")),
        weights(),
      ),
      html("select", { "aria-label": t("compare.second_axis"), onchange, hidden: true }, weights()),
    ];
    const known = chosen.every((n) => Object.hasOwn(scene.graph.edges, n));
    [this.axes[0].value, this.axes[1].value] = known ? chosen : ["", String(scene.graph.edges.length - 1)];
    this.axes[0].disabled = scene.graph.edges.length < 2;
    const views = /** @type {const} */ ([
      { value: "off", label: t("compare.map") },
      { value: "on", label: t("compare.surface") },
    ]);
    const view = segmentedButtons(views, this.surface, (surface) => {
      this.surface = surface;
      onchange();
    });
    this.note = html("div.hint", {}, t("compare.waiting"));
    this.chart = charts.chart("landscape", { onFigure: () => this.#showFigure() });
    const title = html("b", { title: t("compare.slice_help") }, t("compare.slice"));
    const heading = html("div.heading", {}, title, html("span.group", {}, html("span.group", {}, this.axes), view));
    this.element = html("section.card.slice", {}, heading, this.chart.element, this.note);
  }

  /** The two edges as the URL holds them, or "" for the principal components. */
  get choice() {
    return this.axes[0].value && this.axes.map((axis) => axis.value).join(".");
  }

  plot() {
    const { scene, axes, source, surface } = this;
    if (axes[1].value === axes[0].value) axes[1].value = String((Number(axes[0].value) + 1) % scene.graph.edges.length);
    axes[1].hidden = !axes[0].value;
    if (!this.ready) return;
    const [runs, names] = [scene.runs.map((run) => run.token).join(), scene.runs.map((_, n) => n + 1).join("\n")];
    this.chart.show({ source, query: { runs, names, edges: this.choice, surface } });
    this.#showFigure();
  }

  /**
   * Puts each run's dot on the last point of its path that it has passed.
   * @param {number} epoch
   */
  draw(epoch) {
    this.epoch = epoch;
    const dots = (this.chart.figure?.data ?? []).flatMap(({ x, y, z, customdata, meta }, trace) => {
      if (meta?.run === undefined) return [];
      const epochs = /** @type {number[][]} */ (customdata).map(([one]) => one);
      if (epoch > lastOf(epochs) && meta.exploded) return []; // it is far off the slice by now
      const at = epochs.findLastIndex((one) => one <= epoch);
      const colour = this.player.palette.runColour(meta.run);
      return { x: x[at], y: y[at], z: z?.[at], colour, label: meta.run + 1, trace };
    });
    this.chart.mark(dots);
  }

  #showFigure() {
    setText(this.note, this.chart.figure?.layout.meta?.note ?? "");
    this.draw(this.epoch);
  }
}
