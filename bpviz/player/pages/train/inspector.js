/** The selected unit or edge: its values now, and its history. */

import { Chart, trace } from "../../charts/chart.js";
import { html, setText, symbols } from "../../core/dom.js";
import { precise } from "../../core/format.js";
import { describePart } from "../../graph/parts.js";

/**
 * @import { Trace } from "../../charts/plotly.d.ts"
 * @import { Translate } from "../../core/format.js"
 * @import { Palette } from "../../core/palette.js"
 * @import { Description } from "../../graph/parts.js"
 * @import { Frame, Markup, Part, Shape } from "../../protocol.d.ts"
 */

export class Inspector {
  /** @type {{symbol: Markup, read: (frame: Frame) => number, colour?: string, cell: HTMLElement}[]} */
  rows = [];

  /**
   * @param {Shape} shape
   * @param {Translate} t
   * @param {{onSeek: (epoch: number) => void, onSelect: (part: string) => void}} listeners
   */
  constructor(shape, t, { onSeek, onSelect }) {
    const parts = [...shape.units.map((_, n) => `u${n}`), ...shape.edges.map((_, n) => `e${n}`)];
    this.choice = html(
      "select",
      { "aria-label": t("selected"), onchange: () => onSelect(this.choice.value) },
      parts.map((part) => html("option", { value: part }, describePart(shape, part, false, t).title)),
    );
    this.values = html("div.values");
    this.chart = new Chart(t("history"), t, onSeek);
    const heading = html("div.heading", {}, this.choice, html("span.hint", {}, t("select_help")));
    this.element = html("section.card.inspector", {}, html("div", {}, heading, this.values), this.chart.element);
  }

  /**
   * Turns to a part, as `describePart` gives it.
   * @param {Part} part
   * @param {Description} description
   * @param {Palette} palette
   */
  select(part, { rows }, palette) {
    this.choice.value = part;
    this.rows = rows.map((row) => ({
      ...row,
      colour: row.ramp && palette[row.ramp].colour(1),
      cell: html("output", { "aria-live": "off" }),
    }));
    this.values.replaceChildren(
      ...this.rows.map(({ symbol, colour, cell }) => {
        const key = html("i.line.solid", { style: `color: ${colour ?? "transparent"}` });
        return html("div", {}, key, symbols(symbol), " = ", cell);
      }),
    );
  }

  /** @param {Frame[]} frames @param {number} limit @param {Palette} palette */
  plot(frames, limit, palette) {
    const epochs = frames.map((frame) => frame.epoch);
    const drawn = this.rows.flatMap(({ read, colour }) => (colour ? [{ read, colour }] : []));
    const skips = epochs.some((epoch, n) => epoch !== n); // then dots tell the values from the lines that join them
    /** @type {Trace[]} */
    const lines = drawn.map(({ read, colour }, n) => {
      const width = n ? 1.5 : 2.5;
      const line = trace(epochs, frames.map(read), colour, { yaxis: n ? "y2" : "y", width: skips ? 0.7 : width });
      return skips ? { ...line, mode: "lines+markers", marker: { color: colour, size: width + 1 } } : line;
    });
    const axes = {
      xaxis: { range: [0, limit || 1] },
      yaxis: { nticks: 4 },
      ...(drawn[1] && { yaxis2: { nticks: 4, color: drawn[1].colour } }),
    };
    this.chart.draw(lines, axes, palette);
  }

  /** @param {Frame} frame */
  draw(frame) {
    for (const { cell, read } of this.rows) setText(cell, precise(read(frame)) || "–");
    this.chart.cursor(frame.epoch);
  }
}
