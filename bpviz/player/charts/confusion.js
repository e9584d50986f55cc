/** The confusion matrix, as a table. */

import { lastOf } from "../core/arrays.js";
import { html, segmentedButtons, setText } from "../core/dom.js";

/**
 * @import { Translate } from "../core/format.js"
 * @import { Palette } from "../core/palette.js"
 * @import { Frame, ResultScene, Row } from "../protocol.d.ts"
 * @import { ResultListeners } from "./result-card.js"
 */

const MAX_HEADING_LETTERS = 32; // of all the columns together

export class Confusion {
  /** @param {ResultScene} scene @param {Translate} t @param {ResultListeners} listeners */
  constructor(scene, t, { onRow, onTab }) {
    const { heldRows } = scene.result;
    const classes = scene.result.classes ?? [];
    const shown = Math.max(2, lastOf(scene.graph.layers).shown);
    const names = classes.slice(0, shown);
    this.scene = scene;
    this.shown = shown;
    this.onRow = onRow;
    /**
     * Whether training or held-out rows were chosen. It is remembered for later runs, even if this one has no held-out
     * rows.
     */
    this.matrix = scene.moment?.matrix ?? "training";
    this.held = heldRows > 0 && this.matrix === "held";
    this.cells = names.flatMap((_, actual) => {
      return names.map((__, predicted) =>
        html("button", { title: t("cell_help"), onclick: () => this.#chooseIn(actual, predicted) }),
      );
    });
    // Long names have room only beside the rows. They are numbered there, and the columns have the numbers.
    const numbered = shown * Math.max(...names.map((name) => name.length)) > MAX_HEADING_LETTERS;
    /** @param {number} n @param {string} scope */
    const heading = (n, scope) => {
      const text = !numbered ? names[n] : scope === "row" ? `${n + 1}. ${names[n]}` : String(n + 1);
      return html("th", { scope, title: names[n] }, text);
    };
    const rows = names.map((_, actual) => {
      return html(
        "tr",
        {},
        heading(actual, "row"),
        this.cells.slice(actual * shown, (actual + 1) * shown).map((cell) => html("td", {}, cell)),
      );
    });
    const narrow = names.every((name) => name.length < 3);
    const table = html(
      narrow ? "table.confusion.narrow" : numbered ? "table.confusion.numbered" : "table.confusion",
      { style: `--bp-count: ${shown <= 4 ? 17 : 12}px` },
      html("tr", {}, html("td"), html("th.axis", { colspan: shown }, t("predicted"))),
      html(
        "tr",
        {},
        html("th.axis", {}, t("actual")),
        names.map((_, n) => heading(n, "col")),
      ),
      rows,
    );
    const sets = [
      { value: false, label: t("training_rows") },
      { value: true, label: t("held_rows") },
    ];
    /** @param {boolean} held */
    const choose = (held) => {
      this.held = held;
      this.matrix = held ? "held" : "training";
      onTab?.();
    };
    this.element = html("div.matrix", {}, table);
    this.key = [
      shown < classes.length && t("folded", { shown, size: classes.length }),
      heldRows > 0 && segmentedButtons(sets, this.held, choose),
    ];
  }

  resize() {}

  /** @param {Frame} frame @param {Row} chosen @param {Palette} palette */
  draw(frame, chosen, palette) {
    const { shown } = this;
    const counts = frame.counts.subarray(this.held ? shown * shown : 0);
    const inSet = typeof chosen === "number" && chosen >= 0 && chosen >= this.scene.result.trainingRows === this.held;
    this.drawn = { frame, chosen };
    this.cells.forEach((cell, n) => {
      const [actual, predicted] = [Math.floor(n / shown), n % shown];
      const fraction =
        counts[n] / counts.subarray(actual * shown, (actual + 1) * shown).reduce((sum, count) => sum + count, 0);
      const colour = actual === predicted ? palette.classColour(2) : palette.weights.colour(-1);
      setText(cell, String(counts[n]));
      cell.disabled = !counts[n];
      cell.style.background = counts[n]
        ? `color-mix(in srgb, ${colour} ${Math.round(10 + (palette.dark ? 28 : 45) * fraction)}%, transparent)`
        : "";
      cell.classList.toggle("bp-chosen", inSet && frame.verdict[0] === predicted && frame.verdict[1] === actual);
    });
  }

  /**
   * Selects a row of the data that falls in a cell. Each click selects the next.
   * @param {number} actual
   * @param {number} predicted
   */
  #chooseIn(actual, predicted) {
    if (!this.drawn) return;
    const { frame, chosen } = this.drawn;
    const { counts, examples } = frame;
    const [each, cell] = [
      examples.length / counts.length,
      ((this.held ? this.shown : 0) + actual) * this.shown + predicted,
    ];
    const inCell = [...examples.subarray(cell * each, (cell + 1) * each)].filter(Boolean).map((number) => number - 1);
    if (inCell.length) this.onRow(inCell.find((row) => row > Number(chosen)) ?? inCell[0]);
  }
}
