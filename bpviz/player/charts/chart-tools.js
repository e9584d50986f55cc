/** A chart's buttons, and the dialog in which it fills the window. */

import { html, icon } from "../core/dom.js";

/** @import { Translate } from "../core/format.js" */

const ENLARGE = "M2 2h5v1.6H3.6V7H2zM14 2v5h-1.6V3.6H9V2zM2 14V9h1.6v3.4H7V14zM14 14H9v-1.6h3.4V9H14z";

export class ChartTools {
  /** @type {HTMLDialogElement | undefined} */
  dialog;

  /**
   * @param {Translate} t
   * @param {{onReset: () => void, onSave: (format: string) => void, onEnlarge: (enlarged: boolean) => void}} listeners
   */
  constructor(t, { onReset, onSave, onEnlarge }) {
    this.onEnlarge = onEnlarge;
    /** @param {string} label */
    const named = (label) => ({ "aria-label": label, title: label });
    const savers = ["PNG", "SVG"].map((format) =>
      html(
        "button.saver",
        { ...named(t("chart.save", { format })), onclick: () => onSave(format.toLowerCase()) },
        format,
      ),
    );
    this.reset = html("button.reset", { hidden: true, onclick: onReset }, t("chart.reset"));
    this.enlarge = html(
      "button.enlarge",
      { ...named(t("chart.enlarge")), onclick: () => onEnlarge(true) },
      icon(ENLARGE),
    );
    const shrink = html("button.shrink", { autofocus: true, onclick: () => onEnlarge(false) }, t("chart.shrink"));
    this.element = html("div.chart-tools", {}, this.reset, savers, this.enlarge, shrink);
  }

  /**
   * Moves a chart's contents into a dialog over the whole page, or back.
   * @param {HTMLElement} home
   * @param {HTMLElement} contents
   * @param {boolean} enlarged
   */
  place(home, contents, enlarged) {
    if (enlarged === Boolean(this.dialog)) return;
    if (enlarged) {
      const oncancel = () => this.onEnlarge(false);
      this.dialog = html("dialog.enlarged", { "aria-label": this.enlarge.title, oncancel }, contents);
      home.append(this.dialog);
      this.dialog.showModal();
    } else {
      home.replaceChildren(contents);
      this.dialog = undefined;
      this.enlarge.focus({ preventScroll: true });
    }
  }
}
