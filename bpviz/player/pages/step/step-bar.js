/** The Step page's controls: by unit, by phase and by update, or played slowly. */

import { Counter, playButton, roundButton } from "../../core/controls.js";
import { html, setText } from "../../core/dom.js";
import { formatInteger } from "../../core/format.js";
import { term } from "../../core/terms.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Phase, Position, Scene } from "../../protocol.d.ts"
 * @import { StepSize, Stepper } from "./stepper.js"
 */

const CALCULATION_MS = 1800;

export class StepBar {
  /** @param {Stepper} stepper @param {Translate} t */
  constructor(stepper, t) {
    this.stepper = stepper;
    this.t = t;
    this.playing = false;
    this.timer = 0;
    /** @param {Parameters<typeof roundButton>[0]} iconName @param {StepSize} by @param {number} direction */
    const button = (iconName, by, direction) => {
      return roundButton(iconName, t(`step.${direction > 0 ? "next" : "previous"}_${by}`), () =>
        this.#move(by, direction),
      );
    };
    /** @param {Node | string} title @param {string} label @param {(typed: number) => Position} positionOf */
    const counter = (title, label, positionOf) => {
      /** @param {number} typed */
      const onEnter = (typed) =>
        stepper.step &&
        stepper.go(Number.isFinite(typed) ? positionOf(Math.max(1, Math.min(typed, 1e7))) : stepper.position);
      return new Counter(title, label, { onEdit: () => this.play(false), onEnter });
    };
    this.playButton = playButton(t, () => this.onToggle());
    this.counters = [
      counter(term(t, "epoch", "epoch"), t("epoch_field"), (epoch) => ({ epoch, update: 0, member: 0 })),
      counter(t("step.update"), t("step.update_field"), (n) => ({ ...stepper.position, update: n - 1, member: 0 })),
      counter(t("step.member"), t("step.member_field"), (n) => ({ ...stepper.position, member: n - 1 })),
    ];
    this.phases = html("span.phases", { role: "group", "aria-label": t("step.phases") });
    this.note = html("span.status", { role: "status" });
    const buttons = [
      [button("first", "update", -1), button("rewind", "phase", -1), button("back", "unit", -1)],
      this.playButton.element,
      [button("forward", "unit", 1), button("fastForward", "phase", 1), button("last", "update", 1)],
    ];
    this.element = html(
      "div.top",
      {},
      html(
        "div.transport",
        {},
        html("span.buttons", {}, ...buttons),
        this.counters.map((one) => one.element),
      ),
      html("div.toolbar", {}, this.phases, this.note),
    );
  }

  onToggle() {
    this.play(!this.playing);
  }

  /** @param {number} direction @param {boolean} far */
  onArrow(direction, far) {
    this.#move(far ? "phase" : "unit", direction);
  }

  /** @param {boolean} playing */
  play(playing) {
    clearTimeout(this.timer);
    this.playing = playing && Boolean(this.stepper.step) && !this.stepper.atEnd && !this.stepper.offline;
    this.playButton.show(this.playing);
    if (!this.playing) return;
    this.stepper.move("unit", 1).then(() => {
      clearTimeout(this.timer);
      if (this.playing) this.timer = setTimeout(() => this.play(true), CALCULATION_MS);
    });
  }

  /** @param {Scene["stops"]} stops Why a run can end. */
  draw(stops) {
    const { t, stepper } = this;
    const { step, progress } = stepper;
    let note = step ? t("step.data_row", { n: formatInteger(step.row + 1) }) : "";
    if (!progress.step) note = t("step.waiting", { trained: formatInteger(progress.trained) });
    if (!progress.step && progress.stopReason) note = t("step.none", { reason: stops[progress.stopReason] });
    if (progress.notice) note = step ? `${progress.notice} ${note}` : progress.notice;
    setText(this.note, stepper.offline ? t("step.offline") : note);
    const counts = step
      ? [
          [step.epoch, stepper.lastEpoch],
          [step.update + 1, step.updates],
          [step.member + 1, step.members],
        ]
      : [];
    this.counters.forEach((counter, n) => {
      counter.element.hidden = !step || (n > 0 && counts[n][1] === 1);
      if (!step) return;
      counter.show(counts[n][0]);
      counter.setTotal(counts[n][1]);
    });
    if (step) this.#drawPhases(step.phases, step.calculations[stepper.calculation].phase);
  }

  /** @param {Phase[]} phases @param {Phase} current */
  #drawPhases(phases, current) {
    if (this.phases.children.length !== phases.length) {
      /** @param {Phase} phase */
      const go = (phase) => {
        this.play(false);
        this.stepper.toPhase(phase);
      };
      this.phases.replaceChildren(
        ...phases.map((phase) => html("button", { onclick: () => go(phase) }, this.t(`phase.${phase}`))),
      );
    }
    for (const [n, phase] of phases.entries())
      this.phases.children[n].setAttribute("aria-pressed", String(phase === current));
  }

  /** @param {StepSize} by @param {number} direction */
  #move(by, direction) {
    this.play(false);
    this.stepper.move(by, direction);
  }
}
