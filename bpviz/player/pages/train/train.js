/** The Train page's player: it keeps the graph, the result and the charts on one epoch. */

import { ChartSet } from "../../charts/chart-set.js";
import { drawnRow } from "../../charts/digits.js";
import { resultCard } from "../../charts/result-card.js";
import { html, setChildren } from "../../core/dom.js";
import { FrameFeed } from "../../core/frame-feed.js";
import { Playback } from "../../core/playback.js";
import { scalesFor } from "../../core/scales.js";
import { trainMenu } from "../../save/save-menu.js";
import { Curves } from "./curves.js";
import { Findings } from "./findings.js";
import { intro } from "./intro.js";
import { Legend } from "./legend.js";
import { sameData, sameNetwork } from "./scene-changes.js";
import { DraggedWeights } from "./dragged-weights.js";
import { NetworkPicture } from "./network.js";
import { PointEditor } from "./point-editor.js";
import { Status, draggedLine, earlierStops, joinStops, originLine } from "./status.js";
import { toolbar } from "./toolbar.js";

/**
 * @import { Player } from "../../core/player.js"
 * @import { Source } from "../../core/source.js"
 * @import { Frame, Part, Row, TrainScene } from "../../protocol.d.ts"
 */

/** @typedef {{feed: FrameFeed, status: Status, moves: DraggedWeights, findings: Findings}} RunParts */

const SMOOTH_FRAMES = 15; // a second; playback that the held frames cannot give this fetches epochs between them
const REPLOT_MS = 500; // between the figures of a run that is still training
const PAINT_MS = 50; // the graph is on screen by then, and so does not wait for the charts

export class TrainView {
  /** @type {number[]} The units that a finding is about. */
  marked = [];
  /** @type {Frame | undefined} The one on screen. */
  frame;
  /** @type {Frame | undefined} The same, but for any weights that are moved. */
  recorded;
  /** Whether the graph shows means over all rows. */
  showMeans = false;
  /** @type {Part} */
  selected = "";
  replot = 0;
  /** How many moves the run has that was asked for in order to watch it. */
  awaited = -1;
  /** @type {Playback} */
  playback;
  /** @type {PointEditor | undefined} */
  editor;
  top = html("div.top");
  card = html("section.card.network");
  wide = html("div.column.wide");
  narrow = html("div.column");
  element = html("div.train", {}, this.top, this.wide, this.narrow);

