/** The Train page's player: it keeps the graph, the result and the charts on one epoch. */

import { Curves } from "./curves.js";
import { html } from "../../core/dom.js";
import { FrameFeed } from "../../core/frame-feed.js";
import { Graph } from "../../graph/graph.js";
import { Findings } from "./findings.js";
import { graphAsSvg } from "../../graph/svg-file.js";
import { PointEditor } from "./point-editor.js";
import { saveMenu } from "./save-menu.js";
import { Inspector, describePart, tipFor } from "./inspector.js";
import { legendEntry } from "../../graph/legend.js";
import { resultCard } from "../../charts/result-card.js";
import { scalesFor } from "../../core/scales.js";
import { Status } from "./status.js";
import { toolbar } from "./toolbar.js";
import { Playback } from "../../core/playback.js";

const SMOOTH_FRAMES = 15; // a second; playback that the held frames cannot give this fetches epochs between them
const REPLOT_MS = 400;

export class TrainView {
  /**
   * @param {Record<string, any>} scene
   * @param {import("../../core/player.js").Player} player
   * @param {TrainView} [previous] The view of the run before, whose manner of playing carries over.
   */
  constructor(scene, player, previous) {
    const { graph, moment } = scene;
    const known = Number(moment.select.slice(1)) < ({ u: graph.units, e: graph.edges }[moment.select[0]]?.length ?? 0);
    Object.assign(this, {
      scene,
      player,
      t: player.t,
      summary: moment.row === "all",
      edges: moment.edges,
      replot: 0,
      marked: [],
    });
    this.selected = known ? moment.select : "";
    this.feed = new FrameFeed(scene, player.source, {
      onFrames: () => this.#framesArrived(),
      onExact: () => player.redraw(),
      onGone: () => player.request({}),
    });
    this.#build(previous);
    this.playback.position = Number(moment.epoch);
    this.curves.chosenLog = previous?.curves.chosenLog;
    this.examines = previous ? previous.findings.open : scene.moment.panel === "findings";
    this.resumes = previous?.playback.playing;
  }

  /** Called once the view is on the page. */
  start() {
    if (this.examines) this.#examine();
    this.#framesArrived();
    this.feed.pump();
    if (this.resumes) this.playback.play(true);
  }

  /** Where the player stands, as the URL holds it. */
  get moment() {
    const row = this.summary ? "all" : Number(this.feed.wantedRow) || 0; // a drawing is not kept
    return {
      epoch: Math.floor(this.playback.position),
      row,
      select: this.selected,
      edges: this.edges,
      tabs: this.result.picture.tabs ?? "",
      panel: this.findings.open ? "findings" : "",
    };
  }

  /** Called when the size or the theme has changed. */
  resize() {
    this.graph.resize();
    this.result.picture.resize();
    this.#refresh();
  }

