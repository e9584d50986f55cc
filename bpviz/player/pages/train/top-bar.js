/** The top of Train: a line that introduces the run, the playback controls and the status line. */

import { html, setChildren } from "../../core/dom.js";
import { originLine } from "./origin.js";

/**
 * @import { Playback } from "../../core/playback.js"
 * @import { Player } from "../../core/player.js"
 * @import { TrainScene } from "../../protocol.d.ts"
 */

/**
 * One sentence on what is on screen, with a link to the lessons.
 * @param {TrainScene} scene
 * @param {Player} player
 */
function intro({ result, display }, player) {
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

export class TopBar {
  element = html("div.top");

  /**
   * @param {TrainScene} scene
   * @param {Player} player
   * @param {Playback} playback
   * @param {() => void} onReset Resets the dragged weights.
   */
  constructor(scene, player, playback, onReset) {
    const { t } = player;
    this.player = player;
    this.playback = playback;
    this.intro = intro(scene, player);
    /** Says that weights are dragged. It is for when the inspector, which has its own buttons, is closed. */
    this.draggedLine = html(
      "div.status.dragged-line",
      { hidden: true },
      t("move.dragged"),
      html("button.link", { onclick: onReset }, t("move.put_back")),
    );
    const onclick = () => player.dispatch({ page: "step" });
    if (player.host) playback.element.append(html("button.inside", { title: t("inside_help"), onclick }, t("inside")));
  }

  /**
   * Puts in the elements that belong to one run.
   * @param {TrainScene} scene
   * @param {HTMLElement} status
   * @param {HTMLElement} saveMenu
   */
  showRun(scene, status, saveMenu) {
    const { player, playback } = this;
    const origin = originLine(scene, player.t, player.host && ((action) => player.dispatch(action)));
    playback.element.querySelector(".bp-save")?.remove();
    playback.element.append(saveMenu);
    setChildren(this.element, [this.draggedLine, origin ?? this.intro, playback.element, status]);
  }
}
