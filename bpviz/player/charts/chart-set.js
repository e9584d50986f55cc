/** The charts of one view, and their part of the moment: zooms, hidden lines, and which one is enlarged. */

import { Chart } from "./chart.js";

/**
 * @import { Player } from "../core/player.js"
 * @import { Moment } from "../protocol.d.ts"
 * @import { ChartListeners } from "./chart.js"
 */

/**
 * "cost:10:20,history:0:5" as pairs of a name and numbers.
 * @param {string} text
 * @returns {[string, number[]][]}
 */
function entriesOf(text) {
  const entries = text.split(",").filter(Boolean);
  return entries.map((entry) => entry.split(":")).map(([name, ...numbers]) => [name, numbers.map(Number)]);
}

export class ChartSet {
  /** @type {Map<string, Chart>} */
  all = new Map();
  /** @type {Map<string, number[]>} Each chart's zoom, by its name. Entries for other pages' charts are kept. */
  zooms = new Map();
  /** @type {Map<string, number[]>} Each chart's hidden traces, by its name. */
  hidden = new Map();
  enlarged = "";
  /** Whether the charts are on a slide. Then they fetch nothing, and show the figures from `copy`. */
  still = false;

  /** @param {Player} player @param {Moment} moment */
  constructor(player, moment) {
    this.player = player;
    this.setMoment(moment);
  }

  /** @param {Moment} moment */
  setMoment({ zoom, hidden_lines, enlarged }) {
    this.zooms = new Map(entriesOf(zoom));
    this.hidden = new Map();
    for (const [name, traces] of entriesOf(hidden_lines))
      this.hidden.set(name, [...(this.hidden.get(name) ?? []), ...traces]);
    this.enlarged = enlarged;
  }

  get moment() {
    return {
      zoom: Array.from(this.zooms, ([name, numbers]) => [name, ...numbers].join(":")).join(),
      hidden_lines: [...this.hidden].flatMap(([name, traces]) => traces.map((trace) => `${name}:${trace}`)).join(),
      enlarged: this.enlarged,
    };
  }

  /**
   * Returns the chart with a name. It is reused from one run to the next, which is quicker than making a new one.
   * @param {string} name The chart's name in Python.
   * @param {ChartListeners} [listeners]
   */
  chart(name, listeners = {}) {
    const chart = this.all.get(name) ?? new Chart(name, this);
    this.all.set(name, Object.assign(chart, { listeners }));
    return chart;
  }

  /**
   * Shows the figures of another view's charts, once they have arrived.
   * @param {ChartSet} other
   */
  async copy(other) {
    await Promise.all(Array.from(other.all.values(), (chart) => chart.loader.settled));
    for (const [name, chart] of this.all) chart.figure = other.all.get(name)?.figure;
  }

  close() {
    for (const chart of this.all.values()) chart.close();
  }
}
