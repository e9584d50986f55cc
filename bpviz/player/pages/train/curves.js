/** Cost and accuracy: their values now, and their curves. */

import { Chart, epochsTo, line } from "../../charts/chart.js";
import { present } from "../../core/arrays.js";
import { html, setText } from "../../core/dom.js";
import { percent, precise } from "../../core/format.js";
import { largestOf } from "../../core/scales.js";
import { term } from "../../core/terms.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { FrameFeed } from "../../core/frame-feed.js"
 * @import { Palette } from "../../core/palette.js"
 * @import { Frame, TrainScene } from "../../protocol.d.ts"
 */

/** @type {[number, string][]} */
const SHARES = [0, 50, 100].map((share) => [share / 100, `${share}%`]);

export class CostCurves {
  /**
   * @param {Translate} t
   * @param {TrainScene} scene
   * @param {boolean} annealing
   * @param {{onSeek: (epoch: number) => void, onScale: () => void}} listeners
   */
  constructor(t, { result, moment }, annealing, { onSeek, onScale }) {
    this.scale = moment.log;
    this.classes = Boolean(result.classes);
    this.held = result.heldRows > 0;
    this.chart = new Chart(t("curves"), onSeek);
    this.cells = ["cost", "accuracy", "held-cost", "held-accuracy", ...(annealing ? ["best", "temperature"] : [])].map(
      (name) => html("td", { "data-score": name }),
    );
    const onchange = () => {
      this.scale = this.log.checked ? "on" : "off";
      onScale();
    };
    this.log = html("input", { type: "checkbox", onchange });
    this.accuracyTitle = html("th", {}, term(t, "accuracy", "accuracy"));
    /** @param {string} key @param {string} dash @param {number} first */
    const row = (key, dash, first) => {
      const title = html("th", { scope: "row" }, html(`i.line.${dash}`), first ? term(t, "held", key) : t(key));
      return html("tr", {}, title, this.cells.slice(first, first + (this.classes ? 2 : 1)));
    };
    const scores = html(
      "table.scores",
      {},
      html(
        "tr",
        {},
        html("td", {}, html("label", { title: t("log_help") }, this.log, t("log"))),
        html("th", {}, term(t, "cost", "cost")),
        this.classes && this.accuracyTitle,
      ),
      row("training_rows", "solid", 0),
      this.held && row("held_rows", "dotted", 2),
      ["best", "temperature"].map(
        (key, n) =>
          annealing && html("tr", {}, html("th", { scope: "row" }, html(`i.line.${key}`), t(key)), this.cells[4 + n]),
      ),
    );
    this.element = html("section.card.curves", {}, scores, this.chart.element);
  }

  /**
   * Draws the curves up to the epoch `limit`, and through a frame's scores.
   * @param {FrameFeed["progress"]} progress
   * @param {Frame} frame
   * @param {number} limit
   * @param {Palette} palette
   */
  plot(progress, frame, limit, palette) {
    const place = progress.curveEpochs.findLastIndex((epoch) => epoch <= frame.epoch) + 1;
    const missing = progress.curveEpochs[place - 1] !== frame.epoch;
    /** @param {Float64Array} values @param {number} value */
    const through = (values, value) => (missing ? Float64Array.from([...values].toSpliced(place, 0, value)) : values);
    const epochs = through(progress.curveEpochs, frame.epoch);
    const curves = progress.curves.map((curve, n) => through(curve, frame.scores[n]));
    const green = palette.classColour(2);
    const lines = [
      this.classes && line(epochs, curves[1], green, { right: true, width: 1.5 }),
      this.classes && this.held && line(epochs, curves[3], green, { right: true, width: 1.5, dash: "dot" }),
      this.held && line(epochs, curves[2], palette.muted, { dash: "dot" }),
      line(epochs, curves[0], palette.ink, { width: curves[4] ? 1 : 2 }),
      curves[4] && line(epochs, curves[4], palette.classColour(1), { width: 2.5 }),
      curves[5] && line(epochs, curves[5], palette.weights.colour(-1), { dash: "dash" }),
    ];
    const highest = Math.max(largestOf(curves[0]), largestOf(curves[2])) || 1;
    const exploded = highest > 1e4 * Math.max(1, curves[0][0]);
    const early = progress.curves[0][progress.curveEpochs.findIndex((epoch) => epoch >= limit / 30)];
    const plunged = early < curves[0][0] / 15;
    this.log.checked = this.scale ? this.scale === "on" : exploded || plunged || curves.length > 4; // on a linear scale either is just a right angle
    this.chart.draw(present(lines), {
      x: epochsTo(limit),
      y: this.log.checked ? { log: true } : { range: [0, 1.04 * Math.min(highest, 1e300)] },
      right: this.classes ? { range: [0, 1.04], marks: SHARES, colour: green } : undefined,
    });
  }

  /** @param {Frame} frame */
  draw({ epoch, scores }) {
    for (const [n, cell] of this.cells.entries())
      setText(cell, n === 1 || n === 3 ? percent(scores[n]) : precise(scores[n], 4));
    this.chart.cursor(epoch);
  }
}
