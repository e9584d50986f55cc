/** The selected unit or edge: its values now, and its history. */

import { Chart, trace } from "../../charts/chart.js";
import { html, setText, symbols } from "../../core/dom.js";
import { precise } from "../../core/format.js";

const MEANS = { netInputs: "meanNetInputs", outputs: "meanOutputs", errors: "meanErrors" };

/**
 * What there is to say about a part.
 * @returns {{title: string, rows: {symbol: string, read: (frame: object) => number, ramp?: string}[]}}
 *   A row with a ramp is drawn in the history, in that ramp's colour.
 */
export function describePart(shape, part, summary, t) {
  const n = Number(part.slice(1));
  const row = (symbol, array, ramp) => ({ symbol, ramp, read: (frame) => frame[array][n] });
  if (part[0] === "e") {
    const { from, to, symbol } = shape.edges[n];
    const title = t("edge", { from: shape.units[from].title, to: shape.units[to].title });
    return { title, rows: [row(symbol, "weights", "weights"), row(`Δ${symbol}`, "weightChanges", "errors")] };
  }
  const unit = shape.units[n];
  const signal = (name, ramp) => {
    const symbol = summary ? t(name === "errors" ? "mean_size" : "mean", { symbol: unit[name] }) : unit[name];
    return row(symbol, summary ? MEANS[name] : name, ramp);
  };
  const learns = unit.layer > shape.fixed;
  const rows = [
    unit.layer > 0 && signal("netInputs"),
    signal("outputs", "outputs"),
    learns && signal("errors", "errors"),
  ].filter(Boolean);
  if (learns && shape.biases) rows.push(row(unit.biases, "biases"));
  return { title: unit.title + (unit.caption && `: ${unit.caption}`), rows };
}

/** The nodes of a part's tooltip. */
export function tipFor({ title, rows }, frame) {
  return [
    html("b", {}, title),
    ...rows.map((row) => html("div", {}, symbols(row.symbol), ` = ${precise(row.read(frame))}`)),
  ];
}

export class Inspector {
  /**
   * @param {Record<string, any>} shape
   * @param {(key: string, params?: object) => string} t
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

  /** Turns to a part, as `describePart` gives it. */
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

  plot(frames, limit, palette) {
    const epochs = frames.map((frame) => frame.epoch);
    const drawn = this.rows.filter((row) => row.colour);
    const lines = drawn.map((row, n) =>
      trace(epochs, frames.map(row.read), row.colour, { yaxis: n ? "y2" : "y", width: n ? 1.5 : 2.5 }),
    );
    const axes = {
      xaxis: { range: [0, limit || 1] },
      yaxis: { nticks: 4 },
      ...(drawn[1] && { yaxis2: { nticks: 4, color: drawn[1].colour } }),
    };
    this.chart.draw(lines, axes, palette);
  }

  draw(frame) {
    for (const { cell, read } of this.rows) setText(cell, precise(read(frame)) || "–");
    this.chart.cursor(frame.epoch);
  }
}
