/** The textbook's four tables, with a choice of digits, and their downloads. */

import { html, switcher, symbols } from "../../core/dom.js";

const DIGITS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
const FORMATS = { csv: "CSV", md: "Markdown", tex: "LaTeX" };
const LONGEST_COLUMN = 9;

function tableNode({ caption, header, rows }, printed, t) {
  const compared = header.map((_, column) => rows.some((row) => printed?.[row[column].key]));
  const head = header.map((text, column) => [
    text ? html("th", { scope: "col" }, symbols(text)) : html("td"),
    compared[column] && html("th.printed", { scope: "col" }, t("step.printed")),
  ]);
  const cell = (value, column) => {
    if (typeof value === "string") return value ? html("th", { scope: "row" }, symbols(value)) : html("td");
    const own = html(value.text ? "td" : "td.blank", { "data-key": value.key || undefined }, value.text);
    return [own, compared[column] && html("td.printed", {}, printed[value.key] ?? "")];
  };
  return html(
    "table.grid",
    {},
    caption ? html("caption", {}, symbols(caption)) : null,
    html("thead", {}, html("tr", {}, head.flat())),
    html(
      "tbody",
      {},
      rows.map((row) => html("tr", {}, row.flatMap(cell))),
    ),
  );
}

/** A long list of givens reads better in two columns. */
function halves(table) {
  const half = Math.ceil(table.rows.length / 2);
  return [table.rows.slice(0, half), table.rows.slice(half)].map((rows) => ({ ...table, rows }));
}

export class Tables {
  /**
   * @param {Record<string, any>} scene
   * @param {import("./stepper.js").Stepper} stepper
   * @param {(key: string, params?: object) => string} t
   */
  constructor(scene, stepper, t) {
    Object.assign(this, { scene, stepper, t });
    const digits = html(
      "select",
      { onchange: () => stepper.restyle({ digits: digits.value }) },
      DIGITS.map((n) => html("option", {}, String(n))),
    );
    digits.value = stepper.style.digits;
    const kinds = [
      { value: "filled", label: t("step.filled") },
      { value: "blank", label: t("step.blank"), help: t("step.blank_help") },
    ];
    this.links = Object.entries(FORMATS).map(([format, name]) =>
      html("a.link", { download: `update.${format}` }, name),
    );
    this.note = html("span.hint");
    this.sections = html("div.sections");
    const bar = html(
      "div.toolbar",
      {},
      html(
        "span.group",
        {},
        html("label", {}, t("step.digits"), digits),
        switcher(kinds, stepper.style.results, (results) => stepper.restyle({ results })),
      ),
      this.note,
      html("span.group", {}, t("step.download"), this.links),
    );
    this.element = html("section.card.tables", { "aria-label": t("step.tables") }, bar, this.sections);
  }

  /** Draws the stepper's tables, and marks the cells with these keys. */
  draw(keys) {
    if (this.step !== this.stepper.step) this.#rebuild();
    for (const cell of this.sections.querySelectorAll("[data-key]"))
      cell.classList.toggle("bp-now", keys.has(cell.dataset.key));
  }

  #rebuild() {
    const { scene, stepper, t } = this;
    const { step } = stepper;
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
        const split =
          list && tables[0].rows.length > LONGEST_COLUMN && (name === "given" || (name === "new" && !printed));
        const nodes = (split ? halves(tables[0]) : tables).map((table) => tableNode(table, printed, t));
        const body = html(
          list ? "div.lists" : "div.matrices",
          { tabindex: 0, role: "group", "aria-label": title },
          nodes,
        );
        return html("div.section", {}, html("b", {}, title), body);
      }),
    );
    Object.keys(FORMATS).forEach((format, n) => {
      this.links[n].href = stepper.source.address("tables", { ...stepper.position, ...stepper.style, format });
    });
  }
}
