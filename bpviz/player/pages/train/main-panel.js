/** Train's large panel. A switch chooses its view: the network, the layers or a hidden space. */

import { html, segmentedButtons, setChildren, setPressed } from "../../core/dom.js";
import { LayersView } from "./layers-view.js";
import { NetworkPanel } from "./network-panel.js";
import { SpaceView } from "./space-view.js";
import { ViewFeed } from "./view-feed.js";

/**
 * @import { ChartSet } from "../../charts/chart-set.js"
 * @import { ChartRequest } from "../../charts/chart.js"
 * @import { Player } from "../../core/player.js"
 * @import { Frame, Moment } from "../../protocol.d.ts"
 * @import { PanelListeners } from "./network-panel.js"
 * @import { Selection } from "./selection.js"
 * @import { TrainingRun } from "./training-run.js"
 * @import { Shown } from "./view-feed.js"
 */

const VIEWS = /** @type {const} */ (["network", "layers", "space"]);
const AXES_GROWTH = 4; // a hidden space gets new axes whenever the training has gone this many times as far

export class MainPanel {
  card = html("section.card.network");
  bar = html("div.view-bar");
  /** @type {LayersView | SpaceView | undefined} The open view, unless that is the network. */
  view;
  /** @type {Map<string, ViewFeed>} The frames of each view that has been open for this run. */
  feeds = new Map();
  /** @type {ViewFeed | undefined} */
  feed;
  /** @type {Shown | undefined} What `view` shows. */
  shown;

  /** @param {TrainingRun} run @param {Player} player @param {ChartSet} charts @param {PanelListeners} listeners */
  constructor(run, player, charts, listeners) {
    const { view, layer, layer_chart } = run.scene.moment;
    this.run = run;
    this.player = player;
    this.charts = charts;
    this.listeners = listeners;
    this.choice = { view, layer, layer_chart };
    this.networkPanel = new NetworkPanel(run, player, charts, listeners);
    const options = VIEWS.map((value) => ({ value, label: player.t(`view.${value}`) }));
    this.switch = segmentedButtons(options, view, (value) => this.choose({ view: value }));
    this.switch.ariaLabel = player.t("view.choice");
    this.#open();
  }

  get graph() {
    return this.networkPanel.graph;
  }

  /** The panel's elements, from top to bottom. The inspector stays, so that a weight can be moved in any view. */
  get cards() {
    return [this.card, this.networkPanel.network.inspector.element];
  }

  /** The panel's part of the moment. */
  get moment() {
    return { ...this.networkPanel.moment, ...this.choice };
  }

  /** @param {Partial<Pick<Moment, "view" | "layer" | "layer_chart">>} change */
  choose(change) {
    const refocus = this.bar.contains(document.activeElement) && "layer" in change;
    Object.assign(this.choice, change);
    this.#open();
    if (refocus) this.bar.querySelector("select")?.focus();
    this.listeners.onLayoutChange();
  }

  /**
   * Changes to another run on the same data.
   * @param {TrainingRun} run
   * @param {boolean} sameNetwork Whether the graph can stay. If not, `cards` changes, and `resize` must follow.
   */
  setRun(run, sameNetwork) {
    this.run = run;
    this.feeds.clear();
    this.networkPanel.setRun(run, sameNetwork);
    if (!sameNetwork) this.#open();
  }

  resize() {
    this.networkPanel.resize(!this.view);
    this.view?.resize();
  }

  /** @param {Selection} selection */
  refresh(selection) {
    this.networkPanel.refresh(selection);
  }

  /**
   * Follows the playback. It is called before every `draw`, and also when the frame has not changed.
   * @param {Frame} recorded The run's own frame.
   * @param {Selection} selection
   * @param {boolean} playing
   * @returns {Frame} The frame to show. It has any dragged weights, and is one that the open view can show.
   */
  update(recorded, selection, playing) {
    const frame = this.networkPanel.update(recorded, selection, playing, !this.view);
    if (this.charts.still) return frame; // a slide is given its `feed` and what is `shown`
    const feed = this.#currentFeed();
    if (feed !== this.feed) this.feed?.pause();
    this.feed = feed;
    this.shown = feed?.show(frame, frame === recorded ? "" : (this.run.draggedWeights.response?.moved ?? ""));
    if (feed && this.view) this.view.element.dataset.state = this.shown ? "drawn" : "waiting";
    return this.shown?.frame ?? frame;
  }

  /** @param {Frame} frame @param {Selection} selection @param {number[]} markedUnits */
  draw(frame, selection, markedUnits) {
    const { view, shown, feed } = this;
    this.networkPanel.draw(frame, selection, markedUnits, !view);
    if (shown && feed) view?.draw(shown, feed, this.player.palette, selection.showMeans ? -1 : this.run.feed.row);
  }

  /** @param {ChartRequest} request @param {Selection} selection */
  plot(request, selection) {
    this.networkPanel.plot(request, selection);
    this.view?.plot(request);
  }

  /** Stops all that goes on by itself. */
  stop() {
    this.networkPanel.stopAnimation();
    this.feed?.pause();
  }

  #currentFeed() {
    const { view, run } = this;
    if (!view || (view instanceof SpaceView && !view.layer)) return;
    const layer = view instanceof SpaceView ? view.layer : 0;
    const { trained, stopReason } = run.feed.progress;
    const known = this.feeds.get(`${layer}`);
    const reached = known?.query.trained ?? 0;
    const hasEnded = Boolean(stopReason) || run.feed.stopped;
    if (known && (!layer || trained === reached || (!hasEnded && trained < AXES_GROWTH * reached))) return known;
    const feed = new ViewFeed(run.feed, { view: layer ? "space" : "layers", layer, trained }, this.listeners.onChange);
    this.feeds.set(`${layer}`, feed);
    return feed;
  }

  #open() {
    const { run, player, charts, choice, listeners, networkPanel } = this;
    /** @param {string} name */
    const onChart = (name) => {
      choice.layer_chart = name;
      listeners.onChoose();
    };
    /** @param {string} layer */
    const onLayer = (layer) => this.choose({ layer });
    this.view = undefined;
    if (choice.view === "layers")
      this.view = new LayersView(run.scene, player.t, charts, choice.layer_chart, {
        onSeek: listeners.onSeek,
        onChart,
      });
    if (choice.view === "space")
      this.view = new SpaceView(run.scene, player.t, choice.layer, { onRow: listeners.onRow, onLayer });
    setPressed(this.switch.children, (n) => VIEWS[n] === choice.view);
    setChildren(this.bar, [this.switch, this.view?.controls ?? networkPanel.toolbar.element]);
    setChildren(this.card, [this.bar, ...(this.view ? [this.view.element] : networkPanel.elements)]);
  }
}
