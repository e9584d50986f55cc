/** The result card for handwritten digits: the confusion matrix, the misclassified digits, and a pad to draw on. */

import { lastOf } from "../core/arrays.js";
import { contextOf, fitCanvas, html, pointIn, segmentedButtons, setText } from "../core/dom.js";
import { formatInteger, formatPercent, formatShort } from "../core/format.js";
import { keep, kept } from "../core/kept.js";
import { KeyboardCrosshair } from "../core/keyboard-crosshair.js";
import { SpriteSheet, inkColour } from "../core/pixels.js";
import { Confusion } from "./confusion.js";

/**
 * @import { Point } from "../core/dom.js"
 * @import { Translate } from "../core/format.js"
 * @import { Palette } from "../core/palette.js"
 * @import { Frame, ImagesFrame, ResultScene, Row } from "../protocol.d.ts"
 * @import { ResultListeners } from "./result-card.js"
 */

const MAX_POINTS = 400;
const POOR_ACCURACY = 0.8;
const TABS = /** @type {const} */ (["matrix", "misread", "pad"]);

/** The tab's drawn digit as a row, or "" if the pad is empty. */
export function drawnRow() {
  return kept.strokes?.length ? `d${kept.strokes.join(";")}` : "";
}

/**
 * The strokes of a drawn digit's row.
 * @param {string} row
 */
function strokesOf(row) {
  const strokes = row.slice(1).split(";");
  return strokes.map((stroke) => Array.from(stroke.matchAll(/([^,]+),([^,]+)/g), ([, x, y]) => [Number(x), Number(y)]));
}

class Gallery {
  /** @type {{button: HTMLButtonElement, canvas: HTMLCanvasElement, label: HTMLElement}[]} */
  items = [];

  /** @param {ResultScene} scene @param {Translate} t @param {ResultListeners} listeners */
  constructor(scene, t, { onRow }) {
    this.scene = scene;
    this.t = t;
    this.onRow = onRow;
    this.sheet = new SpriteSheet();
    this.count = html("div.hint");
    this.list = html("div.gallery");
    this.element = html("div.tab", {}, this.list, this.count);
  }

  /** @param {ImagesFrame} frame @param {Row} chosen @param {Palette} palette */
  draw({ misread, misreadImages, misreadCount }, chosen, palette) {
    const classes = this.scene.result.classes ?? [];
    this.sheet.fill(misreadImages, this.scene.graph.image, inkColour(palette));
    for (let n = 0; n < misread.length / 3; n++) {
      this.items[n] ??= this.#item();
      const { button, canvas, label } = this.items[n];
      const [number, actual, predicted] = misread.subarray(3 * n);
      button.hidden = !number;
      button.value = String(number - 1);
      button.title = this.t("misread_help", { actual: classes[actual], given: classes[predicted] });
      button.setAttribute("aria-pressed", String(number - 1 === chosen));
      setText(label, `${classes[actual]} → ${classes[predicted]}`);
      this.sheet.draw(contextOf(canvas), n, [0, 0, canvas.width, canvas.height]);
    }
    const { heldRows, trainingRows } = this.scene.result;
    const counts = { count: formatInteger(misreadCount[0]), size: formatInteger(heldRows || trainingRows) };
    setText(this.count, this.t(heldRows ? "misread_held" : "misread_count", counts));
  }

  #item() {
    const [canvas, label] = [html("canvas", { width: 60, height: 60 }), html("span")];
    const button = html("button", { onclick: () => this.onRow(Number(button.value)) }, canvas, label);
    this.list.append(button);
    return { button, canvas, label };
  }
}

/** A pad to draw a digit on. Python centres and scales the strokes, and sends them through the network like a row. */
class Pad {
  /** @type {number[][][]} */
  strokes;
  drawing = false;

