/**
 * The choices above the graph: which row's values it shows, what its edges stand for, and whether they have numbers.
 */

import { html, markupNodes, segmentedButtons } from "../../core/dom.js";
import { formatPrecise } from "../../core/format.js";
import { term } from "../../core/terms.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Moment, ResultScene, Row, TrainScene } from "../../protocol.d.ts"
 */

const EDGE_KINDS = /** @type {const} */ (["weights", "changes"]);

/**
 * The name of a listed row. Training rows and held-out rows are each counted from 1. If the inputs are
 * integers, as in a truth table, the name includes them.
 * @param {ResultScene} scene
 * @param {number} listed
 * @param {Translate} t
 */
function rowName({ result, arrays }, listed, t) {
  const row = arrays.rows[listed];
  const each = arrays.targets.length / arrays.rows.length;
  const targets = [...arrays.targets.subarray(listed * each, (listed + 1) * each)];
  /** @param {ArrayLike<number>} values */
  const list = (values) => Array.from(values, (value) => formatPrecise(value, 3)).join(", ");
  let target = result.classes ? result.classes[targets[0]] : list(targets);
  const { inputs } = result;
  const given = arrays.points.subarray(listed * inputs, (listed + 1) * inputs);
  if (inputs <= 2 && given.every(Number.isInteger)) target = t("mapping", { inputs: list(given), target });
  return row < result.trainingRows
    ? t("row", { n: row + 1, target })
    : t("held_row", { n: row - result.trainingRows + 1, target });
}

/**
 * @param {TrainScene} scene
 * @param {Translate} t
 * @param {{onRow: (row: Row) => void, onEdges: (kind: Moment["edges"]) => void,
 *   onNumbers: (on: boolean) => void}} listeners
 * @returns {{element: HTMLElement, showRow: (row: Row) => void}}
 */
export function toolbar(scene, t, { onRow, onEdges, onNumbers }) {
  const rows = html(
    "select",
    {
      title: t("signals_help"),
      "aria-label": t("signals_help"),
      "data-testid": "bpviz-row",
      onchange: () => onRow(/^\d/.test(rows.value) ? Number(rows.value) : rows.value),
    },
    html("option", { value: "all" }, t("all_rows")),
    Array.from(
      scene.arrays.rows,
      (row, listed) =>
        (scene.result.offered?.includes(row) ?? true) && html("option", { value: row }, rowName(scene, listed, t)),
    ),
  );
  const kinds = EDGE_KINDS.map((value) => ({ value, label: markupNodes(t(value)), help: t(`${value}_help`) }));
  const numbers = html("input", {
    type: "checkbox",
    checked: scene.moment.numbers === "on",
    onchange: () => onNumbers(numbers.checked),
  });
  const signals = [
    term(t, "output", "symbol_output"),
    t("signals_and"),
    term(t, "error", "symbol_error"),
    t("signals_of"),
  ];
  const element = html(
    "div.toolbar",
    {},
    html("span.group.signals", {}, html("span", {}, signals), rows),
    html("label", { title: t("numbers_help") }, numbers, t("numbers")),
    html("span.group", {}, t("edges"), segmentedButtons(kinds, scene.moment.edges, onEdges)),
  );
  const unlisted = html("option");
  /** @param {Row} row */
  const showRow = (row) => {
    unlisted.remove();
    if (row !== "all" && !scene.arrays.rows.includes(Number(row))) {
      const held = Number(row) - scene.result.trainingRows;
      unlisted.value = String(row);
      unlisted.textContent = Number.isNaN(held)
        ? t("drawing")
        : t(held < 0 ? "plain_row" : "plain_held_row", { n: 1 + (held < 0 ? Number(row) : held) });
      rows.prepend(unlisted);
    }
    rows.value = String(row);
  };
  return { element, showRow };
}
