/**
 * Shows any of Python's figures with Plotly. A redraw costs most of a screen frame, so Plotly runs only when the
 * figure,
 * the size or the theme changes, and what follows playback is drawn in an overlay.
 */

import { html, pointIn, saveFile, sleep } from "../core/dom.js";
import { RETRY_MS } from "../core/source.js";
import { listenForClicks, listenToPlotly } from "./chart-input.js";
import { ChartStatus } from "./chart-status.js";
import { ChartTools } from "./chart-tools.js";
import { FigureLoader } from "./figure-loader.js";
import { withSize, withTheme, withView } from "./figure.js";
import { Overlay, dotsIn3d } from "./overlay.js";
import { pictureOf, savedAppearance, svgOf } from "./picture.js";
import { hasWebGl, loadPlotly } from "./plotly.js";

/**
 * @import { FigureQuery } from "../protocol.d.ts"
 * @import { ChartSet } from "./chart-set.js"
 * @import { FigureRequest } from "./figure-loader.js"
 * @import { Figure, Plot, Plotly } from "./types.d.ts"
 * @import { ChartView } from "./figure.js"
 * @import { Dot } from "./overlay.js"
 */

/**
 * @typedef {object} ChartListeners
 * @property {(x: number) => unknown} [onClick] It may return a function that undoes it, for a double click.
 * @property {(customdata: number) => void} [onPoint]
 * @property {(figure: Figure | undefined) => void} [onFigure]
 */

/**
 * @typedef {Omit<FigureRequest, "query"> & {query?: Omit<FigureQuery, "chart">} & Pick<ChartView, "span" | "log">}
 *   ChartRequest
 */

const CONFIG = {
  displayModeBar: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: false,
  showAxisDragHandles: false,
};

export class Chart {
  /** @type {ChartListeners} */
  listeners = {};
  /** @type {ChartRequest | undefined} */
  request;
  /** @type {Figure | undefined} */
  figure;
  /** @type {Plotly | undefined} */
  plotly;
  /** @type {{figure?: Figure, appearance?: string}} What Plotly last drew. */
  drawn = {};
  /** Resolves when Plotly has drawn all that it was given. */
  drawing = Promise.resolve();
  /** @type {Plot} */
  plot = html("div.plot", { role: "img" });
  overlay = new Overlay();
  /** Drawing can change the layout, which an observer may not do within the frame that it reports. */
  resizeObserver = new ResizeObserver(() => requestAnimationFrame(() => this.#update()));

  /** @param {string} name @param {ChartSet} set */
  constructor(name, set) {
    this.name = name;
    this.set = set;
    /** @type {HTMLElement} */
    this.element = html("div.chart", { "data-chart": name });
    this.status = new ChartStatus(this.element, set.player.t);
    this.tools = new ChartTools(set.player.t, {
      onReset: () => this.zoomTo([]),
      onSave: (format) => this.#save(format).catch(() => this.status.showNote("chart.not_saved")),
      onEnlarge: (enlarged) => {
        set.enlarged = enlarged ? name : "";
        this.#viewChanged();
      },
    });
    this.loader = new FigureLoader({
      onFigure: (figure) => this.#setFigure(figure),
      onFailure: (error) => {
        this.#setFigure(undefined);
        this.status.showError(error);
      },
    });
    const { plot, overlay, status, tools } = this;
    listenForClicks(plot, {
      xAt: (event) => overlay.xAt(pointIn(this.contents, event)),
      onClick: (x) => this.listeners.onClick?.(x),
      onDoubleClick: () => this.zoomTo([]),
    });
    plot.append(overlay.ahead, overlay.line, overlay.marks);
    /** @type {HTMLElement} Moves into a dialog while the chart is enlarged. */
    this.contents = html("div.chart-contents", {}, plot, status.note, tools.element);
    this.element.append(this.contents);
    this.resizeObserver.observe(this.contents);
  }

  /**
   * Shows a figure, which is fetched as soon as the chart is visible.
   * @param {ChartRequest | undefined} request
   */
  show(request) {
    this.request = request;
    this.#update();
  }

  /** @param {number} epoch */
  cursor(epoch) {
    this.overlay.epoch = epoch;
    if (this.figure?.layout.meta?.x === "epoch") this.overlay.draw();
  }

  /** @param {Dot[]} dots */
  mark(dots) {
    this.overlay.dots = dots;
    if (this.figure?.layout.scene) this.#drawSoon();
    else this.overlay.draw();
  }

  /** @param {number[]} zoom An empty list shows the whole figure. */
  zoomTo(zoom) {
    if (zoom.length) this.set.zooms.set(this.name, zoom);
    else this.set.zooms.delete(this.name);
    this.#viewChanged();
  }

  /** The chart without its cursor and its dots, as SVG. */
  async asSvg() {
    await this.#drawSoon();
    return svgOf(this.#plotlyOrFail, this.#figureToDraw());
  }

  close() {
    this.resizeObserver.disconnect();
    this.show(undefined);
    this.figure = undefined;
    this.plotly?.purge(this.plot);
  }

  get isVisible() {
    return this.element.clientWidth > 0 && this.element.clientHeight > 0;
  }

  get #zoom() {
    return this.set.zooms.get(this.name) ?? [];
  }

  get #playing() {
    return Boolean(this.set.player.view?.playback?.playing);
  }

  #viewChanged() {
    this.#update();
    this.set.player.report();
  }

