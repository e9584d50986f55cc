/** The network. Edges and pictures are on a canvas, which stays fast with hundreds; units and numbers are SVG. */

import { lastOf, compact } from "../core/arrays.js";
import { closest, contextOf, fitCanvas, html, pointIn, setText, svg, markupNodes } from "../core/dom.js";
import { formatShort, formatPrecise } from "../core/format.js";
import { SpriteSheet, inkColour } from "../core/pixels.js";
import { EdgeDrag } from "./edge-drag.js";
import { layOutImage } from "./image-layout.js";
import { LABEL, layOut, partAt } from "./layout.js";
import { UnitMarks, fitText, wrapText } from "./unit-marks.js";

/**
 * @import { Box } from "../core/dom.js"
 * @import { Attributes } from "../core/elements.d.ts"
 * @import { Translate } from "../core/format.js"
 * @import { Palette } from "../core/palette.js"
 * @import { Scale } from "../core/scales.js"
 * @import { Frame, Part, Shape } from "../protocol.d.ts"
 * @import { DragListeners } from "./edge-drag.js"
 * @import { EdgePlace, Layout } from "./layout.js"
 */

const CAPTION_WIDTH = 92;
const OUTPUT_ROOM = 52;
const FINGER = 16; // how far from an edge a touch may land
const NEGATIVE_DASHES = [14, 3]; // so that colour is not the only sign of the sign
const CENTRE_DOTS = [2, 4];

/**
 * @typedef {object} Values One number for each drawn edge (`weights`) or unit (the rest).
 * @property {ArrayLike<number>} weights
 * @property {ArrayLike<number>} biases
 * @property {ArrayLike<number>} outputs
 * @property {ArrayLike<number>} errors
 * @property {ArrayLike<number>} [targets]
 * @property {Frame["pictures"]} [pictures]
 * @property {Frame["pictureScale"]} [pictureScale]
 * @property {Frame["image"]} [image]
 */

/** @typedef {{weights: Scale, outputs: Scale, errors: Scale, pictures?: Scale}} Scales */

/** @typedef {{edges: Set<number>, flow: number}} Highlight The other edges fade. Dots run along these: 1 is forwards. */

export class Graph {
  /** @type {Layout} Empty until the first `resize`. */
  layout = { showsNumbers: false, radius: 0, tile: 0, layerSpacing: 0, columns: [], units: [], edges: [] };
  /** @type {UnitMarks[]} */
  units = [];
  /** @type {(SVGElement | undefined)[]} For each edge that has room for one. */
  labels = [];
  /** @type {{edge: EdgePlace, colour: string, width: number, dashes: number[], opacity: number}[]} What the canvas shows. */
  strokes = [];
  /** @type {Part} */
  hovered = "";
  /** @type {Part} */
  selected = "";
  /** Whether only the selected weight or bias has its number. A change takes a `resize`. */
  hideNumbers = false;
  /** How its numbers are written. */
  format = formatShort;
  pointer = [0, 0];
  flow = svg("g");
  flowing = "";
  wrong = svg("g");
  sheet = new SpriteSheet();
  input = new SpriteSheet();

  /**
   * @param {Shape} shape
   * @param {Translate} t
   * @param {{pictures?: boolean, onSelect: (part: string) => void, onHover: () => void,
   *   onResize?: (layer: number, size: number) => void, drag?: DragListeners}} options
   *   `onResize` offers buttons for a layer's size.
   */
  constructor(shape, t, options) {
    this.shape = shape;
    this.t = t;
    this.options = options;
    this.canvas = html("canvas");
    this.context = contextOf(this.canvas);
    this.marks = svg("svg", { role: "img", "aria-label": t("graph") });
    this.headers = html("div.headers");
    this.tip = html("div.tip", { hidden: true });
    /** @type {Attributes} */
    const listeners = {
      onpointermove: (event) => this.#hover(event),
      onpointerleave: () => this.#hover(null),
      onclick: (event) => this.#partUnder(event) && options.onSelect(this.#partUnder(event)),
    };
    this.element = html("div.graph", listeners, this.canvas, this.marks, this.headers, this.tip);
    const { drag } = options;
    this.drag =
      drag &&
      new EdgeDrag(
        this.element,
        (event) => this.#partUnder(event),
        () => this.selected,
        drag,
      );
  }

