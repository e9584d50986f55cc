/** What can be taken away from a run. */

import { html } from "../../core/dom.js";
import { whole } from "../../core/format.js";

const OFFERED_ROWS = 8; // by an exported page
const FILES = { run: "run.npz", html: "run.html", curves: "curves.csv", weights: "weights.csv", script: "predict.py" };

/**
 * @param {import("../../hosts/server-source.js").ServerSource} source An exported page's has no addresses, and offers only the graph.
 * @param {Record<string, any>} result What the picture of the result shows of the data.
 * @param {(key: string, params?: object) => string} t
 * @param {{epoch: () => number, picture: () => string}} now The epoch on screen, and its graph as SVG.
 */
export function saveMenu(source, result, t, now) {
  const size = result.trainingRows + result.heldRows;
  const counts = { size: whole(size), offered: Math.min(size, OFFERED_ROWS), drawn: whole(result.drawn) };
  const contents = { run: t("save.holds.run", counts), html: t(`save.holds.${result.kind}`, counts) };
  const link = (kind, download, address) => {
    const onclick = (event) => {
      event.currentTarget.href = address();
      menu.open = false;
    };
    return html(
      "a",
      { href: "#", download, onclick },
      t(`save.${kind}`),
      contents[kind] && html("div.hint", {}, contents[kind]),
    );
  };
  const files = Object.entries(source.address ? FILES : {}).map(([kind, name]) =>
    link(kind, name, () => source.address("file", { kind, epoch: now.epoch() })),
  );
  const picture = link(
    "svg",
    "network.svg",
    () => `data:image/svg+xml;charset=utf-8,${encodeURIComponent(now.picture())}`,
  );
  const onfocusout = (event) => menu.contains(event.relatedTarget) || setTimeout(() => (menu.open = false), 200);
  const menu = html(
    "details.menu",
    { onfocusout },
    html("summary", {}, t("save.menu")),
    html("div", {}, files, picture),
  );
  return menu;
}
