/** Whether a chart is drawn or still loading, and the note that is shown in its place meanwhile. */

import { html, setText } from "../core/dom.js";
import { isConnectionError } from "../core/source.js";

/** @import { Translate } from "../core/format.js" */

const BLANK_AFTER_MS = 400;

export class ChartStatus {
  note = html("div.chart-note.hint");
  blankTimer = 0;

  /**
   * @param {HTMLElement} element The chart's.
   * @param {Translate} t
   */
  constructor(element, t) {
    this.element = element;
    this.t = t;
  }

  /** @param {string} key The note's key in the catalogue, or "" for no note. */
  showNote(key) {
    setText(this.note, key && this.t(key));
  }

  /** @param {Error} error Why the figure could not be fetched. */
  showError(error) {
    setText(this.note, isConnectionError(error) ? this.t("offline") : error.message);
  }

  /**
   * While a chart waits for another figure, the old one is hidden, but not so soon that a quick change flickers.
   * @param {"waiting" | "empty" | "growing" | "drawn"} state "growing" is drawn, with an update on its way.
   */
  setState(state) {
    const { dataset, classList } = this.element;
    if (dataset.state === state) return;
    dataset.state = state;
    clearTimeout(this.blankTimer);
    if (state !== "waiting") return void classList.toggle("bp-no-figure", state === "empty");
    this.blankTimer = setTimeout(() => {
      classList.add("bp-no-figure");
      if (!this.note.textContent) this.showNote("chart.drawing");
    }, BLANK_AFTER_MS);
  }
}
