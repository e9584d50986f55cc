/** The choices above the graph: whose signals it shows, and what its edges stand for. */

import { html, switcher, symbols } from "../../core/dom.js";
import { precise } from "../../core/format.js";

/** The name of a listed row. Training rows and held-out rows are each counted from 1. */
function rowName({ result, arrays }, listed, t) {
  const row = arrays.rows[listed];
  const each = arrays.targets.length / arrays.rows.length;
  const targets = [...arrays.targets.subarray(listed * each, (listed + 1) * each)];
  const list = (values) => Array.from(values, (value) => precise(value, 3)).join(", ");
  let target = result.classes ? result.classes[targets[0]] : list(targets);
  const { inputs } = result;
  if (inputs <= 2)
    target = t("mapping", { inputs: list(arrays.points.subarray(listed * inputs, (listed + 1) * inputs)), target });
  return row < result.trainingRows
    ? t("row", { n: row + 1, target })
    : t("held_row", { n: row - result.trainingRows + 1, target });
}

/**
 * @param {Record<string, any>} scene
 * @param {(key: string, params?: object) => string} t
 * @param {{onRow: (row: number | "all") => void, onEdges: (kind: string) => void}} listeners
 * @returns {{element: HTMLElement, showRow: (row: number | string) => void}}
 */
export function toolbar(scene, t, { onRow, onEdges }) {
  const rows = html(
    "select",
    {
      title: t("signals_help"),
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
  const kinds = ["weights", "changes"].map((value) => ({ value, label: symbols(t(value)), help: t(`${value}_help`) }));
  const element = html(
    "div.toolbar",
    {},
    html("label", {}, html("span", {}, symbols(t("signals"))), rows),
    html("span.group", {}, t("edges"), switcher(kinds, scene.moment.edges, onEdges)),
  );
  const unlisted = html("option");
  const showRow = (row) => {
    unlisted.remove();
    if (row !== "all" && !scene.arrays.rows.includes(row)) {
      const held = row - scene.result.trainingRows;
      unlisted.value = row;
      unlisted.textContent = Number.isNaN(held)
        ? t("drawing")
        : t(held < 0 ? "plain_row" : "plain_held_row", { n: 1 + (held < 0 ? row : held) });
      rows.prepend(unlisted);
    }
    rows.value = row;
  };
  return { element, showRow };
}
