/** The checked entries as a table, and the unrolled vector beside the matrices that it comes from. */

import { boxOf, html, markupNodes, segmentedButtons } from "../../core/dom.js";
import { formatInteger, formatPrecise } from "../../core/format.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { CheckScene, CheckedEntry, Theta } from "../../protocol.d.ts"
 * @import { Chosen } from "./check-charts.js"
 * @import { Check, Entry } from "./check-feed.js"
 */

/**
 * @param {CheckedEntry} entry
 * @returns {string} The catalogue's key for an entry's result.
 */
function outcome({ wrong, undecided, kink }) {
  if (wrong) return "check.is_wrong";
  if (undecided) return kink ? "check.is_on_kink" : "check.is_undecided";
  return kink ? "check.is_kink" : "check.is_fine";
}

export class CheckLists {
  /** @type {Check | undefined} */
  check;
  /** @type {Chosen | undefined} */
  chosen;

  /**
   * @param {CheckScene} scene
   * @param {Translate} t
   * @param {{pane?: string, onSelect: (place: number) => void, onPane: () => void}} options
   */
  constructor({ matrices, graph }, t, { pane, onSelect, onPane }) {
    this.t = t;
    this.matrices = matrices;
    this.onSelect = onSelect;
    const columns = ["place", "parameter", "backprop", "numeric", "difference", "result"];
    const head = html(
      "tr",
      {},
      columns.map((name) => html("th", {}, t(`check.${name}`))),
    );
    this.body = html("tbody");
    this.located = html("span.located");
    this.mark = html("i");
    const segments = matrices.map(({ layer, first, last }) =>
      html("span", { style: `flex-grow: ${last - first + 1}` }, markupNodes(t("check.segment", { layer }))),
    );
    this.vector = html("div.vector", {}, segments);
    this.panes = {
      table: html("div.pane", {}, html("table.grid.entries", {}, html("thead", {}, head), this.body)),
      unrolling: html(
        "div.pane",
        {},
        html("div.hint", {}, t("check.order")),
        this.vector,
        html(
          "div.thetas",
          {},
          matrices.map((matrix) => this.#theta(matrix, graph.biases)),
        ),
      ),
    };
    const options = Object.keys(this.panes).map((value) => ({
      value,
      label: [t(`check.${value}`)],
      help: t(`check.${value}_help`),
    }));
    /** @param {string} chosen */
    const open = (chosen) => {
      this.pane = chosen;
      for (const [name, element] of Object.entries(this.panes)) element.hidden = name !== chosen;
      this.#scrollToSelected();
    };
    this.pane = pane === "unrolling" ? pane : "table";
    open(this.pane);
    const tabs = segmentedButtons(options, this.pane, (chosen) => {
      open(chosen);
      onPane();
    });
    this.element = html("section.card", {}, html("div.heading", {}, tabs, this.located), Object.values(this.panes));
  }

  /**
   * `chosen` is the selected parameter.
   * @param {Check} check
   * @param {Chosen | undefined} chosen
   */
  draw(check, chosen) {
    if (check === this.check && chosen === this.chosen) return;
    if (check !== this.check) this.body.replaceChildren(...check.entries.map((entry) => this.#row(entry)));
    this.check = check;
    this.chosen = chosen;
    if (!chosen) return;
    const { place, symbol } = chosen;
    for (const node of this.element.querySelectorAll("[data-place]"))
      node.classList.toggle("bp-now", Number(node.getAttribute("data-place")) === place);
    this.located.replaceChildren(...markupNodes(this.t("check.located", { symbol, place: formatInteger(place + 1) })));
    const index = this.matrices.findIndex(({ last }) => place <= last);
    const { first, last } = this.matrices[index];
    this.mark.style.left = `${(100 * (place - first + 0.5)) / (last - first + 1)}%`;
    this.vector.children[index].append(this.mark);
    this.#scrollToSelected();
  }

  /** Scrolls a pane, and never the page, to the selected entry. */
  #scrollToSelected() {
    for (const pane of Object.values(this.panes)) {
      const now = pane.querySelector(".bp-now");
      const box = now instanceof HTMLElement && boxOf(now);
      const { top, bottom } = boxOf(pane);
      if (box && (box.top < top + 20 || box.bottom > bottom)) pane.scrollTop += box.top - (top + bottom) / 2;
    }
  }

  /** @param {Entry} entry */
  #row(entry) {
    const { place, symbol, backprop, numeric, difference } = entry;
    const button = html("button.link", {}, markupNodes(symbol));
    const cells = [
      formatInteger(place + 1),
      button,
      formatPrecise(backprop, 8),
      formatPrecise(numeric, 8),
      formatPrecise(difference, 2),
      this.t(outcome(entry)),
    ];
    return html(
      entry.wrong ? "tr.alarm" : "tr",
      this.#selectable(place),
      cells.map((cell) => html("td", {}, cell)),
    );
  }

  /** @param {Theta} theta @param {boolean} biases */
  #theta({ layer, shape: [rows, columns], first, last, places }, biases) {
    const cut = rows > places.length || columns > places[0].length;
    const title = this.t("check.matrix", {
      layer,
      rows,
      columns,
      first: formatInteger(first + 1),
      last: formatInteger(last + 1),
    });
    const head = html(
      "tr",
      {},
      html("th"),
      places[0].map((_, n) => html("th", {}, String(biases ? n : n + 1))),
    );
    const body = places.map((row, n) =>
      html(
        "tr",
        {},
        html("th", {}, String(n + 1)),
        row.map((place) => html("td", this.#selectable(place), String(place + 1))),
      ),
    );
    const caption = html("div", {}, markupNodes(title), cut && this.t("check.corner"));
    return html("div", {}, caption, html("table.grid", {}, html("thead", {}, head), html("tbody", {}, body)));
  }

  /** @param {number} place */
  #selectable(place) {
    return { "data-place": place, onclick: () => this.onSelect(place) };
  }
}