  /** @param {ResultScene} scene @param {Translate} t @param {ResultListeners} listeners */
  constructor(scene, t, { onRow, onChange, onSeek }) {
    this.scene = scene;
    this.t = t;
    if (typeof scene.row === "string") keep({ strokes: strokesOf(scene.row) }); // a link brought its own digit
    this.strokes = [...(kept.strokes ?? [])];
    /** @param {Point} place */
    const extend = (place) => {
      if (!this.drawing) return;
      const [stroke, point] = [lastOf(this.strokes), place.map(Math.round)];
      const moved = !stroke.length || Math.hypot(point[0] - lastOf(stroke)[0], point[1] - lastOf(stroke)[1]) > 4;
      if (moved && this.strokes.flat().length < MAX_POINTS) stroke.push(point);
      onChange();
    };
    /** @param {Point} place */
    const startStroke = (place) => {
      this.drawing = true;
      this.strokes.push([]);
      extend(place);
    };
    const endStroke = () => {
      if (!this.drawing) return;
      this.drawing = false;
      keep({ strokes: this.strokes.filter((stroke) => stroke.length) });
      onRow(drawnRow());
    };
    this.canvas = html("canvas", {
      onpointerdown: (event) => {
        this.canvas.setPointerCapture(event.pointerId);
        startStroke(pointIn(this.canvas, event));
      },
      onpointermove: (event) => this.canvas.hasPointerCapture(event.pointerId) && extend(pointIn(this.canvas, event)),
      onpointerup: endStroke,
      onpointercancel: endStroke,
    });
    const pad = html("div.pad", { onblur: endStroke }, this.canvas);
    new KeyboardCrosshair(pad, {
      help: t("pad_keys"),
      box: () => [0, 0, pad.clientWidth, pad.clientHeight],
      onPress: (place) => (this.drawing ? endStroke() : startStroke(place)),
      onMove: extend,
    });
    const clear = () => {
      this.strokes = [];
      this.drawing = false;
      keep({ strokes: [] });
      if (this.isChosen) onRow(0);
      onChange();
    };
    this.prediction = html("b", { role: "status" });
    this.caveat = html("span");
    this.skip = html("button.link", { onclick: () => onSeek?.(Infinity) }, t("pad_skip"));
    this.element = html(
      "div.tab",
      {},
      pad,
      html("div.heading", {}, this.prediction, html("button", { onclick: clear }, t("clear"))),
      html("div.hint", {}, this.caveat, " ", this.skip),
    );
  }

  /** @param {Frame} frame @param {Row} chosen @param {Palette} palette */
  draw(frame, chosen, palette) {
    const context = fitCanvas(this.canvas);
    Object.assign(context, { strokeStyle: palette.ink, lineWidth: 12, lineCap: "round", lineJoin: "round" });
    for (const stroke of this.strokes) {
      context.beginPath();
      for (const [x, y] of [...stroke.slice(0, 1), ...stroke]) context.lineTo(x, y);
      context.stroke();
    }
    const classes = this.scene.result.classes ?? [];
    const [predicted] = frame.verdict;
    const read = {
      digit: classes[predicted],
      output: formatShort(frame.outputs[frame.outputs.length - classes.length + predicted]),
    };
    const [, accuracy] = frame.scores;
    const caveat = this.t(frame.epoch ? "pad_poor" : "pad_untrained", { accuracy: formatPercent(accuracy) });
    this.isChosen = typeof chosen === "string";
    setText(this.prediction, this.isChosen && this.strokes.length ? this.t("pad_answer", read) : this.t("pad_help"));
    setText(this.caveat, accuracy < POOR_ACCURACY ? caveat : "");
    this.skip.hidden = accuracy >= POOR_ACCURACY || frame.epoch > 0;
  }
}

export class Digits {
  /** @param {ResultScene} scene @param {Translate} t @param {ResultListeners} listeners */
  constructor(scene, t, listeners) {
    const tabs = {
      matrix: new Confusion(scene, t, listeners),
      misread: new Gallery(scene, t, listeners),
      pad: new Pad(scene, t, listeners),
    };
    const sets = html("span", {}, tabs.matrix.key);
    this.confusion = tabs.matrix;
    this.tab = /** @type {Confusion | Gallery | Pad} */ (tabs.matrix);
    /** The open tab, as the URL holds it. */
    this.tabs = "";
    /** @param {keyof typeof tabs} name */
    const open = (name) => {
      this.tab = tabs[name];
      this.tabs = name === "matrix" ? "" : name;
      sets.hidden = name !== "matrix";
      this.element.replaceChildren(this.tab.element);
    };
    const options = TABS.filter((name) => name !== "pad" || scene.result.hasPad).map((value) => ({
      value,
      label: t(`tab_${value}`),
    }));
    this.element = html("div.tab");
    const first = options.find(({ value }) => value === scene.moment?.tabs)?.value ?? "matrix";
    this.title = segmentedButtons(options, first, (name) => {
      open(name);
      if (name === "pad" && drawnRow()) listeners.onRow(drawnRow());
      listeners.onTab?.();
    });
    this.key = sets;
    open(first);
  }

  get matrix() {
    return this.confusion.matrix;
  }

  resize() {}

  /** @param {Frame} frame @param {Row} chosen @param {Palette} palette */
  draw(frame, chosen, palette) {
    this.tab.draw(frame, chosen, palette);
  }
}