  /**
   * @param {TrainScene} scene
   * @param {Player} player
   * @param {Source} source
   * @param {TrainView} [previous] The view of the run before, whose manner of playing carries over.
   */
  constructor(scene, player, source, previous) {
    const { t, host } = player;
    /** @param {number} epoch */
    const onSeek = (epoch) => this.#seek(epoch);
    /** @param {Row} row */
    const onRow = (row) => this.#chooseRow(row);
    const onChange = () => this.#invalidate();
    /** @param {string} points */
    const onPoints = (points) => player.dispatch({ settings: { points }, afterwards: { epoch: scene.limit } });
    this.scene = scene;
    this.player = player;
    this.t = t;
    this.edges = scene.moment.edges;
    this.resumes = previous?.playback.playing || previous?.awaited === scene.moves.length;
    this.playback = this.#makePlayback();
    this.charts = new ChartSet(player, scene.moment);
    this.editor = scene.mostPoints && host ? new PointEditor(scene, t, onPoints, previous?.editor) : undefined;
    this.toolbar = toolbar(scene, t, {
      onRow,
      onEdges: (edges) => this.#choose({ edges }),
      onNumbers: (on) => this.#showNumbers(on),
    });
    this.legend = new Legend(t);
    this.intro = intro(scene, player);
    this.result = resultCard(scene, t, { onRow, onChange, onTab: () => this.#choose({}), onSeek, editor: this.editor });
    this.run = this.#follow(source);
    this.network = this.#makeNetwork();
    this.curves = new Curves(scene, t, this.charts, { onSeek, onChoose: () => this.#choose({}) });
    this.draggedLine = draggedLine(t, () => this.run.moves.reset());
    this.#arrange();
  }

  start() {
    this.element.classList.remove("bp-examining");
    if (this.scene.moment.panel === "findings") this.#examine();
    this.#framesArrived();
    this.feed.fetchMissing();
    if (this.resumes) this.playback.play(true);
  }

  /**
   * Shows another run on the same data in place, which spares the browser most of its work.
   * @param {TrainScene} scene
   * @param {Source} source
   */
  showInPlace(scene, source) {
    const same = sameNetwork(this.scene, scene);
    const chosen = /** @type {const} */ (["edges", "numbers", "tabs", "log", "matrix", "chart", "inspect"]).every(
      (name) => this.moment[name] === scene.moment[name],
    );
    if (this.editor || !chosen || !(same || this.result.picture.plane) || !sameData(this.scene, scene)) return false;
    this.#leaveRun();
    this.resumes = this.awaited === scene.moves.length;
    Object.assign(this, { scene, frame: undefined, recorded: undefined, marked: [], awaited: -1 });
    this.charts.setMoment(scene.moment);
    this.run = this.#follow(source);
    if (same) this.network.follow(this.run.moves);
    else this.network = this.#makeNetwork();
    this.#arrange();
    this.start();
    if (!same) this.graph.resize();
    this.#refresh();
    return true;
  }

  get graph() {
    return this.network.graph;
  }

  get feed() {
    return this.run.feed;
  }

  get source() {
    return this.feed.source;
  }

  /** Where the player stands, as the URL holds it. */
  get moment() {
    const { wantedRow } = this.feed;
    const row = this.showMeans ? "all" : wantedRow;
    return {
      epoch: Math.floor(this.playback.position),
      stop: this.feed.stop ?? "",
      row,
      dragged: this.run.moves.dragged,
      log: this.curves.scale,
      chart: this.curves.chosen,
      inspect: this.network.inspector.tab,
      ...this.charts.moment,
      matrix: this.result.picture.matrix ?? this.scene.moment.matrix,
      select: this.selected,
      edges: this.edges,
      numbers: this.graph.hideNumbers ? "off" : "on",
      tabs: this.result.picture.tabs ?? "",
      panel: this.run.findings.open ? "findings" : "",
    };
  }

  resize() {
    this.result.picture.resize(); // first, since measuring after the graph's new text would lay the page out again
    this.network.resize();
    this.#refresh();
  }

  draw() {
    const { feed, playback, player, scales } = this;
    const sparse = playback.speed / feed.stride < SMOOTH_FRAMES;
    const recorded = this.#frameFor(playback.current);
    const { moves } = this.run;
    // Dragged weights belong to one epoch.
    if (moves.values.size && (playback.playing || Math.floor(playback.position) !== moves.epoch)) moves.reset();
    this.draggedLine.hidden = !moves.values.size || Boolean(player.host && this.selected && !this.run.findings.open);
    const frame = this.network.withDraggedWeights(recorded, this.selected, playback.playing);
    this.network.flow.play(playback.playing);
    feed.wantEpoch(player.host && (!playback.playing || sparse) ? playback.current : null);
    playback.show(frame.epoch);
    if (!scales || (frame === this.frame && !this.stale)) return;
    this.frame = frame;
    this.stale = false;
    this.network.draw(frame, this, scales, player.palette);
    this.result.picture.draw(frame, this.showMeans ? -1 : feed.row, player.palette);
    this.curves.draw(frame);
    this.run.findings.draw(frame);
    this.graph.mark(this.run.findings.open ? this.marked : []);
    Object.assign(player.root.dataset, { epoch: frame.epoch, row: this.showMeans ? "all" : frame.row });
  }

  close() {
    this.editor?.close();
    this.playback.close();
    this.charts.close();
    this.#leaveRun();
  }

  #leaveRun() {
    clearTimeout(this.replot);
    this.network.flow.play(false);
    for (const part of [this.run.moves, this.feed, this.run.findings]) part.close();
  }

  /** @returns {NetworkPicture} */
  #makeNetwork() {
    const { playback } = this;
    return new NetworkPicture(this.scene, this.player, this.run.moves, this.charts, {
      onSelect: (selected) => this.#choose({ selected }),
      onDragStart: (selected) => {
        playback.play(false);
        this.#choose({ selected });
        this.draw();
      },
      onSeek: (epoch) => this.#seek(epoch),
      onChange: () => this.#invalidate(),
      onTab: () => this.#choose({}),
      onTrain: () => this.#trainOn(),
    });
  }

  /**
   * Goes to the scene's moment, and makes all that belongs to its run alone.
   * @param {Source} source
   * @returns {RunParts}
   */
  #follow(source) {
    const { scene, player, playback, t } = this;
    const { graph, moment } = scene;
    const known = Number(moment.select.slice(1)) < ({ u: graph.units, e: graph.edges }[moment.select[0]]?.length ?? 0);
    this.showMeans = moment.row === "all";
    this.selected = known ? moment.select : "";
    playback.stride = player.host ? scene.finest : scene.stride;
    playback.limit = scene.limit;
    const feed = new FrameFeed(scene, source, {
      onFrames: () => this.#framesArrived(),
      onExactFrame: () => player.redraw(),
    });
    feed.playback = playback;
    if (moment.row === "drawing" && scene.result.kind === "images") feed.wantedRow = drawnRow() || 0;
    const status = new Status(scene, t, {
      onStop: (stopped) => {
        feed.setStopped(stopped);
        player.report(0);
      },
      onMore: player.host && ((epochs) => player.dispatch({ settings: { epochs } })),
    });
    const onMove = () => {
      if (moves.values.size) playback.position = moves.epoch;
      player.redraw();
      player.report();
    };
    const moves = new DraggedWeights(scene, feed.source, { onChange: () => player.redraw(), onMove });
    playback.position = moves.values.size ? moves.epoch : Number(moment.epoch);
    return { feed, status, moves, findings: this.#makeFindings(feed.source) };
  }

  /**
   * While an exact frame is on its way, the one on screen stays if it is nearer than any that is held.
   * @param {number} epoch
   */
  #frameFor(epoch) {
    const held = this.feed.at(epoch);
    const frame = this.recorded;
    const nearer = this.player.host && frame?.row === held.row && Math.abs(frame.epoch - epoch) < epoch - held.epoch;
    this.recorded = nearer ? frame : held;
    return this.recorded;
  }

  #trainOn() {
    this.awaited = this.scene.moves.length + 1;
    const stops = [...earlierStops(this.scene.moment, this.scene.moves), this.feed.stop ?? ""];
    const afterwards = { epoch: 0, earlier_stops: joinStops(stops) };
    this.player.dispatch({ settings: { moved: this.run.moves.setting }, afterwards });
  }

