/** A slide: a non-interactive copy of a view under a heading, laid out at 16:9 outside the window. */

import { html, sleep } from "../core/dom.js";
import { Player } from "../core/player.js";
import { graphShapes, planeShapes } from "./canvases.js";
import { asSvg } from "./svg-file.js";

/**
 * @import { ChartSet } from "../charts/chart-set.js"
 * @import { Plane } from "../charts/plane.js"
 * @import { Children } from "../core/elements.d.ts"
 * @import { View } from "../core/player.js"
 * @import { Source } from "../core/source.js"
 * @import { Graph } from "../graph/graph.js"
 * @import { Scene } from "../protocol.d.ts"
 * @import { Redrawn } from "./svg-file.js"
 */

const PICTURE_WIDTH = 1920;
/** Pairs of a layout width and a font size for equations. The first in which everything fits is used. */
const SIZES = [
  ...[19, 17, 15, 14, 13].map((fontSize) => [960, fontSize]),
  ...[1120, 1280, 1600, 1920].map((n) => [n, 14]),
];

/** @type {Source} Never responds. A copy is given the data that its original has fetched. */
const NO_SOURCE = { request: () => new Promise(() => {}), ofRun: () => NO_SOURCE };

export class Slide {
  /** The size at which the copy was last fitted. */
  size = "";
  heading = html("div.slide-heading");
  element = html("div.slide", { inert: true, "aria-hidden": "true" });
  player = new Player(this.element, { still: true });
  /** @type {{graph?: Graph, planes: (Plane | undefined)[]}} The parts that are drawn on canvases. */
  parts = { planes: [] };
  /** @type {{own: ChartSet, original: ChartSet} | undefined} */
  charts;
  /** @type {Map<Element, SVGElement[]>} Plotly's own SVG of each chart. */
  plots = new Map();

  /**
   * @template {View & {scene: Scene, charts?: ChartSet}} V
   * @param {V} view
   * @returns {V} A second view of the same scene, at the same moment.
   */
  copy(view) {
    const Page = /** @type {new (scene: Scene, player: Player, source: Source) => V} */ (view.constructor);
    const moment = Object.fromEntries(Object.entries(view.moment).map(([name, value]) => [name, String(value)]));
    document.body.append(this.element);
    this.player.root.prepend(this.heading);
    this.player.show(Page, { ...view.scene, moment: { ...view.scene.moment, ...moment, enlarged: "" } }, NO_SOURCE);
    const copy = /** @type {V} */ (this.player.view);
    if (copy.charts && view.charts) {
      copy.charts.still = true;
      this.charts = { own: copy.charts, original: view.charts };
    }
    return copy;
  }

  /**
   * Draws the copy in its present state.
   * @param {string | undefined} title
   * @param {...Children} notes
   */
  async draw(title, ...notes) {
    this.heading.replaceChildren(html("b", {}, title), ...notes.map((note) => html("span", {}, note)));
    for (const [width, fontSize] of SIZES) {
      this.element.style.cssText = `width: ${width}px; height: ${(9 * width) / 16}px; --bp-type: ${fontSize}px`;
      this.player.view?.draw();
      const boxes = [
        this.element,
        ...this.element.querySelectorAll(".bp-panel, .bp-matrix, .bp-layer-table, .bp-stage"),
      ];
      if (boxes.every((box) => box.scrollHeight <= box.clientHeight + 2 && box.scrollWidth <= box.clientWidth + 2))
        break;
    }
    const size = `${this.element.clientWidth} ${this.heading.clientHeight} ${this.parts.graph?.element.clientHeight}`;
    if (size !== this.size) await this.#fit();
    this.size = size;
    this.player.view?.draw();
  }

  /** @param {HTMLElement} [part] */
  svg(part = this.player.root) {
    const { graph, planes } = this.parts;
    const { palette } = this.player;
    /** @type {Redrawn} */
    const redrawn = new Map();
    if (graph) redrawn.set(graph.canvas, () => graphShapes(graph, palette));
    for (const plane of planes) if (plane) redrawn.set(plane.element, () => planeShapes(plane, palette));
    for (const [plot, shapes] of this.plots) redrawn.set(plot, () => shapes);
    return asSvg(part, redrawn, PICTURE_WIDTH);
  }

  close() {
    this.player.close();
    this.element.remove();
  }

  /** Fits the copy to the slide, waits for its charts to be drawn, and takes their SVG. */
  async #fit() {
    await this.charts?.own.copy(this.charts.original);
    this.player.fit();
    await sleep(80);
    for (const chart of this.charts?.own.all.values() ?? []) {
      if (!chart.isVisible || !chart.figure) continue;
      chart.overlay.avoidOverlap = true;
      const shapes = /** @type {SVGElement[]} */ ([...(await chart.asSvg()).children]);
      this.plots.set(chart.plot.querySelector(".plot-container") ?? chart.plot, shapes);
    }
  }
}
