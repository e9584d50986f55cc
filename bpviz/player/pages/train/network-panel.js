/**
 * Train's large panel: the network with its toolbar and legend, and the inspector under it.
 *
 * `TrainView` does not reach into it, so another kind of picture can take its place by offering the same methods.
 */

import { html, setChildren } from "../../core/dom.js";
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

export class NetworkPanel {
  card = html("section.card.network");
  /** @type {ReturnType<typeof scalesFor> | undefined} The colour scales, which `refresh` computes. */
  scales;

  /**
   * @param {TrainingRun} run
   * @param {Player} player
   * @param {ChartSet} charts
   * @param {NetworkListeners & {onRow: (row: Row) => void, onLayoutChange: () => void}} listeners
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
    this.#arrange();
  }

  get graph() {
    return this.network.graph;
  }

  /** The panel's elements, from top to bottom. */
  get cards() {
    return [this.card, this.network.inspector.element];
  }

  /** The panel's part of the moment. */
  get moment() {
    return { inspect: this.network.inspector.tab, edges: this.edges, numbers: this.graph.hideNumbers ? "off" : "on" };
  }

  /**
   * Changes to another run on the same data.
   * @param {TrainingRun} run
   * @param {boolean} sameNetwork Whether the graph can stay. If not, `cards` changes, and `resize` must follow.
   */
  setRun(run, sameNetwork) {
    this.run = run;
    if (sameNetwork) this.network.setDraggedWeights(run.draggedWeights);
    else this.network = new NetworkPicture(run.scene, this.player, run.draggedWeights, this.charts, this.listeners);
    this.#arrange();
  }

  resize() {
    this.network.resize();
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
   * Follows the playback. It is called before every `draw`, and also when the frame has not changed.
   * @param {Frame} recorded The run's own frame.
   * @param {Selection} selection
   * @param {boolean} playing
   * @returns {Frame} The frame to show, which has any dragged weights.
   */
  update(recorded, selection, playing) {
    this.network.flow.play(playing);
    return this.network.withDraggedWeights(recorded, selection.part, playing);
  }

  /** @param {Frame} frame @param {Selection} selection @param {number[]} markedUnits */
  draw(frame, selection, markedUnits) {
    if (!this.scales) return;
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

  #arrange() {
    setChildren(this.card, [this.toolbar.element, this.graph.element, this.legend.element]);
  }
}
