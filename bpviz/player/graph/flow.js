/** While a run plays, dots cross the graph layer by layer: values forward, and then errors back. */

import { contextOf, fitCanvas, html } from "../core/dom.js";

/**
 * @import { Palette } from "../core/palette.js"
 * @import { Graph, Scales, Values } from "./graph.js"
 */

const PASS_MS = 1500; // through all the layers, whatever the speed of playback
const MIN_RADIUS = 2;

export class Flow {
  /** @type {{values: Values, scales: Scales, palette: Palette} | undefined} The values that the graph shows. */
  shown;
  canvas = html("canvas.flowing");
  context = contextOf(this.canvas);
  reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  animationId = 0;

  /**
   * @param {Graph} graph
   * @param {boolean} flowsBack Whether the method sends errors back.
   */
  constructor(graph, flowsBack) {
    const { layers, units, edges, fixed } = graph.shape;
    const gaps = layers
      .map((_, layer) => ({ layer, edges: [...edges.keys()].filter((n) => units[edges[n].to].layer === layer) }))
      .filter((gap) => gap.edges.length);
    this.graph = graph;
    this.gaps = gaps.length;
    this.stages = [
      ...gaps.map((gap) => ({ ...gap, forward: true })),
      ...gaps
        .filter((gap) => flowsBack && gap.layer > fixed)
        .map((gap) => ({ ...gap, forward: false }))
        .reverse(),
    ];
    graph.canvas.after(this.canvas);
  }

  /** @param {boolean} playing */
  play(playing) {
    const flowing = playing && !this.reducedMotion.matches && this.gaps > 0;
    if (flowing === Boolean(this.animationId)) return;
    cancelAnimationFrame(this.animationId);
    this.animationId = flowing ? requestAnimationFrame((now) => this.#tick(now, now)) : 0;
    if (!flowing) this.canvas.removeAttribute("data-flow");
  }

  /** @param {number} now @param {number} start */
  #tick(now, start) {
    this.animationId = requestAnimationFrame((next) => this.#tick(next, start));
    if (!this.shown) return;
    const { canvas, context, graph } = this;
    const { values, scales, palette } = this.shown;
    const stages = (this.gaps * (now - start)) / PASS_MS;
    const { edges, forward } = this.stages[Math.floor(stages) % this.stages.length];
    const along = forward ? stages % 1 : 1 - (stages % 1);
    const kind = forward ? "outputs" : "errors";
    const maxRadius = graph.layout.showsNumbers ? 7 : 3.5;
    canvas.dataset.flow = forward ? "forward" : "back";
    if (canvas.width !== graph.canvas.width || canvas.height !== graph.canvas.height) fitCanvas(canvas);
    context.clearRect(0, 0, canvas.width, canvas.height);
    for (const n of edges) {
      const { x1, y1, x2, y2, inMap } = graph.layout.edges[n];
      const level = scales[kind].level(values[kind][graph.shape.edges[n][forward ? "from" : "to"]]);
      if (!level || inMap) continue;
      context.fillStyle = palette[kind].colour(Math.sign(level));
      context.beginPath();
      context.arc(
        x1 + along * (x2 - x1),
        y1 + along * (y2 - y1),
        MIN_RADIUS + (maxRadius - MIN_RADIUS) * Math.abs(level),
        0,
        2 * Math.PI,
      );
      context.fill();
    }
  }
}
