/** The confusion matrix, as a table. */

import { html, setText, switcher } from "../core/dom.js";

export class Confusion {
  /**
   * @param {Record<string, any>} scene
   * @param {(key: string, params?: object) => string} t
   * @param {{onRow: (row: number) => void, onChange: () => void}} listeners
   */
  constructor(scene, t, { onRow, onChange }) {
    const { classes, heldRows } = scene.result;
    const shown = Math.max(2, scene.graph.layers.at(-1).shown);
    const names = classes.slice(0, shown);
    Object.assign(this, { scene, shown, onRow, held: false });
    this.cells = names.flatMap((_, actual) => {
      return names.map((__, given) =>
        html("button", { title: t("cell_help"), onclick: () => this.#chooseIn(actual, given) }),
      );
    });
    const heading = (name, scope) => html("th", { scope, title: name }, name);
    const rows = names.map((name, actual) => {
      return html(
        "tr",
        {},
        heading(name, "row"),
        this.cells.slice(actual * shown, (actual + 1) * shown).map((cell) => html("td", {}, cell)),
      );
    });
    const narrow = names.every((name) => name.length < 3);
    const table = html(
      narrow ? "table.confusion.narrow" : "table.confusion",
      { style: `--bp-count: ${shown <= 4 ? 17 : 12}px` },
      html("tr", {}, html("td"), html("th.axis", { colspan: shown }, t("predicted"))),
      html(
        "tr",
        {},
        html("th.axis", {}, t("actual")),
        names.map((name) => heading(name, "col")),
      ),
      rows,
    );
    const sets = [
      { value: false, label: t("training_rows") },
      { value: true, label: t("held_rows") },
    ];
    const choose = (held) => {
      this.held = held;
      onChange();
    };
    this.element = html("div.matrix", {}, table);
    this.key = [
      shown < classes.length && t("folded", { shown, size: classes.length }),
      heldRows > 0 && switcher(sets, false, choose),
    ];
  }

  resize() {}

  draw(frame, chosen, palette) {
    const { shown } = this;
    const counts = frame.counts.subarray(this.held ? shown * shown : 0);
    const inSet = Number.isInteger(chosen) && chosen >= 0 && chosen >= this.scene.result.trainingRows === this.held;
    Object.assign(this, { frame, chosen });
    this.cells.forEach((cell, n) => {
      const [actual, given] = [Math.floor(n / shown), n % shown];
      const share =
        counts[n] / counts.subarray(actual * shown, (actual + 1) * shown).reduce((sum, count) => sum + count, 0);
      const colour = actual === given ? palette.classColour(2) : palette.weights.colour(-1);
      setText(cell, String(counts[n]));
      cell.disabled = !counts[n];
      cell.style.background = counts[n]
        ? `color-mix(in srgb, ${colour} ${Math.round(10 + 45 * share)}%, transparent)`
        : "";
      cell.classList.toggle("bp-chosen", inSet && frame.verdict[0] === given && frame.verdict[1] === actual);
    });
  }

  /** Each click goes on to the cell's next row. */
  #chooseIn(actual, given) {
    const { counts, examples } = this.frame;
    const [each, cell] = [examples.length / counts.length, (this.held * this.shown + actual) * this.shown + given];
    const inCell = [...examples.subarray(cell * each, (cell + 1) * each)].filter(Boolean).map((number) => number - 1);
    if (inCell.length) this.onRow(inCell.find((row) => row > this.chosen) ?? inCell[0]);
  }
}
