/** The textbook's four tables, with a choice of digits, and their downloads. */

import { html, markupNodes, segmentedButtons } from "../../core/dom.js";
import { keysOf } from "./graph-state.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Calculation, Cell, Step, StepScene, Table } from "../../protocol.d.ts"
 * @import { Stepper } from "./stepper.js"
 */

const DIGITS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
const FORMATS = /** @type {const} */ ([
  ["csv", "CSV"],
  ["md", "Markdown"],
  ["tex", "LaTeX"],
]);
const MAX_COLUMN_ROWS = 9;

/** @param {Table} table @param {StepScene["printed"] | null} printed @param {Translate} t */
function tableNode({ caption, header, rows }, printed, t) {
  /** @param {Cell} value */
  const printedValue = (value) => (typeof value === "string" ? undefined : printed?.[value.key]);
  const compared = header.map((_, column) => rows.some((row) => printedValue(row[column])));
  const head = header.map((text, column) => [
    text ? html("th", { scope: "col" }, markupNodes(text)) : html("td"),
    compared[column] && html("th.printed", { scope: "col" }, t("step.printed")),
  ]);
  /** @param {Cell} value @param {number} column */
  const cell = (value, column) => {
    if (typeof value === "string") return value ? html("th", { scope: "row" }, markupNodes(value)) : html("td");
    const own = html(
      value.text ? "td" : "td.blank",
      { "data-key": value.key || undefined },
      html("span", {}, value.text),
    );
    return [own, compared[column] && html("td.printed", {}, printedValue(value))];
  };
  return html(
    "table.grid",
    {},
    caption ? html("caption", {}, markupNodes(caption)) : null,
    html("thead", {}, html("tr", {}, head.flat())),
    html(
      "tbody",
      {},
      rows.map((row) => html("tr", {}, row.flatMap(cell))),
    ),
  );
}

/**
 * A long list of givens reads better in two columns.
 * @param {Table} table
 */
function halves(table) {
  const half = Math.ceil(table.rows.length / 2);
  return [table.rows.slice(0, half), table.rows.slice(half)].map((rows) => ({ ...table, rows }));
}

export class Tables {
  /** @param {StepScene} scene @param {Stepper} stepper @param {Translate} t */
  constructor(scene, stepper, t) {
    this.scene = scene;
    this.stepper = stepper;
    this.t = t;
    const digits = html(
      "select",
      { onchange: () => stepper.setStyle({ digits: digits.value }) },
      DIGITS.map((n) => html("option", {}, String(n))),
    );
    digits.value = stepper.style.digits;
    const kinds = /** @type {const} */ ([
      { value: "filled", label: t("step.filled") },
      { value: "blank", label: t("step.blank"), help: t("step.blank_help") },
    ]);
    this.links = FORMATS.map(([format, name]) => html("a.link", { download: `update.${format}` }, name));
    this.note = html("span.hint");
    this.sections = html("div.sections");
    const bar = html(
      "div.toolbar",
      {},
      html(
        "span.group",
        {},
        !scene.held && html("label", {}, t("step.digits"), digits),
        segmentedButtons(kinds, stepper.style.results, (results) => stepper.setStyle({ results })),
      ),
      this.note,
      scene.noDownload
        ? html("span.hint", {}, scene.noDownload)
        : !scene.held && html("span.group", {}, t("step.download"), this.links),
    );
    this.element = html("section.card.tables", { "aria-label": t("step.tables") }, bar, this.sections);
  }

  /**
   * Draws the stepper's tables, and marks the cells with these keys. A result is hidden until its calculation is reached.
   * @param {Set<string>} keys
   * @param {Calculation[]} [reached] Without it, all results are shown.
   */
  draw(keys, reached) {
    const { step } = this.stepper;
    if (step && step !== this.step) this.#rebuild(step);
    for (const cell of this.sections.querySelectorAll("[data-key]"))
      cell.classList.toggle("bp-now", keys.has(cell.getAttribute("data-key") ?? ""));
    const known = new Set(reached?.flatMap((one) => [...keysOf(this.scene.graph, one)]));
    const phases = new Set(reached?.map((one) => one.phase));
    // The sections are the givens, the forward pass, the errors and the update.
    const begun = [
      true,
      phases.has("forward"),
      phases.has("output_error"),
      phases.has("update") || phases.has("gradient"),
    ];
    for (const [n, section] of [...this.sections.children].entries()) {
      for (const cell of section.querySelectorAll("td:not(.bp-printed)")) {
        const key = n ? cell.getAttribute("data-key")?.replace(/^Δ/, "") : undefined;
        const waits = key && /^(I|O|Err|w|θ)\d/.test(key) && !known.has(key) && !phases.has("gradient");
        cell.classList.toggle("bp-pending", Boolean(reached && (!begun[n] || waits)));
      }
    }
  }

  /** @param {Step} step */
  #rebuild(step) {
    const { scene, stepper, t } = this;
    const printed =
      step.epoch === 1 && step.update === 0 && stepper.style.results === "filled" && Object.keys(scene.printed).length
        ? scene.printed
        : null;
    const folded = scene.graph.layers.some((layer) => layer.shown < layer.size);
    this.step = step;
    this.note.textContent = [step.conditions, folded && t("step.folded_tables")].filter(Boolean).join(" ");
    this.sections.replaceChildren(
      ...step.tables.map(({ name, title, tables }) => {
        const list = !tables[0].caption;
        const narrow = name === "given" || (name === "new" && !printed);
        const nodes = tables
          .flatMap((table) =>
            narrow && !table.caption && table.rows.length > MAX_COLUMN_ROWS ? halves(table) : [table],
          )
          .map((table) => tableNode(table, printed, t));
        const body = html(
          list ? "div.lists" : "div.matrices",
          { tabindex: 0, role: "group", "aria-label": title },
          nodes,
        );
        return html("div.section", {}, html("b", {}, title), body);
      }),
    );
    FORMATS.forEach(([format], n) => {
      this.links[n].href = stepper.source.urlOf?.("tables", { ...stepper.position, ...stepper.style, format }) ?? "";
    });
  }
}
