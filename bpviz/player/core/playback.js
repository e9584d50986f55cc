/** Play, pause, step and scrub through the epochs 0 to `end`. */

import { lastOf } from "./arrays.js";
import { Counter, playButton, roundButton } from "./controls.js";
import { html } from "./dom.js";
import { formatInteger } from "./format.js";
import { keep, kept } from "./kept.js";
import { term } from "./terms.js";

/** @import { Translate } from "./format.js" */

const SPEEDS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10000, 30000, 100000];

let suspended = false;

/**
 * Suspends playback until some work is done that would make it stutter.
 * @template T
 * @param {Promise<T>} work
 */
export function holdPlayback(work) {
  suspended = true;
  return work.finally(() => (suspended = false));
}

export class Playback {
  position = 0;
  stride = 1;
  /** The counter adds this to every epoch, since a fork's epochs continue from its parent's. */
  origin = 0;
  end = 0;
  /** The epoch that `end` is going to reach. A position past `end` waits for the training. */
  limit = 0;
  /** The last epoch whose frame has arrived. Playback waits there, so that it skips no frame that is on its way. */
  ready = Infinity;
  growing = false;
  playing = false;
  animationId = 0;
  /** The automatic speed is this one, divided by the `pace` at the present epoch. */
  usualSpeed = SPEEDS[0];
  /** @type {((epoch: number) => number) | undefined} */
  pace;

  /**
   * @param {Translate} t
   * @param {{onMove: () => void, onSeekEnd: () => void}} listeners `onMove` follows every change of position, and
   *   `onSeekEnd` only those that playback did not make.
   */
  constructor(t, listeners) {
    this.listeners = listeners;
    this.playButton = playButton(t, () => this.onToggle());
    this.slider = html("input.scrub", {
      type: "range",
      min: 0,
      value: 0,
      "aria-label": t("epoch"),
      oninput: () => this.seek(Math.min(this.end, this.slider.valueAsNumber)),
    });
    this.counter = new Counter(term(t, "epoch", "epoch"), t("epoch_field"), {
      onEdit: () => this.play(false),
      onEnter: (typed) => this.seek(Number.isNaN(typed) ? this.current : typed - this.origin),
    });
    this.speedChoice = html(
      "select",
      { "aria-label": t("speed"), title: t("speed"), onchange: () => keep({ speed: Number(this.speedChoice.value) }) },
      html("option", { value: 0 }, t("speed_automatic")),
      SPEEDS.map((n) => html("option", { value: n }, t("speed_option", { n: formatInteger(n) }))),
    );
    const buttons = [
      roundButton("first", t("first"), () => this.seek(0)),
      roundButton("back", t("back"), () => this.onArrow(-1)),
      this.playButton.element,
      roundButton("forward", t("forward"), () => this.onArrow(1)),
      roundButton("last", t("last"), () => this.seek(this.end)),
    ];
    this.element = html(
      "div.transport",
      {},
      html("span.buttons", {}, buttons),
      this.slider,
      this.counter.element,
      this.speedChoice,
    );
  }

  /** The epoch that should be on screen. */
  get current() {
    return Math.min(Math.floor(this.position), this.end);
  }

  /** In epochs a second. */
  get speed() {
    return Number(this.speedChoice.value) || this.usualSpeed / (this.pace?.(this.position) ?? 1);
  }

  /**
   * Sets the range of epochs.
   * @param {number} end The last epoch that can be shown now.
   * @param {number} limit The end of the slider.
   * @param {boolean} growing Whether `end` will still rise.
   */
  setRange(end, limit, growing) {
    this.end = end;
    this.growing = growing;
    if (!growing) this.position = Math.min(this.position, end);
    this.slider.max = String(limit);
    this.slider.style.setProperty("--bp-ready", `${(100 * end) / (limit || 1)}%`);
    this.speedChoice.value = String(kept.speed ?? 0);
    this.usualSpeed = SPEEDS.find((speed) => speed >= Math.max(30, limit / 25)) ?? lastOf(SPEEDS);
  }

  /**
   * Shows the epoch that is drawn.
   * @param {number} drawn
   */
  show(drawn) {
    this.slider.value = String(this.current);
    this.counter.show(this.origin + drawn);
    this.drawn = drawn;
  }

  /** @param {number} position */
  seek(position) {
    this.position = Math.max(0, Math.min(this.growing ? this.limit : this.end, Math.round(position)));
    this.listeners.onMove();
    this.listeners.onSeekEnd();
  }

  onToggle() {
    this.play(!this.playing);
  }

  /** @param {number} direction @param {boolean} [far] */
  onArrow(direction, far = false) {
    this.play(false);
    this.seek(Math.min(this.end, this.current + direction * this.stride * (far ? 10 : 1)));
  }

  /** @param {boolean} playing */
  play(playing) {
    if (playing === this.playing) return;
    this.playing = playing;
    this.playButton.show(playing);
    cancelAnimationFrame(this.animationId);
    if (!playing) {
      this.seek(this.drawn ?? this.current);
      return;
    }
    this.position = this.current === this.end && !this.growing ? 0 : this.current;
    this.animationId = requestAnimationFrame((now) => this.#tick(now, now));
  }

  close() {
    cancelAnimationFrame(this.animationId);
  }

  /** @param {number} now @param {number} before */
  #tick(now, before) {
    const seconds = suspended ? 0 : Math.min(now - before, 250) / 1000; // a hidden tab must not skip the run
    this.position = Math.min(this.end, Math.max(this.position, this.ready), this.position + seconds * this.speed);
    this.listeners.onMove();
    if (this.position < this.end || this.growing) {
      this.animationId = requestAnimationFrame((next) => this.#tick(next, now));
    } else {
      this.play(false);
      this.seek(this.end);
    }
  }
}
