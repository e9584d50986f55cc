/** The result card for handwritten digits: the confusion matrix, the misread digits, and a pad to draw on. */

import { Confusion } from "./confusion.js";
import { fitCanvas, html, pointIn, setText, switcher } from "../core/dom.js";
import { brief, whole } from "../core/format.js";
import { KeyPointer } from "../core/key-pointer.js";
import { Sheet, inkColour } from "../core/pixels.js";

const MOST_POINTS = 400;

class Gallery {
  constructor(scene, t, { onRow }) {
    Object.assign(this, { scene, t, onRow, sheet: new Sheet(), items: [] });
    this.count = html("div.hint");
    this.list = html("div.gallery");
    this.element = html("div.tab", {}, this.list, this.count);
  }

  draw({ misread, misreadImages, misreadCount }, chosen, palette) {
    const { classes } = this.scene.result;
    this.sheet.fill(misreadImages, this.scene.graph.image, inkColour(palette));
    for (let n = 0; n < misread.length / 3; n++) {
      this.items[n] ??= this.#item();
      const { button, canvas, label } = this.items[n];
      const [number, actual, given] = misread.subarray(3 * n);
      button.hidden = !number;
      button.value = number - 1;
      button.title = this.t("misread_help", { actual: classes[actual], given: classes[given] });
      button.setAttribute("aria-pressed", number - 1 === chosen);
      setText(label, `${classes[actual]} → ${classes[given]}`);
      this.sheet.draw(canvas.getContext("2d"), n, [0, 0, canvas.width, canvas.height]);
    }
    setText(this.count, this.t("misread_count", { count: whole(misreadCount[0]) }));
  }

  #item() {
    const [canvas, label] = [html("canvas", { width: 60, height: 60 }), html("span")];
    const button = html("button", { onclick: () => this.onRow(Number(button.value)) }, canvas, label);
    this.list.append(button);
    return { button, canvas, label };
  }
}

/** Python centres and scales the strokes, and sends them through the network like a row. */
class Pad {
  constructor(scene, t, { onRow, onChange }) {
    Object.assign(this, { scene, t, strokes: [] });
    const extend = (place) => {
      if (!this.down) return;
      const [stroke, point] = [this.strokes.at(-1), place.map(Math.round)];
      const moved = !stroke.length || Math.hypot(point[0] - stroke.at(-1)[0], point[1] - stroke.at(-1)[1]) > 4;
      if (moved && this.strokes.flat().length < MOST_POINTS) stroke.push(point);
      onChange();
    };
    const press = (place) => {
      this.down = true;
      this.strokes.push([]);
      extend(place);
    };
    const lift = () => {
      if (this.down) onRow(`d${this.strokes.filter((stroke) => stroke.length).join(";")}`);
      this.down = false;
    };
    this.canvas = html("canvas", {
      onpointerdown: (event) => {
        this.canvas.setPointerCapture(event.pointerId);
        press(pointIn(this.canvas, event));
      },
      onpointermove: (event) => this.canvas.hasPointerCapture(event.pointerId) && extend(pointIn(this.canvas, event)),
      onpointerup: lift,
    });
    const pad = html("div.pad", { onblur: lift }, this.canvas);
    new KeyPointer(pad, {
      help: t("pad_keys"),
      box: () => [0, 0, pad.clientWidth, pad.clientHeight],
      onPress: (place) => (this.down ? lift() : press(place)),
      onMove: extend,
    });
    const clear = () => {
      Object.assign(this, { strokes: [], down: false });
      onChange();
    };
    this.answer = html("b", { role: "status" });
    this.element = html(
      "div.tab",
      {},
      pad,
      html("div.heading", {}, this.answer, html("button", { onclick: clear }, t("clear"))),
    );
  }

  draw(frame, chosen, palette) {
    const context = fitCanvas(this.canvas);
    Object.assign(context, { strokeStyle: palette.ink, lineWidth: 12, lineCap: "round", lineJoin: "round" });
    for (const stroke of this.strokes) {
      context.beginPath();
      for (const point of [...stroke.slice(0, 1), ...stroke]) context.lineTo(...point);
      context.stroke();
    }
    const { classes } = this.scene.result;
    const [given] = frame.verdict;
    const read = { digit: classes[given], output: brief(frame.outputs.at(given - classes.length)) };
    setText(
      this.answer,
      typeof chosen === "string" && this.strokes.length ? this.t("pad_answer", read) : this.t("pad_help"),
    );
  }
}

export class Digits {
  /** Takes the same as `Confusion`, and the listener `onTab`. */
  constructor(scene, t, listeners) {
    const tabs = {
      matrix: new Confusion(scene, t, listeners),
      misread: new Gallery(scene, t, listeners),
      pad: new Pad(scene, t, listeners),
    };
    const sets = html("span", {}, tabs.matrix.key);
    const open = (name) => {
      Object.assign(this, { tab: tabs[name], tabs: name === "matrix" ? "" : name });
      sets.hidden = name !== "matrix";
      this.element.replaceChildren(this.tab.element);
    };
    const options = Object.keys(tabs)
      .filter((name) => name !== "pad" || !scene.result.offered)
      .map((value) => ({ value, label: t(`tab_${value}`) }));
    this.element = html("div.tab");
    const first = options.find(({ value }) => value === scene.moment?.tabs)?.value ?? "matrix";
    this.title = switcher(options, first, (name) => {
      open(name);
      listeners.onTab();
    });
    this.key = sets;
    open(first);
  }

  resize() {}

  draw(frame, chosen, palette) {
    this.tab.draw(frame, chosen, palette);
  }
}
