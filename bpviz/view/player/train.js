/** The Train page's player: it keeps the graph, the result and the charts on one epoch. */

import { Curves } from "./curves.js";
import { html } from "./dom.js";
import { Feed } from "./feed.js";
import { Graph } from "./graph.js";
import { Health } from "./health.js";
import { graphAsSvg } from "./graph-svg.js";
import { Placing } from "./placing.js";
import { saveMenu } from "./save-menu.js";
import { Inspector, describePart, tipFor } from "./inspector.js";
import { legendEntry } from "./legend.js";
import { resultCard } from "./results.js";
import { scalesFor } from "./scales.js";
import { Status } from "./status.js";
import { toolbar } from "./toolbar.js";
import { Transport } from "./transport.js";

const SMOOTH_FRAMES = 15; // a second; playback that the held frames cannot give this fetches epochs between them
const REPLOT_MS = 400;

export class TrainView {
  /**
   * @param {Record<string, any>} scene
   * @param {import("./stage.js").Stage} stage
   * @param {TrainView} [previous] The view of the run before, whose manner of playing carries over.
   */
  constructor(scene, stage, previous) {
    const { graph, moment } = scene;
    const known = Number(moment.select.slice(1)) < ({ u: graph.units, e: graph.edges }[moment.select[0]]?.length ?? 0);
    Object.assign(this, {
      scene,
      stage,
      t: stage.t,
      summary: moment.row === "all",
      edges: moment.edges,
      replot: 0,
      marked: [],
    });
    this.selected = known ? moment.select : "";
    this.feed = new Feed(scene, stage.source, {
      onFrames: () => this.#framesArrived(),
      onExact: () => stage.redraw(),
      onGone: () => stage.request({}),
    });
    this.#build(previous);
    this.transport.position = Number(moment.epoch);
    this.curves.chosenLog = previous?.curves.chosenLog;
    this.examines = previous ? previous.health.open : scene.moment.panel === "findings";
    this.resumes = previous?.transport.playing;
  }

  /** Called once the view is on the page. */
  start() {
    if (this.examines) this.#examine();
    this.#framesArrived();
    this.feed.pump();
    if (this.resumes) this.transport.play(true);
  }

  /** Where the player stands, as the URL holds it. */
  get moment() {
    const row = this.summary ? "all" : Number(this.feed.wantedRow) || 0; // a drawing is not kept
    return {
      epoch: Math.floor(this.transport.position),
      row,
      select: this.selected,
      edges: this.edges,
      tabs: this.result.picture.tabs ?? "",
      panel: this.health.open ? "findings" : "",
    };
  }

  /** Called when the size or the theme has changed. */
  resize() {
    this.graph.resize();
    this.result.picture.resize();
    this.#refresh();
  }

