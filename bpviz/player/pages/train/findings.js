/** Why is it not learning? One quiet line, which opens into the findings and two charts of the errors. */

import { Chart, trace } from "../../charts/chart.js";
import { html, symbols } from "../../core/dom.js";

/**
 * @import { Axis } from "../../charts/plotly.d.ts"
 * @import { Child } from "../../core/elements.d.ts"
 * @import { Translate } from "../../core/format.js"
 * @import { Palette } from "../../core/palette.js"
 * @import { Finding, Frame, Settings, TrainScene } from "../../protocol.d.ts"
 */

export class Findings {
  /**
   * @param {TrainScene} scene
   * @param {Translate} t
   * @param {{onToggle: () => void, onShow: (finding: Finding) => void, onTry?: (settings: Settings) => void,
   *   onSeek: (epoch: number) => void}} listeners
   */
  constructor(scene, t, listeners) {
    this.shape = scene.graph;
    this.t = t;
    this.listeners = listeners;
    this.open = false;
    this.line = html("button.link.findings-line", {
      hidden: true,
      title: t("health.open"),
      "aria-expanded": "false",
      onclick: listeners.onToggle,
    });
    this.list = html("div.findings-list");
    this.title = html("b", {}, t("health.title"));
    this.card = html("section.card.findings", {}, this.title, this.list);
    this.charts = [0, 1].map(() => new Chart(t("health.chart"), t, listeners.onSeek));
    this.key = html("span.keys");
    /** @param {string} title @param {Chart} chart @param {Child} [key] */
    const part = (title, chart, key) =>
      html("div.column", {}, html("div.heading", {}, html("b", {}, symbols(t(title))), key), chart.element);
    this.strip = html(
      "section.card.errors",
      {},
      part("health.layers", this.charts[0], this.key),
      part("health.units", this.charts[1]),
    );
  }

  /** @param {Finding[]} findings */
  show(findings) {
    const { t, listeners } = this;
    this.line.hidden = false;
    this.title.textContent = t(findings.length ? "health.title" : "health.none");
    this.line.textContent = findings.map((finding) => finding.title).join(" · ") || t("health.none");
    this.line.classList.toggle("bp-alarm", findings.length > 0);
    /** @param {Finding} finding */
    const entry = (finding) => {
      const show = html("button", { onclick: () => listeners.onShow(finding) }, t("health.show"));
      const { onTry } = listeners;
      const offer =
        onTry &&
        html("button.offer", { onclick: () => onTry(finding.settings) }, t("health.try", { offer: finding.offer }));
      return html(
        "div.finding",
        {},
        html("b", {}, finding.title),
        html("p", {}, finding.evidence),
        html("div.phases", {}, show, offer),
      );
    };
    this.list.replaceChildren(...(findings.length ? findings.map(entry) : [html("p", {}, t("health.healthy"))]));
  }

  toggle() {
    this.open = !this.open;
    this.line.setAttribute("aria-expanded", String(this.open));
  }

  /** @param {Frame[]} frames @param {number} limit @param {Palette} palette */
  plot(frames, limit, palette) {
    if (!this.open) return;
    const { shape } = this;
    const epochs = frames.map((frame) => frame.epoch);
    const xaxis = { range: [0, limit || 1] };
    const layers = shape.layers.slice(1 + shape.fixed);
    /** @param {number} n */
    const colour = (n) => palette.errors.colour(0.3 + (0.7 * (n + 1)) / layers.length);
    const lines = layers.map((_, n) =>
      trace(
        epochs,
        frames.map((frame) => frame.layerErrors[n]),
        colour(n),
        { dash: n ? "solid" : "dot" },
      ),
    );
    const ends = [...new Set([0, layers.length - 1])];
    this.key.replaceChildren(
      ...ends.map((n) =>
        html("span", {}, html(n ? "i.line" : "i.line.dotted", { style: `color: ${colour(n)}` }), layers[n].title),
      ),
    );
    const powers = frames.flatMap((frame) => [...frame.layerErrors].map(Math.log10)).filter(Number.isFinite);
    const range = [Math.floor(Math.min(0, ...powers)), Math.ceil(Math.max(-300, ...powers))];
    /** @type {Axis} */
    const decades = { type: "log", ...(powers.length && { range, dtick: Math.ceil((range[1] - range[0]) / 4) || 1 }) };
    this.charts[0].draw(lines, { xaxis, yaxis: decades }, palette);

    const units = [...shape.units.keys()].filter((n) => shape.units[n].layer > shape.fixed);
    const z = units.map((n) => frames.map((frame) => Math.max(-9, Math.min(0, Math.log10(frame.meanErrors[n])))));
    const colorscale = [0, 0.5, 1].map((level) => [level, palette.errors.colour(level ** 2)]);
    const colorbar = {
      thickness: 8,
      xpad: 2,
      ypad: 0,
      outlinewidth: 0,
      tickvals: [-9, -6, -3, 0],
      ticktext: ["1e−9", "1e−6", "1e−3", "1"],
    };
    const firsts = [...units.keys()].filter((row) => shape.units[units[row]].index === 0);
    /** @type {Axis} */
    const yaxis = {
      autorange: "reversed",
      showgrid: false,
      zeroline: false,
      tickvals: firsts,
      ticktext: firsts.map((row) => shape.units[units[row]].number),
    };
    this.charts[1].draw(
      [{ type: "heatmap", x: epochs, z, zmin: -9, zmax: 0, colorscale, colorbar }],
      { xaxis, yaxis },
      palette,
    );
  }

  /** @param {Frame} frame */
  draw({ epoch }) {
    if (this.open) for (const chart of this.charts) chart.cursor(epoch);
  }

  close() {
    for (const chart of this.charts) chart.close();
  }
}
