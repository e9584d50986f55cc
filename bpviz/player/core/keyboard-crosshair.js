/** A crosshair that lets the keyboard point and click on a surface. */

import { html } from "./dom.js";

/** @import { Box, Point } from "./dom.js" */

/** @type {Record<string, Point | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEPS_ACROSS = 20;
const SHIFT_STEPS = 4;

export class KeyboardCrosshair {
  /** @type {number[]} Its position, in steps from the box's left and top. */
  steps;

  /**
   * The arrows move it, further with Shift, and Enter or space presses. It shows while the surface has the focus.
   * @param {HTMLElement} surface It must be positioned.
   * @param {object} options
   * @param {string} options.help
   * @param {() => Box} options.box Returns the area that it moves in.
   * @param {(point: Point) => void} options.onPress
   * @param {(point: Point) => void} [options.onMove]
   * @param {KeyboardCrosshair} [previous] A crosshair whose position this one takes over.
   */
  constructor(surface, { help, box, onPress, onMove }, previous) {
    this.box = box;
    this.steps = previous?.steps ?? [STEPS_ACROSS / 2, STEPS_ACROSS / 2];
    this.element = html("div.crosshair");
    Object.assign(surface, { tabIndex: 0, role: "application", ariaLabel: help });
    surface.append(this.element, html("div.key-help", { "aria-hidden": "true" }, help));
    surface.addEventListener("focus", () => this.#draw());
    surface.addEventListener("pointerup", () => surface.blur()); // which gives the keys back to the player
    surface.addEventListener("keydown", (event) => {
      const direction = DIRECTIONS[event.key];
      if (event.altKey || event.ctrlKey || event.metaKey || !(direction || ["Enter", " "].includes(event.key))) return;
      event.preventDefault();
      if (direction) {
        /** @param {number} steps @param {number} axis */
        const moved = (steps, axis) => steps + direction[axis] * (event.shiftKey ? SHIFT_STEPS : 1);
        this.steps = this.steps.map((steps, axis) => Math.max(0, Math.min(STEPS_ACROSS, moved(steps, axis))));
        onMove?.(this.#point);
      } else if (!event.repeat) onPress(this.#point);
      this.#draw();
    });
  }

  /** @returns {Point} */
  get #point() {
    const [left, top, width, height] = this.box();
    return [left + (width * this.steps[0]) / STEPS_ACROSS, top + (height * this.steps[1]) / STEPS_ACROSS];
  }

  #draw() {
    const [x, y] = this.#point;
    this.element.style.translate = `${x}px ${y}px`;
  }
}
