/** The buttons, counters and keyboard shortcuts that the pages' playback controls share. */

import { closest, html, icon, setText } from "./dom.js";
import { formatInteger } from "./format.js";

/** @import { Translate } from "./format.js" */

const ICONS = {
  first: "M2 3h2v10H2zM14 3v10L5 8z",
  rewind: "M8 3v10L1 8zM15 3v10L8 8z",
  back: "M10.5 2.5 5 8l5.5 5.5 1.4-1.4L7.8 8l4.1-4.1z",
  play: "M4 2v12l10-6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  forward: "M5.5 2.5 11 8l-5.5 5.5-1.4-1.4L8.2 8 4.1 3.9z",
  fastForward: "M8 3v10l7-5zM1 3v10l7-5z",
  last: "M12 3h2v10h-2zM2 3v10l9-5z",
};

/** @param {keyof typeof ICONS} iconName @param {string} label @param {() => void} onclick */
export function roundButton(iconName, label, onclick) {
  return html("button.round", { "aria-label": label, title: label, onclick }, icon(ICONS[iconName]));
}

/**
 * @param {Translate} t
 * @param {() => void} onclick
 * @returns {{element: HTMLElement, show: (playing: boolean) => void}}
 */
export function playButton(t, onclick) {
  const element = html("button.play", { title: t("play_help"), onclick });
  /** @param {boolean} playing */
  const show = (playing) =>
    element.replaceChildren(icon(playing ? ICONS.pause : ICONS.play), t(playing ? "pause" : "play"));
  show(false);
  return { element, show };
}

/** "Epoch [120] / 500", where a number can be typed. */
export class Counter {
  /** @type {number | undefined} */
  shown;
  /** Whether the field holds a number that is not entered yet, which a new value must not overwrite. */
  typing = false;

  /**
   * @param {Node | string} title
   * @param {string} label
   * @param {{onEdit: () => void, onEnter: (typed: number) => void}} listeners `onEnter` may get NaN.
   */
  constructor(title, label, { onEdit, onEnter }) {
    const onchange = () => {
      this.shown = undefined;
      this.typing = false;
      onEnter(Math.round(Number(this.field.value.replaceAll(",", ""))));
    };
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => event.key === "Enter" && this.field.blur(); // which gives the keys back to the player
    this.field = html("input.position", {
      inputmode: "numeric",
      autocomplete: "off",
      "aria-label": label,
      onfocus: onEdit,
      oninput: () => (this.typing = true),
      onblur: () => (this.typing = false),
      onchange,
      onkeydown,
    });
    this.total = html("span.total");
    this.element = html("span.counter", {}, title, this.field, this.total);
  }

  /** @param {number} value */
  show(value) {
    if (this.typing) return;
    if (value !== this.shown) this.field.value = String(value);
    this.shown = value;
  }

  /** @param {number} total */
  setTotal(total) {
    this.field.style.width = `${String(total).length + 2.2}ch`;
    setText(this.total, `/ ${formatInteger(total)}`);
  }
}

/** @typedef {{playing?: boolean, onToggle(): void, onArrow(direction: number, far: boolean): void}} PlaybackControls */

const CONTROLS_USING_KEYS =
  "input:not(.bp-scrub, [type=checkbox]), textarea, select, [role=slider], [role=radio], [role=tab], [role=dialog], [role=application]";

/**
 * Space plays and pauses, and the arrows step, unless a control needs the key itself.
 * @param {KeyboardEvent} event
 * @param {PlaybackControls} controls
 */
export function handleKey(event, controls) {
  if (closest(document.activeElement, CONTROLS_USING_KEYS) || event.altKey || event.ctrlKey || event.metaKey) return;
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (direction) controls.onArrow(direction, event.shiftKey);
  else if (event.key === " " && !closest(document.activeElement, "button, summary, input[type=checkbox]"))
    controls.onToggle();
  else return;
  event.preventDefault();
}