  resize() {
    const { shape, element } = this;
    const last = shape.layers.length - 1;
    fitCanvas(this.canvas);
    const widest = Math.min(CAPTION_WIDTH, element.clientWidth / 8);
    const captions = shape.units.map(({ caption, layer }) => {
      const others = shape.units.flatMap((other) => (other.layer === layer ? other.caption : []));
      const lines =
        layer === last && others.length === 1
          ? wrapText(this.context, caption, Math.max(widest, OUTPUT_ROOM))
          : [fitText(this.context, caption, widest, others)];
      return lines.filter(Boolean);
    });
    /** @param {number} layer */
    const room = (layer) =>
      Math.max(
        0,
        ...captions
          .flatMap((lines, n) => (shape.units[n].layer === layer ? lines : []))
          .map((text) => this.context.measureText(text).width),
      );
    this.layout = (shape.image ? layOutImage : layOut)(shape, {
      width: element.clientWidth,
      height: element.clientHeight,
      left: room(0) + 14,
      right: Math.max(room(last), OUTPUT_ROOM) + 12,
      pictures: this.options.pictures,
    });
    this.units = shape.units.map((unit, n) => {
      return new UnitMarks(unit, this.layout.units[n], this.layout, {
        caption: captions[n],
        output: unit.layer === last,
        onlyUnit: shape.layers[unit.layer].shown === 1,
        hideNumbers: this.hideNumbers,
        format: this.format,
      });
    });
    this.labels = this.layout.edges.map(
      ({ label }, n) => label && svg("text", { ...label, class: "bp-edge-label", "data-edge": n }),
    );
    this.flow = svg("g");
    this.flowing = "";
    this.wrong = svg("g");
    this.marks.replaceChildren(
      this.wrong,
      this.flow,
      ...compact(this.labels),
      ...this.units.map((unit) => unit.element),
    );
    this.headers.replaceChildren(
      ...shape.layers.flatMap((_, layer) => this.#header(layer)),
      ...(this.layout.image ? this.#imageNotes(this.layout.image) : []),
    );
  }

  /**
   * @param {Values} values
   * @param {Scales} scales
   * @param {Palette} palette
   * @param {string} selected
   * @param {Highlight} [highlight]
   */
  draw(values, scales, palette, selected, highlight) {
    /** @param {number} n */
    const fade = (n) => (this.context.globalAlpha = !highlight || highlight.edges.has(n) ? 1 : 0.2);
    this.#drawFlow(highlight);
    this.selected = selected;
    this.strokes = [];
    const { context, layout } = this;
    context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    const thickest = layout.showsNumbers ? 7 : Math.min(4.5, Math.max(2.5, layout.layerSpacing / 40));
    const edges = this.#edges;
    edges.forEach((edge, n) => {
      if (edge.onDemand) return;
      const level = scales.weights.level(values.weights[n]) || 0;
      const { to } = this.shape.edges[n];
      fade(n);
      const dashes = this.shape.units[to].layer <= this.shape.fixed ? CENTRE_DOTS : level < 0 ? NEGATIVE_DASHES : [];
      context.setLineDash(dashes);
      const width = 0.8 + thickest * Math.abs(level) ** (scales.weights.log ? 4 : 1);
      if (`e${n}` === selected || `e${n}` === this.hovered) {
        this.#line(edge, palette.ink, width + 6);
        this.#line(edge, palette.paper, width + 3);
      }
      this.#line(edge, palette.weights.colour(level), width);
    });
    context.setLineDash([]);
    this.labels.forEach((label, n) => {
      const spot = edges[n].label;
      if (label && !spot) setText(label, "");
      if (!label || !spot) return;
      const { x, y } = spot;
      const strokeStyle = palette.weights.colour(scales.weights.level(values.weights[n]));
      context.beginPath();
      context.roundRect(x - LABEL.width / 2, y - LABEL.height / 2 + 0.5, LABEL.width, LABEL.height - 1, 7);
      Object.assign(context, { fillStyle: palette.paper, strokeStyle, lineWidth: 1.2, globalAlpha: 1 }).fill();
      label.style.fill = fade(n) < 1 ? palette.muted : "";
      context.stroke();
      setText(label, this.format(values.weights[n]));
    });
    context.globalAlpha = 1;
    this.#drawPictures(values, scales, palette);
    this.units.forEach((unit, n) => {
      unit.draw(n, values, scales, palette, this.t("target"), !this.hideNumbers || `u${n}` === selected);
      unit.element.classList.toggle("bp-selected", `u${n}` === selected);
    });
  }

  /**
   * Rings these units.
   * @param {number[]} units
   */
  mark(units) {
    for (const [n, unit] of this.units.entries()) unit.element.classList.toggle("bp-marked", units.includes(n));
  }

  /**
   * Dots these edges and units, until the next `resize`.
   * @param {{edges: number[], units: number[]}} wrong
   */
  markWrong({ edges, units }) {
    const lines = edges.map((n) => {
      const { x1, y1, x2, y2 } = this.layout.edges[n];
      return svg("line", { x1, y1, x2, y2, class: "bp-wrong-edge", mask: "url(#bp-around-labels)" });
    });
    const holes = this.layout.edges.flatMap(({ label }) =>
      label ? [svg("rect", { ...LABEL, x: label.x - LABEL.width / 2, y: label.y - LABEL.height / 2, rx: 7 })] : [],
    );
    const all = svg("rect", { width: "100%", height: "100%", fill: "white" });
    const mask = svg("mask", { id: "bp-around-labels", maskUnits: "userSpaceOnUse" }, all, holes);
    this.wrong.replaceChildren(...(lines.length ? [mask, ...lines] : []));
    for (const [n, unit] of this.units.entries()) unit.element.classList.toggle("bp-wrong-unit", units.includes(n));
  }

  /**
   * Shows nodes beside the pointer, or nothing.
   * @param {(Node | string)[] | null} nodes
   */
  showTooltip(nodes) {
    this.tip.hidden = !nodes;
    if (!nodes) return;
    const [x, y] = this.pointer;
    const [right, low] = [x > this.element.clientWidth / 2, y > this.element.clientHeight / 2];
    this.tip.replaceChildren(...nodes);
    this.tip.style.transform = `translate(${x}px, ${y}px) translate(${right ? "calc(-100% - 14px)" : "14px"}, ${low ? "-100%" : "0"})`;
  }

  /** The edges as they show now: a shy one only if it or a unit of its own is in question, and a label likewise. */
  get #edges() {
    return this.layout.edges.map((edge, n) => {
      if (!edge.onDemand && (!edge.label || !this.hideNumbers || `e${n}` === this.selected)) return edge;
      const { from, to } = this.shape.edges[n];
      const asked = [`u${from}`, `u${to}`, `e${n}`].some((part) => part === this.hovered || part === this.selected);
      return { ...edge, label: undefined, onDemand: edge.onDemand && !asked };
    });
  }

  /** @param {Highlight} [highlight] */
  #drawFlow(highlight) {
    const edges = highlight?.flow ? [...highlight.edges] : [];
    const flowing = edges.length ? `${highlight?.flow} ${edges}` : "";
    if (flowing === this.flowing) return;
    this.flowing = flowing;
    const style = `animation-direction: ${highlight && highlight.flow < 0 ? "reverse" : "normal"}`;
    this.flow.replaceChildren(
      ...edges.map((n) => {
        const { x1, y1, x2, y2 } = this.layout.edges[n];
        return svg("line", { x1, y1, x2, y2, pathLength: 1, class: "bp-flow", style });
      }),
    );
  }

