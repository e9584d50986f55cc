/** While a run plays, marks cross the graph layer by layer: small dots for the outputs, then diamonds for the errors. */

import { contextOf, fitCanvas, html } from "../core/dom.js";

/**
 * @import { Palette } from "../core/palette.js"
 * @import { Graph, Scales, Values } from "./graph.js"
 */

const [FORWARD_MS, BACKWARD_MS] = [900, 2100]; // through all the layers, whatever the speed of playback
/** The least and the greatest radius, in a graph with large units and in one with small ones. */
const RADII = { outputs: { large: [2, 5], small: [1.5, 3] }, errors: { large: [5, 13], small: [3, 6] } };
const DIAMOND = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];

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
    const duration = FORWARD_MS + (this.stages.length > this.gaps ? BACKWARD_MS : 0);
    const time = (now - start) % duration;
    const back = this.stages.length - this.gaps;
    const stages =
      time < FORWARD_MS ? (this.gaps * time) / FORWARD_MS : this.gaps + (back * (time - FORWARD_MS)) / BACKWARD_MS;
    const { edges, forward } = this.stages[Math.floor(stages)];
    const along = forward ? stages % 1 : 1 - (stages % 1);
    const kind = forward ? "outputs" : "errors";
    const [least, most] = RADII[kind][graph.layout.showsNumbers ? "large" : "small"];
    canvas.dataset.flow = forward ? "forward" : "back";
    if (canvas.width !== graph.canvas.width || canvas.height !== graph.canvas.height) fitCanvas(canvas);
    context.clearRect(0, 0, canvas.width, canvas.height);
    for (const n of edges) {
      const { x1, y1, x2, y2, inMap, onDemand } = graph.layout.edges[n];
      const value = values[kind][graph.shape.edges[n][forward ? "from" : "to"]];
      if (!value || inMap) continue;
      const radius = least + (most - least) * Math.abs(scales[kind].level(value));
      const [x, y] = [x1 + along * (x2 - x1), y1 + along * (y2 - y1)];
      context.fillStyle = context.strokeStyle = palette[kind].colour(Math.sign(value));
      context.beginPath();
      if (forward) context.arc(x, y, radius, 0, 2 * Math.PI);
      else for (const [dx, dy] of DIAMOND) context.lineTo(x + radius * dx, y + radius * dy);
      context.fill();
      if (forward || onDemand || !graph.layout.showsNumbers) continue;
      // An error leaves a trail along its edge, back to the unit that it comes from.
      context.beginPath();
      context.moveTo(x, y);
      context.lineTo(x2, y2);
      Object.assign(context, { lineWidth: 0.5 * radius, lineCap: "round" }).stroke();
    }
  }
}
