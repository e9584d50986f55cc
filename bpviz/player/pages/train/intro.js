/** One sentence on what is on screen, and the way to the course. */

import { html } from "../../core/dom.js";

/**
 * @import { Player } from "../../core/player.js"
 * @import { TrainScene } from "../../protocol.d.ts"
 */

/** @param {TrainScene} scene @param {Player} player */
export function intro({ result, display }, player) {
  const { t } = player;
  const kind = result.kind === "surface" && !result.classes ? "quantity_surface" : result.kind;
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    player.dispatch({ page: "lessons" });
  };
  const link = player.host && html("a.link", { href: `lessons?lang=${display.lang}`, onclick }, t("intro.start"));
  return html("p.intro", {}, t(`intro.${kind}`), " ", link);
}