  /**
   * Goes to an epoch that was clicked on a chart.
   * @param {number} epoch
   * @returns {() => void} Undoes it, for a click that turns out to begin a double click.
   */
  #seek(epoch) {
    const { playback, run } = this;
    const [position, dragged] = [playback.position, run.moves.dragged];
    playback.seek(epoch);
    return () => {
      run.moves.restore(dragged);
      playback.seek(position);
    };
  }

  /** @param {boolean} on */
  #showNumbers(on) {
    this.graph.hideNumbers = !on;
    this.resize();
    this.player.report();
  }

  /** @returns {Playback} */
  #makePlayback() {
    const { player, t } = this;
    const playback = new Playback(t, { onMove: () => player.redraw(), onSeekEnd: () => player.report() });
    const onclick = () => player.dispatch({ page: "step" });
    const inside = player.host ? [html("button.inside", { title: t("inside_help"), onclick }, t("inside"))] : [];
    playback.element.append(...inside);
    return playback;
  }

  /** @param {Source} source @returns {Findings} */
  #makeFindings(source) {
    const { scene, player, t } = this;
    return new Findings(scene, t, source, this.charts, {
      onSeek: (epoch) => this.#seek(epoch),
      onToggle: () => {
        this.#examine();
        this.resize();
        this.run.findings.card.scrollIntoView({ block: "nearest" });
        player.report();
      },
      onShow: ({ epoch, units }) => {
        this.playback.play(false);
        this.#choose({ marked: units, showMeans: true });
        this.playback.seek(epoch);
      },
      onTry:
        player.host &&
        ((settings) =>
          settings.epochs
            ? player.dispatch({ settings, afterwards: { epoch: settings.epochs } })
            : this.feed.setStopped(false)),
    });
  }

  #arrange() {
    const { scene, player, playback, t } = this;
    const { status, findings } = this.run;
    const origin = originLine(scene, t, player.host && ((action) => player.dispatch(action)));
    playback.element.querySelector(".bp-save")?.remove();
    playback.element.append(trainMenu(this));
    status.element.append(findings.line);
    setChildren(this.top, [this.draggedLine, origin ?? this.intro, playback.element, status.element]);
    setChildren(this.card, [this.toolbar.element, this.graph.element, this.legend.element]);
    setChildren(this.wide, [this.card, this.network.inspector.element, findings.chartsCard]);
    setChildren(this.narrow, [this.result.element, findings.card, this.curves.element]);
  }

  /** The last epoch on the slider and the charts. It doubles while a long run trains, so its start can be read. */
  get #limit() {
    const { trained, stopReason } = this.feed.progress;
    return stopReason || this.feed.stopped
      ? trained
      : Math.min(this.scene.limit, 2 ** Math.ceil(Math.log2(Math.max(trained, 2048))));
  }

  #examine() {
    this.run.findings.toggle();
    this.element.classList.toggle("bp-examining", this.run.findings.open);
  }

  /** @param {Partial<Pick<TrainView, "selected" | "showMeans" | "edges" | "marked">>} choices */
  #choose(choices) {
    Object.assign(this, choices);
    this.#refresh();
    this.#plot();
    this.player.report();
  }

  /** @param {Row} row */
  #chooseRow(row) {
    if (row !== "all" && this.scene.result.offered?.includes(Number(row)) === false) return;
    if (row !== "all") this.feed.wantRow(row);
    this.#choose({ showMeans: row === "all" });
  }

  #framesArrived() {
    const { feed, playback } = this;
    const { trained, stopReason } = feed.progress;
    playback.setRange(trained, this.#limit, !stopReason && !feed.stopped);
    playback.ready = feed.frames[feed.frames.length - 1].epoch + feed.stride - 1;
    playback.counter.setTotal(stopReason ? trained : this.scene.limit);
    this.run.status.draw(feed);
    this.run.findings.follow(feed.complete || feed.stopped ? trained : null);
    this.player.root.dataset.complete = String(feed.complete);
    this.#refresh(stopReason ? 0 : REPLOT_MS);
  }

  /**
   * Redraws all that does not change from frame to frame. The charts may wait for more frames.
   * @param {number} [wait]
   */
  #refresh(wait = 0) {
    const { player, scene, feed } = this;
    this.scales = scalesFor([...feed.frames, feed.exactFrame], scene.graph.layers[0].shown);
    this.legend.draw(
      this.scales,
      { edges: this.edges, showMeans: this.showMeans, flowsBack: scene.flowsBack },
      player.palette,
    );
    this.element.classList.toggle("bp-inspecting", Boolean(this.selected));
    this.toolbar.showRow(this.showMeans ? "all" : feed.wantedRow);
    this.network.choose(this);
    this.#plotSoon(wait);
    this.#invalidate();
  }

  /** @param {number} wait */
  #plotSoon(wait) {
    if (!wait) clearTimeout(this.replot);
    if (!wait || !this.replot) this.replot = setTimeout(() => this.#plot(), wait || PAINT_MS);
  }

  #plot() {
    const { feed, source } = this;
    const { trained, stopReason } = feed.progress;
    const growing = !stopReason && !feed.stopped;
    const subject = { source, until: trained, revision: trained, growing, span: [0, this.#limit || 1] };
    this.replot = 0;
    this.curves.plot(subject);
    this.run.findings.plot(subject);
    this.network.inspector.plot(subject, this.showMeans ? "all" : feed.wantedRow);
  }

  #invalidate() {
    this.stale = true;
    this.player.redraw();
  }
}
