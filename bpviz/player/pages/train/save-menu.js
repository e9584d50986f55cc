/** What can be taken away from a run. */

import { closest, html } from "../../core/dom.js";
import { whole } from "../../core/format.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Source } from "../../core/source.js"
 * @import { Result } from "../../protocol.d.ts"
 */

const OFFERED_ROWS = 8; // by an exported page
const FILES = /** @type {const} */ ([
  ["run", "run.npz"],
  ["html", "run.html"],
  ["curves", "curves.csv"],
  ["weights", "weights.csv"],
  ["script", "predict.py"],
]);

/**
 * @param {Source} source An exported page's has no addresses, and offers only the graph.
 * @param {Result} result What the picture of the result shows of the data.
 * @param {Translate} t
 * @param {{epoch: () => number, picture: () => string}} now The epoch on screen, and its graph as SVG.
 */
export function saveMenu(source, result, t, now) {
  const size = result.trainingRows + result.heldRows;
  const counts = { size: whole(size), offered: Math.min(size, OFFERED_ROWS), drawn: whole(result.drawn) };
  /** @type {Record<string, string | undefined>} */
  const contents = {
    run: t("save.holds.run", counts),
    html: `${t(`save.holds.${result.kind}`, counts)}${t("save.holds.and_names")}`,
    weights: t("save.holds.names"),
    script: t("save.holds.script"),
  };
  /** @param {string} kind @param {string} download @param {() => string} address */
  const link = (kind, download, address) => {
    const onclick = () => {
      anchor.href = address();
      menu.open = false;
    };
    const anchor = html(
      "a",
      { href: "#", download, onclick },
      t(`save.${kind}`),
      contents[kind] && html("div.hint", {}, contents[kind]),
    );
    return anchor;
  };
  const address = source.address?.bind(source);
  const files =
    address && FILES.map(([kind, name]) => link(kind, name, () => address("file", { kind, epoch: now.epoch() })));
  const picture = link(
    "svg",
    "network.svg",
    () => `data:image/svg+xml;charset=utf-8,${encodeURIComponent(now.picture())}`,
  );
  /** @param {FocusEvent} event */
  const onfocusout = (event) => closest(event.relatedTarget, ".bp-menu") || setTimeout(() => (menu.open = false), 200);
  const menu = html(
    "details.menu.popup",
    { onfocusout },
    html("summary", {}, t("save.menu")),
    html("div", {}, files, picture),
  );
  return menu;
}
