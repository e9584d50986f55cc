/** The Train page. It lays out the panels, holds what the viewer has selected, and keeps all panels on one epoch. */

import { ChartSet } from "../../charts/chart-set.js";
import { resultCard } from "../../charts/result-card.js";
import { html, setChildren } from "../../core/dom.js";
import { Playback } from "../../core/playback.js";
import { trainMenu } from "../../save/save-menu.js";
import { Curves } from "./curves.js";
import { Findings } from "./findings.js";
import { playOnFirstVisit } from "./first-visit.js";
import { MainPanel } from "./main-panel.js";
import { trainFromDraggedAction } from "./origin.js";
import { PointEditor } from "./point-editor.js";
import { sameChoices, sameData, sameNetwork } from "./scene-changes.js";
import { initialSelection } from "./selection.js";
import { TopBar } from "./top-bar.js";
import { TrainingRun } from "./training-run.js";

/**
 * @import { Player } from "../../core/player.js"
 * @import { Source } from "../../core/source.js"
 * @import { Frame, Row, Settings, TrainScene } from "../../protocol.d.ts"
 * @import { Selection } from "./selection.js"
 */

const REPLOT_MS = 500; // between updates of the charts while the run is training
const PAINT_MS = 50; // the charts wait this long, so that the graph is painted first

export class TrainView {
  /** @type {Frame | undefined} The frame on screen, with any dragged weights. */
  frame;
  /** Whether the panels must be drawn again although the frame is the same. */
  stale = false;
  plotTimer = 0;
  /** After "Train on" the new run plays at once. This is the length of its scene's `moves`, or -1. */
  awaitedMoves = -1;
  /** @type {Playback} */
  playback;
  /** @type {PointEditor | undefined} */
  editor;
  /** @type {MainPanel} */
  panel;
  wide = html("div.column.wide");
  narrow = html("div.column");

  /**
   * @param {TrainScene} scene
   * @param {Player} player
   * @param {Source} source
   * @param {TrainView} [previous] The view that this one replaces. If it was playing, this one plays too.
   */
  constructor(scene, player, source, previous) {
    const { t, host } = player;
    /** @param {number} epoch */
    const onSeek = (epoch) => this.run.seek(epoch);
    /** @param {Row} row */
    const onRow = (row) => this.#selectRow(row);
    /** @param {string} points */
    const onPoints = (points) => player.dispatch({ settings: { points }, afterwards: { epoch: scene.limit } });
    const onChange = () => this.#invalidate();
    const onChoose = () => this.#select({});
    this.scene = scene;
    this.player = player;
    this.t = t;
    this.selection = initialSelection(scene);
    this.autoplay = previous?.playback.playing || previous?.awaitedMoves === scene.moves.length;
    this.playback = new Playback(t, { onMove: () => player.redraw(), onSeekEnd: () => player.report() });
    this.charts = new ChartSet(player, scene.moment);
    this.editor = scene.mostPoints && host ? new PointEditor(scene, t, onPoints, previous?.editor) : undefined;
    this.run = this.#makeRun(source);
    this.findings = this.#makeFindings();
    this.topBar = new TopBar(scene, player, this.playback, () => this.run.draggedWeights.reset());
    this.result = resultCard(scene, t, {
      onRow,
      onChange,
      onTab: onChoose,
      onSeek,
      editor: this.editor,
      withParts: true,
    });
    this.panel = new MainPanel(this.run, player, this.charts, {
      onRow,
      onSeek,
      onChange,
      onChoose,
      onSelect: (part) => this.#select({ part }),
      onDragStart: (part) => {
        this.playback.play(false);
        this.#select({ part });
        this.draw();
      },
      onLayoutChange: () => {
        this.resize();
        this.#plot();
        player.report();
      },
      onTrain: () => this.#trainFromDraggedWeights(),
    });
    this.curves = new Curves(scene, t, this.charts, { onSeek, onChoose });
    this.element = html("div.train", {}, this.topBar.element, this.wide, this.narrow);
    this.#arrange();
  }

  start() {
    this.element.classList.remove("bp-examining");
    if (this.scene.moment.panel === "findings") this.#toggleFindings();
    this.#onFrames();
    this.feed.fetchMissing();
    if (this.autoplay) this.playback.play(true);
    playOnFirstVisit(this);
  }

  /**
   * Shows another run on the same data in this view, which is much quicker than building a new one.
   * @param {TrainScene} scene
   * @param {Source} source
   * @returns {boolean} False if the scene is too different. Then nothing has changed.
   */
  showInPlace(scene, source) {
    const keepsNetwork = sameNetwork(this.scene, scene);
    const keepsResult = (keepsNetwork || this.result.picture.plane) && sameData(this.scene, scene);
    if (this.editor || !keepsResult || !sameChoices(this.moment, scene.moment)) return false;
    this.#closeRun();
    this.autoplay = this.awaitedMoves === scene.moves.length;
    this.awaitedMoves = -1;
    this.scene = scene;
    this.frame = undefined;
    this.selection = initialSelection(scene);
    this.charts.setMoment(scene.moment);
    this.run = this.#makeRun(source);
    this.findings = this.#makeFindings();
    this.panel.setRun(this.run, keepsNetwork);
    this.#arrange();
    this.start();
    if (!keepsNetwork) this.panel.resize();
    this.#refresh();
    return true;
  }

  get graph() {
    return this.panel.graph;
  }

  /** The large panel, whose size can change while the graph is not on screen. */
  get watched() {
    return this.panel.card;
  }

