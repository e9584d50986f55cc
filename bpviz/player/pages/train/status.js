/** The status line: how far the training is or why it ended, and a button to stop it, resume it or train more. */

import { html, setText } from "../../core/dom.js";
import { formatInteger } from "../../core/format.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { FrameFeed } from "../../core/frame-feed.js"
 * @import { TrainScene } from "../../protocol.d.ts"
 */

export class Status {
  /**
   * @param {TrainScene} scene
   * @param {Translate} t
   * @param {{onStop: (stopped: boolean) => void, onMore?: (epochs: number) => void}} listeners
   */
  constructor(scene, t, { onStop, onMore }) {
    this.scene = scene;
    this.t = t;
    this.onStop = onStop;
    this.onMore = onMore;
    this.action = () => {};
    this.text = html("span", { "data-testid": "bpviz-status" });
    this.progress = html("progress", { max: scene.limit || 1, "aria-hidden": "true" });
    this.button = html("button.link", { onclick: () => this.action() });
    this.element = html("div.status", {}, this.progress, this.text, this.button);
  }

  /** @param {FrameFeed} feed */
  draw(feed) {
    const { t, scene, onMore } = this;
    const { trained, stopReason } = feed.progress;
    const counts = { trained: formatInteger(trained), limit: formatInteger(scene.limit) };
    const nextLimit = Math.min(scene.most, 2 * scene.limit || 100);
    let [text, label] = [t(feed.stopped ? "halted" : "training", counts), feed.stopped ? "resume" : "stop"];
    this.action = () => this.onStop(!feed.stopped);
    if (stopReason) {
      text = stopReason === "max_epochs" ? "" : t("ended", { ...counts, reason: scene.stops[stopReason] });
      label = stopReason === "max_epochs" && nextLimit > scene.limit && onMore ? "more" : "";
      this.action = () => onMore?.(nextLimit);
    }
    setText(this.text, feed.offline ? t("offline") : text);
    setText(this.button, label ? t(label) : "");
    this.text.hidden = !this.text.textContent;
    this.button.hidden = !label;
    this.button.title = label === "more" ? t("more_help", { limit: formatInteger(nextLimit) }) : "";
    this.progress.hidden = Boolean(stopReason);
    this.progress.value = trained;
    this.element.classList.toggle("bp-alarm", feed.offline || stopReason === "diverged");
  }
}
