/** The top of the Check page: the epoch, and the verdict on it. */

import { Counter, roundButton } from "../../core/controls.js";
import { html, setText } from "../../core/dom.js";
import { formatInteger, formatPrecise } from "../../core/format.js";
import { isConnectionError } from "../../core/source.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { CheckScene } from "../../protocol.d.ts"
 * @import { CheckFeed } from "./check-feed.js"
 */

const FLAGS = /** @type {const} */ (["wrong", "undecided", "kink"]);

export class CheckBar {
  /**
   * @param {CheckScene} scene
   * @param {Translate} t
   * @param {(epoch: number) => void} onSeek May get NaN, or an epoch outside the run.
   */
  constructor(scene, t, onSeek) {
    this.scene = scene;
    this.t = t;
    this.onSeek = onSeek;
    this.epoch = 0;
    this.counter = new Counter(t("epoch"), t("epoch_field"), { onEdit: () => {}, onEnter: onSeek });
    this.counter.setTotal(scene.limit);
    this.scrub = html("input.scrub", {
      type: "range",
      max: scene.limit,
      style: "--bp-ready: 0%",
      "aria-label": t("epoch"),
      oninput: () => onSeek(Number(this.scrub.value)),
    });
    const buttons = [
      roundButton("first", t("first"), () => onSeek(0)),
      roundButton("back", t("back"), () => this.onArrow(-1)),
      roundButton("forward", t("forward"), () => this.onArrow(1)),
      roundButton("last", t("last"), () => onSeek(scene.limit)),
    ];
    this.verdict = html("b.verdict");
    this.scope = html("span.hint");
    this.relative = html("b.relative");
    this.status = html("div.hint.check-status");
    const meaning = html(
      "details.popup",
      {},
      html("summary", {}, t("check.meaning")),
      html("p.card", {}, t("check.meaning_text")),
    );
    this.element = html(
      "div.check-top",
      {},
      html("div.transport", {}, html("span.buttons", {}, buttons), this.scrub, this.counter.element, this.status),
      html(
        "div.heading",
        {},
        html("div", { role: "status" }, this.verdict, this.scope),
        html("div.group", {}, t("check.relative"), this.relative, meaning),
      ),
    );
  }

  /** There is nothing to play here. */
  onToggle() {}

  /** @param {number} direction @param {boolean} [far] */
  onArrow(direction, far = false) {
    this.onSeek(this.epoch + direction * (far ? 10 : 1));
  }

  /** @param {number} epoch @param {CheckFeed} feed */
  draw(epoch, feed) {
    const { t } = this;
    const { check } = feed;
    this.epoch = epoch;
    this.scrub.value = String(epoch);
    this.counter.show(epoch);
    setText(this.status, this.#statusText(feed));
    this.status.classList.toggle("bp-alarm", Boolean(feed.problem));
    if (!check) {
      for (const node of [this.verdict, this.scope, this.relative]) setText(node, "");
      return;
    }
    const [wrong, undecided, kinks] = FLAGS.map((flag) => check.entries.filter((entry) => entry[flag]).length);
    const measured = formatInteger(check.count - undecided);
    const counts = { wrong, measured, count: formatInteger(check.count), total: formatInteger(check.total) };
    const informative = check.entries.some((entry) => !entry.undecided && entry.backprop !== 0);
    const verdict = wrong ? "disagrees" : !informative ? "unknown" : undecided ? "agrees_in_part" : "agrees";
    const scope = [
      t(check.count < check.total ? "check.sample" : "check.all", counts),
      check.rows < check.allRows &&
        t("check.some_rows", { rows: formatInteger(check.rows), all: formatInteger(check.allRows) }),
      kinks && t("check.kinks", { count: kinks }),
      undecided && t("check.undecided", { count: undecided }),
    ];
    this.element.dataset.verdict = verdict;
    setText(this.verdict, t(`check.${verdict}`, counts));
    this.verdict.classList.toggle("bp-alarm", wrong > 0);
    setText(this.scope, scope.filter(Boolean).join(" "));
    setText(this.relative, formatPrecise(check.relative, 2));
  }

  /** @param {CheckFeed} feed */
  #statusText({ problem, progress, check }) {
    const { t, scene } = this;
    if (problem) return isConnectionError(problem) ? t("check.offline") : problem.message;
    if (progress?.count) return t("check.working", { done: progress.done ?? 0, count: progress.count });
    if (progress) return t("training", { trained: formatInteger(progress.trained), limit: formatInteger(scene.limit) });
    if (!check?.stopReason || check.stopReason === "max_epochs" || check.epoch !== check.trained) return "";
    return scene.stops[check.stopReason];
  }
}
