/** One line on the training: how far it is or why it ended, and a button to stop it or go on. */

import { html, setText } from "../../core/dom.js";
import { whole } from "../../core/format.js";

export class Status {
  /**
   * @param {Record<string, any>} scene
   * @param {(key: string, params?: object) => string} t
   * @param {(epochs: number) => void} onMore
   */
  constructor(scene, t, onMore) {
    Object.assign(this, { scene, t, onMore });
    this.text = html("span", { "data-testid": "bpviz-status" });
    this.progress = html("progress", { max: scene.limit || 1, "aria-hidden": "true" });
    this.button = html("button.link", { onclick: () => this.action() });
    this.element = html("div.status", {}, this.progress, this.text, this.button);
  }

  /** @param {import("../../core/frame-feed.js").FrameFeed} feed */
  draw(feed) {
    const { t, scene } = this;
    const counts = { trained: whole(feed.trained), limit: whole(scene.limit) };
    const further = Math.min(scene.most, 2 * scene.limit || 100);
    let [text, label] = [t(feed.halted ? "halted" : "training", counts), feed.halted ? "resume" : "stop"];
    this.action = () => feed.halt(!feed.halted);
    if (feed.stopReason) {
      text = t("ended", { ...counts, reason: scene.stops[feed.stopReason] });
      label = feed.stopReason === "max_epochs" && further > scene.limit && this.onMore ? "more" : null;
      this.action = () => this.onMore(further);
    }
    setText(this.text, feed.offline ? t("offline") : text);
    setText(this.button, label ? t(label) : "");
    this.button.hidden = !label;
    this.button.title = label === "more" ? t("more_help", { limit: whole(further) }) : "";
    this.progress.hidden = Boolean(feed.stopReason);
    this.progress.value = feed.trained;
    this.element.classList.toggle("bp-alarm", feed.offline || feed.stopReason === "diverged");
  }
}
