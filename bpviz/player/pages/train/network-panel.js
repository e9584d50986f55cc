/** The Network view of Train's large panel, with its toolbar and its legend, and the inspector. */

import { scalesFor } from "../../core/scales.js";
import { Legend } from "./legend.js";
import { NetworkPicture } from "./network.js";
import { toolbar } from "./toolbar.js";

/**
 * @import { ChartSet } from "../../charts/chart-set.js"
 * @import { ChartRequest } from "../../charts/chart.js"
 * @import { Player } from "../../core/player.js"
 * @import { Frame, Row } from "../../protocol.d.ts"
 * @import { NetworkListeners } from "./network.js"
 * @import { Selection } from "./selection.js"
 * @import { TrainingRun } from "./training-run.js"
 */

/** @typedef {NetworkListeners & {onRow: (row: Row) => void, onLayoutChange: () => void}} PanelListeners */

export class NetworkPanel {
  /** @type {ReturnType<typeof scalesFor> | undefined} The colour scales, which `refresh` computes. */
  scales;

  /**
   * @param {TrainingRun} run
   * @param {Player} player
   * @param {ChartSet} charts
   * @param {PanelListeners} listeners
   */
  constructor(run, player, charts, listeners) {
    const { scene } = run;
    this.run = run;
    this.player = player;
    this.charts = charts;
    this.listeners = listeners;
    /** Whether the edges show the weights or their changes. */
    this.edges = scene.moment.edges;
    this.toolbar = toolbar(scene, player.t, {
      onRow: listeners.onRow,
      onEdges: (edges) => {
        this.edges = edges;
        listeners.onChoose();
      },
      onNumbers: (on) => {
        this.graph.hideNumbers = !on;
        listeners.onLayoutChange();
      },
    });
    this.legend = new Legend(player.t);
    this.network = new NetworkPicture(scene, player, run.draggedWeights, charts, listeners);
  }

  get graph() {
    return this.network.graph;
  }

  get elements() {
    return [this.graph.element, this.legend.element];
  }

  /** The panel's part of the moment. */
  get moment() {
    return { inspect: this.network.inspector.tab, edges: this.edges, numbers: this.graph.hideNumbers ? "off" : "on" };
  }

  /**
   * Changes to another run on the same data.
   * @param {TrainingRun} run
   * @param {boolean} sameNetwork Whether the graph can stay. If not, it and the inspector are replaced.
   */
  setRun(run, sameNetwork) {
    this.run = run;
    if (sameNetwork) this.network.setDraggedWeights(run.draggedWeights);
    else this.network = new NetworkPicture(run.scene, this.player, run.draggedWeights, this.charts, this.listeners);
  }

  /** @param {boolean} open Whether this view is open. The inspector is on screen either way. */
  resize(open) {
    if (open) this.graph.resize();
    this.network.dragPanel?.curve?.plot();
  }

  /**
   * Updates what depends on the loaded frames, the selection and the theme, but not on the epoch.
   * @param {Selection} selection
   */
  refresh(selection) {
    const { scene, feed } = this.run;
    const { showMeans } = selection;
    this.scales = scalesFor([...feed.frames, feed.exactFrame], scene.graph.layers[0].shown);
    this.legend.draw(this.scales, { edges: this.edges, showMeans, flowsBack: scene.flowsBack }, this.player.palette);
    this.toolbar.showRow(this.#row(selection));
    this.network.select(selection);
  }

  /**
   * @param {Frame} recorded The run's own frame.
   * @param {Selection} selection
   * @param {boolean} playing
   * @param {boolean} open
   * @returns {Frame} The frame to show, which has any dragged weights.
   */
  update(recorded, selection, playing, open) {
    this.network.flow.play(playing && open);
    return this.network.withDraggedWeights(recorded, selection.part, playing);
  }

  /** @param {Frame} frame @param {Selection} selection @param {number[]} markedUnits @param {boolean} open */
  draw(frame, selection, markedUnits, open) {
    this.network.inspector.draw(frame);
    if (!this.scales || !open) return;
    this.network.draw(frame, selection, this.edges, this.scales, this.player.palette);
    this.graph.mark(markedUnits);
  }

  /**
   * Shows the panel's charts.
   * @param {ChartRequest} request
   * @param {Selection} selection
   */
  plot(request, selection) {
    this.network.inspector.plot(request, this.#row(selection));
  }

  stopAnimation() {
    this.network.flow.play(false);
  }

  /** @param {Selection} selection */
  #row({ showMeans }) {
    return showMeans ? "all" : this.run.feed.wantedRow;
  }
}