  get feed() {
    return this.run.feed;
  }

  get source() {
    return this.feed.source;
  }

  get moment() {
    return {
      epoch: Math.floor(this.playback.position),
      stop: this.feed.stop ?? "",
      row: this.selection.showMeans ? "all" : this.feed.wantedRow,
      dragged: this.run.draggedWeights.serialised,
      log: this.curves.scale,
      chart: this.curves.chosen,
      ...this.panel.moment,
      ...this.charts.moment,
      matrix: this.result.picture.matrix ?? this.scene.moment.matrix,
      select: this.selection.part,
      tabs: this.result.picture.tabs ?? "",
      panel: this.findings.open ? "findings" : "",
    };
  }

  resize() {
    this.result.picture.resize(); // first, since measuring after the graph's new text would lay the page out again
    this.panel.resize();
    this.#refresh();
  }

  draw() {
    const { run, panel, findings, playback, player, selection } = this;
    const frame = panel.update(run.currentFrame(), selection, playback.playing);
    const inspectorOffersReset = Boolean(player.host && selection.part);
    this.topBar.draggedLine.hidden = !run.draggedWeights.values.size || inspectorOffersReset;
    playback.show(frame.epoch);
    this.element.classList.toggle("bp-playing", playback.playing);
    if (frame === this.frame && !this.stale) return;
    this.frame = frame;
    this.stale = false;
    this.element.dataset.view = panel.choice.view;
    panel.draw(frame, selection, findings.open ? selection.markedUnits : []);
    this.result.showUnit(panel.view ? undefined : panel.networkPanel.network.hoveredUnit);
    this.result.picture.draw(frame, selection.showMeans ? -1 : run.feed.row, player.palette);
    this.curves.draw(frame);
    Object.assign(player.root.dataset, { epoch: frame.epoch, row: selection.showMeans ? "all" : frame.row });
  }

  close() {
    this.editor?.close();
    this.playback.close();
    this.charts.close();
    this.#closeRun();
  }

  #closeRun() {
    clearTimeout(this.plotTimer);
    this.panel.stop();
    this.findings.close();
    this.run.close();
  }

  /** @param {Source} source @returns {TrainingRun} */
  #makeRun(source) {
    return new TrainingRun(this.scene, this.player, source, this.playback, () => this.#onFrames());
  }

  /** @returns {Findings} */
  #makeFindings() {
    const { player, playback, t } = this;
    /** @param {Settings} settings None means that the stopped run should just go on. */
    const onTry = (settings) => {
      if (settings.epochs) player.dispatch({ settings, afterwards: { epoch: settings.epochs } });
      else this.feed.setStopped(false);
    };
    return new Findings(t, this.source, {
      onToggle: () => {
        this.#toggleFindings();
        this.resize();
        this.findings.card.scrollIntoView({ block: "nearest" });
        player.report();
      },
      onShow: ({ epoch, units, view, chart }) => {
        playback.play(false);
        this.panel.choose(chart ? { view, layer_chart: chart } : { view });
        this.#select({ markedUnits: units, showMeans: true });
        playback.seek(epoch);
      },
      onTry: player.host && onTry,
    });
  }

  #arrange() {
    const { panel, findings } = this;
    const { status } = this.run;
    status.element.append(findings.line);
    this.topBar.showRun(this.scene, status.element, trainMenu(this));
    setChildren(this.wide, [...panel.cards, findings.card]);
    setChildren(this.narrow, [this.result.element, this.curves.element]);
  }

  #toggleFindings() {
    this.findings.toggle();
    this.element.classList.toggle("bp-examining", this.findings.open);
  }

  #trainFromDraggedWeights() {
    this.awaitedMoves = this.scene.moves.length + 1;
    this.player.dispatch(trainFromDraggedAction(this.scene, this.run.draggedWeights.serialised, this.feed.stop));
  }

  /**
   * Follows any choice that the viewer makes in a panel.
   * @param {Partial<Selection>} change Is empty if the panel keeps the choice itself.
   */
  #select(change) {
    Object.assign(this.selection, change);
    this.#refresh();
    this.#plot();
    this.player.report();
  }

  /** @param {Row} row Or "all" for the means. */
  #selectRow(row) {
    if (row !== "all" && this.scene.result.offered?.includes(Number(row)) === false) return;
    if (row !== "all") this.feed.wantRow(row);
    this.#select({ showMeans: row === "all" });
  }

  #onFrames() {
    const { feed } = this;
    const { trained, stopReason } = feed.progress;
    this.run.showProgress();
    this.findings.setFinalEpoch(feed.complete || feed.stopped ? trained : null);
    this.player.root.dataset.complete = String(feed.complete);
    this.#refresh(stopReason ? 0 : REPLOT_MS);
  }

  /**
   * Redraws everything, including what does not change from frame to frame.
   * @param {number} [plotDelay] Milliseconds that the charts may wait for more frames.
   */
  #refresh(plotDelay = 0) {
    this.element.classList.toggle("bp-inspecting", Boolean(this.selection.part));
    this.panel.refresh(this.selection);
    if (!plotDelay) clearTimeout(this.plotTimer);
    if (!plotDelay || !this.plotTimer) this.plotTimer = setTimeout(() => this.#plot(), plotDelay || PAINT_MS);
    this.#invalidate();
  }

  #plot() {
    const request = this.run.chartRequest;
    this.plotTimer = 0;
    this.curves.plot(request);
    this.panel.plot(request, this.selection);
  }

  #invalidate() {
    this.stale = true;
    this.player.redraw();
  }
}