  draw() {
    const { feed, transport, stage } = this;
    const sparse = transport.speed / feed.stride < SMOOTH_FRAMES;
    const frame = this.#frameFor(transport.current);
    feed.wantEpoch(stage.host && (!transport.playing || sparse) ? transport.current : null);
    transport.show(frame.epoch);
    if (frame === this.frame && !this.stale) return;
    Object.assign(this, { frame, stale: false });
    const changes = this.edges === "changes";
    const values = {
      ...frame,
      ...(changes && { weights: frame.weightChanges, biases: frame.biasChanges }),
      ...(this.summary && { outputs: frame.meanOutputs, errors: frame.meanErrors, targets: null, image: null }),
    };
    this.graph.draw(values, { ...this.scales, weights: this.scales[this.edges] }, stage.palette, this.selected);
    this.graph.showTip(this.graph.hovered && tipFor(this.#describe(this.graph.hovered), frame));
    this.result.picture.draw(frame, this.summary ? -1 : feed.row, stage.palette);
    this.curves.draw(frame);
    this.inspector.draw(frame);
    this.health.draw(frame);
    this.graph.mark(this.health.open ? this.marked : []);
    Object.assign(stage.root.dataset, { epoch: frame.epoch, row: this.summary ? "all" : frame.row });
  }

  close() {
    clearTimeout(this.replot);
    for (const part of [this.feed, this.transport, this.curves.chart, this.inspector.chart, this.health]) part.close();
  }

  /** While an exact frame is on its way, the one on screen stays if it is nearer than any that is held. */
  #frameFor(epoch) {
    const held = this.feed.at(epoch);
    const nearer =
      this.stage.host && this.frame?.row === held.row && Math.abs(this.frame.epoch - epoch) < epoch - held.epoch;
    return nearer ? this.frame : held;
  }

  #build(previous) {
    const { scene, stage, t } = this;
    const onSeek = (epoch) => this.transport.seek(epoch);
    const onSelect = (part) => this.#choose({ selected: part });
    const onChange = () => this.#invalidate();
    const onRow = (row) => {
      if (row !== "all" && scene.result.offered?.includes(row) === false) return;
      if (row !== "all") this.feed.wantRow(row);
      this.#choose({ summary: row === "all" });
    };
    const onResize = (layer, size) => {
      const sizes = scene.graph.layers.map((one, n) => (n === layer ? size : one.size));
      stage.request({ settings: { hidden: sizes.slice(1, -1).filter(Boolean).join() } });
    };
    this.transport = new Transport(
      t,
      { onMove: () => stage.redraw(), onRest: () => stage.report() },
      previous?.transport,
    );
    const onclick = () => stage.request({ page: "step" });
    const now = { epoch: () => this.frame.epoch, picture: () => graphAsSvg(this.graph, stage.palette) };
    const inside = stage.host ? [html("button.inside", { title: t("inside_help"), onclick }, t("inside"))] : [];
    this.transport.element.append(...inside, saveMenu(stage.source, scene.result, t, now));
    this.transport.stride = stage.host ? 1 : scene.stride;
    const onPoints = (points) => stage.request({ settings: { points }, afterwards: { epoch: scene.limit } });
    this.placing = scene.placed && stage.host ? new Placing(scene, t, onPoints, previous?.placing) : undefined;
    this.status = new Status(scene, t, stage.host && ((epochs) => stage.request({ settings: { epochs } })));
    this.toolbar = toolbar(scene, t, { onRow, onEdges: (edges) => this.#choose({ edges }) });
    this.graph = new Graph(scene.graph, t, {
      pictures: scene.result.kind === "surface",
      onSelect,
      onHover: onChange,
      onResize: stage.host && onResize,
    });
    this.legend = html("div.legend");
    this.inspector = new Inspector(scene.graph, t, { onSeek, onSelect });
    this.result = resultCard(scene, t, { onRow, onChange, onTab: () => this.#choose({}), placing: this.placing });
    this.curves = new Curves(t, scene.result, this.feed.curves.length > 4, { onSeek, onScale: () => this.#plot() });
    this.health = new Health(scene, t, {
      onSeek,
      onToggle: () => {
        this.#examine();
        this.resize();
        stage.report();
      },
      onShow: ({ epoch, units }) => {
        this.transport.play(false);
        this.#choose({ marked: units, summary: true });
        onSeek(epoch);
      },
      onTry:
        stage.host &&
        ((settings) => stage.request({ settings, afterwards: { epoch: settings.epochs ?? scene.limit } })),
    });
    this.status.element.append(this.health.line);
    const network = html("section.card.network", {}, this.toolbar.element, this.graph.element, this.legend);
    this.element = html(
      "div.train",
      {},
      html("div.top", {}, this.transport.element, this.status.element),
      html("div.column.wide", {}, network, this.inspector.element, this.health.strip),
      html("div.column", {}, this.result.element, this.health.card, this.curves.element),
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
    this.health.toggle();
    this.element.classList.toggle("bp-examining", this.health.open);
  }

  async #fetchFindings() {
    const packet = await this.stage.source.ask("findings", {}).catch(() => null);
    if (packet) this.health.show(packet.findings);
  }

  #describe(part) {
    return describePart(this.scene.graph, part, this.summary, this.t);
  }

  #choose(choices) {
    Object.assign(this, choices);
    this.#refresh();
    this.stage.report();
  }

  #framesArrived() {
    const { feed, transport } = this;
    transport.setRange(feed.trained, this.#limit, !feed.stopReason && !feed.halted);

    transport.counter.setTotal(feed.stopReason ? feed.trained : this.scene.limit);
    this.status.draw(feed);
    const still = feed.complete || feed.halted;
    if (still && !this.still) this.#fetchFindings();
    this.still = still;
    this.stage.root.dataset.complete = feed.complete;
    this.#refresh(feed.complete ? 0 : REPLOT_MS);
  }

  /** Redraws all that does not change from frame to frame. Charts are slow, so they may wait for more frames. */
  #refresh(wait = 0) {
    const { t, stage, scene, feed } = this;
    const part = this.selected || `u${scene.graph.units.length - scene.graph.layers.at(-1).shown}`;
    const mean = this.summary ? "mean_" : "";
    this.scales = scalesFor([...feed.frames, feed.exact], scene.graph.layers[0].shown);
    this.legend.replaceChildren(
      legendEntry("weights", t(`legend_${this.edges}`), this.scales[this.edges], stage.palette),
      legendEntry("outputs", t(`legend_${mean}outputs`), this.scales.outputs, stage.palette),
      legendEntry("errors", t(`legend_${mean}errors`), this.scales.errors, stage.palette, this.summary),
    );
    this.element.classList.toggle("bp-inspecting", Boolean(this.selected));
    this.toolbar.showRow(this.summary ? "all" : feed.wantedRow);
    this.inspector.select(part, this.#describe(part), stage.palette);
    if (!wait) clearTimeout(this.replot);
    if (!wait || !this.replot) this.replot = setTimeout(() => this.#plot(), wait || 20);
    this.#invalidate();
  }

  #plot() {
    this.replot = 0;
    this.curves.plot(this.feed, this.#limit, this.stage.palette);
    this.health.plot(this.feed.frames, this.#limit, this.stage.palette);
    this.inspector.plot(this.feed.frames, this.#limit, this.stage.palette);
  }

  #invalidate() {
    this.stale = true;
    this.stage.redraw();
  }
}