  draw() {
    const { feed, playback, player } = this;
    const sparse = playback.speed / feed.stride < SMOOTH_FRAMES;
    const frame = this.#frameFor(playback.current);
    feed.wantEpoch(player.host && (!playback.playing || sparse) ? playback.current : null);
    playback.show(frame.epoch);
    if (frame === this.frame && !this.stale) return;
    Object.assign(this, { frame, stale: false });
    const changes = this.edges === "changes";
    const values = {
      ...frame,
      ...(changes && { weights: frame.weightChanges, biases: frame.biasChanges }),
      ...(this.summary && { outputs: frame.meanOutputs, errors: frame.meanErrors, targets: null, image: null }),
    };
    this.graph.draw(values, { ...this.scales, weights: this.scales[this.edges] }, player.palette, this.selected);
    this.graph.showTip(this.graph.hovered && tipFor(this.#describe(this.graph.hovered), frame));
    this.result.picture.draw(frame, this.summary ? -1 : feed.row, player.palette);
    this.curves.draw(frame);
    this.inspector.draw(frame);
    this.findings.draw(frame);
    this.graph.mark(this.findings.open ? this.marked : []);
    Object.assign(player.root.dataset, { epoch: frame.epoch, row: this.summary ? "all" : frame.row });
  }

  close() {
    clearTimeout(this.replot);
    for (const part of [this.feed, this.playback, this.curves.chart, this.inspector.chart, this.findings]) part.close();
  }

  /** While an exact frame is on its way, the one on screen stays if it is nearer than any that is held. */
  #frameFor(epoch) {
    const held = this.feed.at(epoch);
    const nearer =
      this.player.host && this.frame?.row === held.row && Math.abs(this.frame.epoch - epoch) < epoch - held.epoch;
    return nearer ? this.frame : held;
  }

  #build(previous) {
    const { scene, player, t } = this;
    const onSeek = (epoch) => this.playback.seek(epoch);
    const onSelect = (part) => this.#choose({ selected: part });
    const onChange = () => this.#invalidate();
    const onRow = (row) => {
      if (row !== "all" && scene.result.offered?.includes(row) === false) return;
      if (row !== "all") this.feed.wantRow(row);
      this.#choose({ summary: row === "all" });
    };
    const onResize = (layer, size) => {
      const sizes = scene.graph.layers.map((one, n) => (n === layer ? size : one.size));
      player.request({ settings: { hidden: sizes.slice(1, -1).filter(Boolean).join() } });
    };
    this.playback = new Playback(
      t,
      { onMove: () => player.redraw(), onRest: () => player.report() },
      previous?.playback,
    );
    const onclick = () => player.request({ page: "step" });
    const now = { epoch: () => this.frame.epoch, picture: () => graphAsSvg(this.graph, player.palette) };
    const inside = player.host ? [html("button.inside", { title: t("inside_help"), onclick }, t("inside"))] : [];
    this.playback.element.append(...inside, saveMenu(player.source, scene.result, t, now));
    this.playback.stride = player.host ? 1 : scene.stride;
    const onPoints = (points) => player.request({ settings: { points }, afterwards: { epoch: scene.limit } });
    this.editor = scene.placed && player.host ? new PointEditor(scene, t, onPoints, previous?.editor) : undefined;
    this.status = new Status(scene, t, player.host && ((epochs) => player.request({ settings: { epochs } })));
    this.toolbar = toolbar(scene, t, { onRow, onEdges: (edges) => this.#choose({ edges }) });
    this.graph = new Graph(scene.graph, t, {
      pictures: scene.result.kind === "surface",
      onSelect,
      onHover: onChange,
      onResize: player.host && onResize,
    });
    this.legend = html("div.legend");
    this.inspector = new Inspector(scene.graph, t, { onSeek, onSelect });
    this.result = resultCard(scene, t, { onRow, onChange, onTab: () => this.#choose({}), editor: this.editor });
    this.curves = new Curves(t, scene.result, this.feed.curves.length > 4, { onSeek, onScale: () => this.#plot() });
    this.findings = new Findings(scene, t, {
      onSeek,
      onToggle: () => {
        this.#examine();
        this.resize();
        player.report();
      },
      onShow: ({ epoch, units }) => {
        this.playback.play(false);
        this.#choose({ marked: units, summary: true });
        onSeek(epoch);
      },
      onTry:
        player.host &&
        ((settings) => player.request({ settings, afterwards: { epoch: settings.epochs ?? scene.limit } })),
    });
    this.status.element.append(this.findings.line);
    const network = html("section.card.network", {}, this.toolbar.element, this.graph.element, this.legend);
    this.element = html(
      "div.train",
      {},
      html("div.top", {}, this.playback.element, this.status.element),
      html("div.column.wide", {}, network, this.inspector.element, this.findings.strip),
      html("div.column", {}, this.result.element, this.findings.card, this.curves.element),
    );
  }

  /** The last epoch on the slider and the charts. It doubles while a long run trains, so its start can be read. */
  get #limit() {
    const { trained, stopReason, halted } = this.feed;
    return stopReason || halted
      ? trained
      : Math.min(this.scene.limit, 2 ** Math.ceil(Math.log2(Math.max(trained, 2048))));
  }

  #examine() {
    this.findings.toggle();
    this.element.classList.toggle("bp-examining", this.findings.open);
  }

  async #fetchFindings() {
    const packet = await this.player.source.ask("findings", {}).catch(() => null);
    if (packet) this.findings.show(packet.findings);
  }

  #describe(part) {
    return describePart(this.scene.graph, part, this.summary, this.t);
  }

  #choose(choices) {
    Object.assign(this, choices);
    this.#refresh();
    this.player.report();
  }

  #framesArrived() {
    const { feed, playback } = this;
    playback.setRange(feed.trained, this.#limit, !feed.stopReason && !feed.halted);

    playback.counter.setTotal(feed.stopReason ? feed.trained : this.scene.limit);
    this.status.draw(feed);
    const still = feed.complete || feed.halted;
    if (still && !this.still) this.#fetchFindings();
    this.still = still;
    this.player.root.dataset.complete = feed.complete;
    this.#refresh(feed.complete ? 0 : REPLOT_MS);
  }

  /** Redraws all that does not change from frame to frame. Charts are slow, so they may wait for more frames. */
  #refresh(wait = 0) {
    const { t, player, scene, feed } = this;
    const part = this.selected || `u${scene.graph.units.length - scene.graph.layers.at(-1).shown}`;
    const mean = this.summary ? "mean_" : "";
    this.scales = scalesFor([...feed.frames, feed.exact], scene.graph.layers[0].shown);
    this.legend.replaceChildren(
      legendEntry("weights", t(`legend_${this.edges}`), this.scales[this.edges], player.palette),
      legendEntry("outputs", t(`legend_${mean}outputs`), this.scales.outputs, player.palette),
      legendEntry("errors", t(`legend_${mean}errors`), this.scales.errors, player.palette, this.summary),
    );
    this.element.classList.toggle("bp-inspecting", Boolean(this.selected));
    this.toolbar.showRow(this.summary ? "all" : feed.wantedRow);
    this.inspector.select(part, this.#describe(part), player.palette);
    if (!wait) clearTimeout(this.replot);
    if (!wait || !this.replot) this.replot = setTimeout(() => this.#plot(), wait || 20);
    this.#invalidate();
  }

  #plot() {
    this.replot = 0;
    this.curves.plot(this.feed, this.#limit, this.player.palette);
    this.findings.plot(this.feed.frames, this.#limit, this.player.palette);
    this.inspector.plot(this.feed.frames, this.#limit, this.player.palette);
  }

  #invalidate() {
    this.stale = true;
    this.player.redraw();
  }
}