  /** @param {EdgePlace} edge @param {string} colour @param {number} width */
  #line(edge, colour, width) {
    const { context } = this;
    const { x1, y1, x2, y2 } = edge;
    this.strokes.push({ edge, colour, width, dashes: context.getLineDash(), opacity: context.globalAlpha });
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.beginPath();
    context.moveTo(x1, y1);
    context.lineTo(x2, y2);
    context.stroke();
  }

  /**
   * A hidden unit's picture is its output over the plane or, after an image, its weights.
   * @param {Values} values
   * @param {Scales} scales
   * @param {Palette} palette
   */
  #drawPictures({ pictures, pictureScale, image }, scales, palette) {
    if (!pictures?.length) return;
    const { context, layout, sheet, shape, t } = this;
    const places = layout.units.filter((unit) => unit.tile);
    const { pictures: scale } = scales;
    /** @type {(value: number) => number[]} */
    const colourOf =
      scale && pictureScale
        ? (value) => palette.pictures.channels[palette.pictures.index(scale.level((value * pictureScale[0]) / 127))]
        : (value) => palette.outputs.channels[127 + value];
    /** @param {SpriteSheet} from @param {number} n @param {Box} box */
    const boxed = (from, n, [left, top, width, height]) => {
      /** @type {Box} */
      const box = [Math.round(left) + 0.5, Math.round(top) + 0.5, width, height];
      from.draw(context, n, box);
      context.strokeRect(...box);
    };
    Object.assign(context, { strokeStyle: palette.muted, lineWidth: 1 });
    sheet.fill(pictures, Math.sqrt(pictures.length / places.length), colourOf);
    for (const [n, { entryX, y }] of places.entries())
      boxed(sheet, n, [entryX, y - layout.tile / 2, layout.tile, layout.tile]);
    if (!scale || !layout.image || !this.pictureNote) return;
    setText(this.pictureNote, t("picture_note", { count: shape.layers[0].size, limit: formatPrecise(scale.limit) }));
    if (!image) return;
    this.input.fill(image, shape.image, inkColour(palette));
    boxed(this.input, 0, layout.image);
  }

  /** @param {Box} image */
  #imageNotes([, top, side]) {
    /** @param {number} y @param {string} text */
    const note = (y, text) => html("div.image-note", { style: `top: ${y}px; width: ${side + 14}px` }, text);
    const left = lastOf(this.layout.columns) + this.layout.radius + 68;
    const style = `top: 22px; left: ${left}px; word-spacing: ${this.layout.oneLine ? 30 : 0}px`;
    const columns = html("div.image-note", { style }, markupNodes(this.t("spelled")));
    this.pictureNote = note(top - 70, "");
    return [this.pictureNote, note(top + side + 10, this.t("image_note")), columns];
  }

  /** @param {number} index */
  #header(index) {
    const { t, shape, layout } = this;
    const { title, size, shown } = shape.layers[index];
    const style = `left: ${layout.columns[index]}px`;
    const resizable =
      this.options.onResize &&
      shape.resizable &&
      index > 0 &&
      index < shape.layers.length - 1 &&
      layout.layerSpacing >= 70;
    /** @param {string} key @param {string} sign @param {number} by */
    const button = (key, sign, by) => {
      const label = t(key, { layer: title });
      const onclick = () => this.options.onResize?.(index, size + by);
      return (
        resizable &&
        html("button", { "aria-label": label, title: label, disabled: size + by > shape.most, onclick }, sign)
      );
    };
    const count = html("span", {}, button("remove_unit", "−", -1), String(size), button("add_unit", "+", 1));
    const note = layout.layerSpacing >= 95 ? t("folded", { shown, size }) : `${shown}/${size}`;
    return [
      html("div.header", { style }, html("b", {}, layout.layerSpacing >= 62 || !index ? title : ""), count),
      ...(shown && shown < size ? [html("div.folded", { style, title: t("folded", { shown, size }) }, note)] : []),
    ];
  }

  /** @param {MouseEvent | null} event */
  #partUnder(event) {
    if (!event || closest(event.target, "button")) return "";
    const slack = event instanceof PointerEvent && event.pointerType === "touch" ? FINGER : undefined;
    return partAt({ ...this.layout, edges: this.#edges }, ...pointIn(this.element, event), slack);
  }

  /** @param {MouseEvent | null} event */
  #hover(event) {
    const part = this.drag?.draggedPart || this.#partUnder(event);
    if (!part && !this.hovered) return;
    this.hovered = part;
    if (event) this.pointer = pointIn(this.element, event);
    this.element.style.cursor = this.options.drag?.isDraggable(part) ? "ns-resize" : part ? "pointer" : "";
    this.options.onHover();
  }
}