  /** @param {Figure | undefined} figure */
  #setFigure(figure) {
    this.figure = figure;
    this.listeners.onFigure?.(figure);
    this.#drawSoon();
  }

  #update() {
    const { request, set, loader } = this;
    if (!request || !this.isVisible) return loader.want(undefined);
    this.tools.place(this.element, this.contents, set.enlarged === this.name);
    this.tools.reset.hidden = !this.#zoom.length;
    // Python sends more points for a range of epochs that is zoomed into.
    const zoom = this.#zoom.length === 2 ? this.#zoom.join(":") : "";
    if (!set.still) loader.want({ ...request, query: { ...request.query, chart: this.name, zoom } });
    if (loader.outdated && loader.busy) this.status.setState("waiting");
    this.#drawSoon();
  }

  #drawSoon() {
    this.drawing = this.drawing.then(() => this.#draw()).catch(reportError);
    return this.drawing;
  }

  async #draw() {
    if (!this.request || !this.isVisible) return;
    this.plotly ??= await loadPlotly(() => this.#whenPaused()).catch(() => undefined);
    const { plotly, plot, figure, overlay, loader, contents, set } = this;
    if (!plotly) {
      this.status.showNote("chart.no_plotly");
      return void setTimeout(() => this.#update(), RETRY_MS);
    }
    const unable = figure?.layout.scene && !hasWebGl();
    if (unable) this.status.showNote("chart.no_webgl");
    if (!figure || unable) {
      this.status.setState(loader.busy ? "waiting" : "empty");
      return;
    }
    const dots = figure.layout.scene && !this.#playing && overlay.dots;
    const appearance = JSON.stringify([
      this.#view,
      contents.clientWidth,
      contents.clientHeight,
      set.player.palette.dark,
      dots,
    ]);
    if (figure !== this.drawn.figure || appearance !== this.drawn.appearance) {
      const first = !plot.on;
      this.drawn = { figure, appearance };
      await plotly.react(plot, { ...this.#figureToDraw(), config: CONFIG });
      if (first) this.#listen();
      plot.ariaLabel = figure.layout.title?.text.replace(/<[^>]*>/g, "") ?? "";
      overlay.measure(plot, this.#zoom.length > 0);
    }
    if (loader.outdated && !set.still) return;
    this.status.showNote("");
    this.status.setState(loader.busy ? "growing" : "drawn");
  }

  /** Resolves when playback is paused. It never does for a chart that has been removed, so that one loads nothing. */
  async #whenPaused() {
    while (this.#playing) {
      this.status.showNote("chart.paused_first");
      await sleep(100);
    }
    if (!this.element.isConnected) await new Promise(() => {});
  }

  /** @returns {ChartView} */
  get #view() {
    const { span, log } = this.request ?? {};
    return { zoom: this.#zoom, hidden: this.set.hidden.get(this.name) ?? [], span, log };
  }

  /**
   * @param {object} [appearance] Overrides the size and the font that the chart has on screen.
   * @returns {Figure}
   */
  #figureToDraw(appearance) {
    const { contents, set, figure = { data: [], layout: {} } } = this;
    const seen = withTheme(withView(figure, this.#view), set.player.palette.dark);
    const dots = this.overlay.dots.filter((dot) => seen.data[dot.trace]?.visible !== "legendonly");
    if (seen.layout.scene && !this.#playing) seen.data.push(dotsIn3d(dots));
    const titled = set.enlarged === this.name;
    const [width, height, family] = [
      contents.clientWidth,
      contents.clientHeight,
      getComputedStyle(contents).fontFamily,
    ];
    return withSize(seen, { width, height, family, size: titled ? 16 : 12, titled, ...appearance });
  }

  get #plotlyOrFail() {
    if (!this.plotly) throw new Error(this.set.player.t("chart.not_saved"));
    return this.plotly;
  }

  #listen() {
    listenToPlotly(this.plot, {
      onZoom: (zoom) => this.zoomTo(zoom),
      onHide: (traces) => {
        this.set.hidden.set(this.name, traces);
        this.#viewChanged();
      },
      onPoint: (customdata) => this.listeners.onPoint?.(customdata),
    });
  }

  /** @param {string} format */
  async #save(format) {
    await this.#drawSoon();
    const { data, layout } = this.#figureToDraw(savedAppearance(this.contents));
    const figure = { data, layout: { ...layout, ...this.overlay.asLayout(this.set.player.palette) } };
    saveFile(await pictureOf(this.#plotlyOrFail, figure, format), `${this.name}.${format}`);
  }
}
