/** Play, pause, step and scrub through the positions 0 to `end`, by button and by keyboard. */

import { html, icon, setText } from "./dom.js";
import { whole } from "./format.js";

const ICONS = {
  first: "M2 3h2v10H2zM14 3v10L5 8z",
  back: "M10.5 2.5 5 8l5.5 5.5 1.4-1.4L7.8 8l4.1-4.1z",
  play: "M4 2v12l10-6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  forward: "M5.5 2.5 11 8l-5.5 5.5-1.4-1.4L8.2 8 4.1 3.9z",
  last: "M12 3h2v10h-2zM2 3v10l9-5z",
};

export class Transport {
  /**
   * @param {(key: string, params?: object) => string} t
   * @param {{onMove: () => void, onRest: () => void}} listeners `onRest` follows a move that is not playback.
   */
  constructor(t, listeners) {
    Object.assign(this, { t, listeners, position: 0, end: 0, growing: false, playing: false, request: 0 });
    const button = (name, onclick) =>
      html("button.round", { "aria-label": t(name), title: t(name), onclick }, icon(ICONS[name]));
    this.playButton = html("button.play", { title: t("play_help"), onclick: () => this.play(!this.playing) });
    this.slider = html("input.scrub", {
      type: "range",
      min: 0,
      value: 0,
      "aria-label": t("epoch"),
      oninput: () => this.seek(this.slider.valueAsNumber),
    });
    this.field = html("input.position", {
      inputmode: "numeric",
      autocomplete: "off",
      "aria-label": t("epoch_field"),
      onfocus: () => this.play(false),
      onchange: () => this.#goToTyped(),
    });
    this.total = html("span.total");
    this.speed = html("select", {
      "aria-label": t("speed"),
      title: t("speed"),
      onchange: () => (this.speedChosen = true),
    });
    this.element = html(
      "div.transport",
      {},
      html(
        "span.buttons",
        {},
        button("first", () => this.seek(0)),
        button("back", () => this.step(-1)),
        this.playButton,
        button("forward", () => this.step(1)),
        button("last", () => this.seek(this.end)),
      ),
      this.slider,
      html("span.counter", {}, t("epoch"), this.field, this.total),
      this.speed,
    );
    this.#labelPlayButton();
  }

  /** The whole position that should be on screen. */
  get current() {
    return Math.min(Math.floor(this.position), this.end);
  }

  /** Offers speeds in positions a second. The usual one applies until the user picks another. */
  setSpeeds(speeds, usual) {
    const kept = this.speedChosen && speeds.includes(Number(this.speed.value)) ? this.speed.value : usual;
    if (this.speed.length !== speeds.length) {
      this.speed.replaceChildren(
        ...speeds.map((n) => html("option", { value: n }, this.t("speed_option", { n: whole(n) }))),
      );
    }
    this.speed.value = kept;
  }

  /** `end` can be reached now; the slider runs to `limit`; `growing` says that `end` will rise. */
  setRange(end, limit, growing) {
    Object.assign(this, { end, growing });
    if (!growing) this.position = Math.min(this.position, end);
    this.slider.max = limit;
    this.slider.style.setProperty("--bp-ready", `${(100 * end) / (limit || 1)}%`);
    this.field.style.width = `${Math.max(3, String(limit).length) + 2}ch`;
    setText(this.total, `/ ${whole(limit)}`);
  }

  /** Shows the position that is drawn. */
  show(drawn) {
    this.slider.value = this.current;
    if (drawn !== this.drawn) this.field.value = this.drawn = drawn;
  }

  seek(position) {
    this.position = Math.max(0, Math.min(this.end, Math.round(position)));
    this.listeners.onMove();
    this.listeners.onRest();
  }

  step(by) {
    this.play(false);
    this.seek(this.current + by);
  }

  play(playing) {
    if (playing === this.playing) return;
    this.playing = playing;
    this.#labelPlayButton();
    cancelAnimationFrame(this.request);
    if (!playing) {
      this.seek(this.drawn ?? this.current);
      return;
    }
    this.position = this.current === this.end && !this.growing ? 0 : this.current;
    this.request = requestAnimationFrame((now) => this.#tick(now, now));
  }

  /** Space plays and pauses, and the arrows step, unless a control needs the key itself. */
  handleKey(event) {
    const control = event.target.closest?.(
      "input:not(.bp-scrub), textarea, select, [role=slider], [role=radio], [role=tab], [contenteditable]",
    );
    if (control || event.altKey || event.ctrlKey || event.metaKey) return;
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by) this.step(event.shiftKey ? 10 * by : by);
    else if (event.key === " " && !event.target.closest?.("button, summary, a")) this.play(!this.playing);
    else return;
    event.preventDefault();
  }

  close() {
    cancelAnimationFrame(this.request);
  }

  #tick(now, before) {
    const seconds = Math.min(now - before, 250) / 1000; // a hidden tab must not skip the run
    this.position = Math.min(this.end, this.position + seconds * Number(this.speed.value));
    this.listeners.onMove();
    if (this.position < this.end || this.growing) {
      this.request = requestAnimationFrame((next) => this.#tick(next, now));
    } else {
      this.play(false);
      this.seek(this.end);
    }
  }

  #goToTyped() {
    const typed = Number(this.field.value.replaceAll(",", ""));
    this.drawn = undefined;
    this.seek(Number.isFinite(typed) ? typed : this.current);
  }

  #labelPlayButton() {
    const name = this.playing ? "pause" : "play";
    this.playButton.replaceChildren(icon(ICONS[name]), this.t(name));
  }
}
