/** Distinguishes a drag of an edge from a click on it, and from a finger that scrolls the page. */

/** @import { Part } from "../protocol.d.ts" */

const CLICK_TOLERANCE = 4; // pixels that a click may move

/**
 * @typedef {object} DragListeners
 * @property {(part: Part) => boolean} isDraggable Whether a part can be dragged.
 * @property {(part: Part) => (pixels: number) => void} onDragStart Returns a listener, which gets how far the pointer
 *   has moved up or to the right.
 */

export class EdgeDrag {
  /** @type {{part: Part, down: PointerEvent, onDrag?: (pixels: number) => void} | undefined} */
  press;

  /**
   * @param {HTMLElement} surface
   * @param {(event: PointerEvent) => Part} partUnder
   * @param {() => Part} selected
   * @param {DragListeners} listeners
   */
  constructor(surface, partUnder, selected, { isDraggable, onDragStart }) {
    const release = () => (this.press = undefined);
    let dragged = false;
    surface.classList.add("bp-pullable");
    surface.addEventListener("pointerdown", (down) => {
      const part = partUnder(down);
      dragged = false;
      this.press = down.isPrimary && down.button === 0 && isDraggable(part) ? { part, down } : undefined;
    });
    surface.addEventListener("pointermove", (event) => {
      const { press } = this;
      if (press?.down.pointerId !== event.pointerId) return;
      if (!event.buttons) return release();
      const [right, up] = [event.clientX - press.down.clientX, press.down.clientY - event.clientY];
      const scrolls = event.pointerType === "touch" && press.part !== selected() && Math.abs(up) > Math.abs(right);
      if (!press.onDrag && (scrolls || Math.hypot(right, up) < CLICK_TOLERANCE)) return;
      surface.setPointerCapture(event.pointerId);
      dragged = true;
      press.onDrag ??= onDragStart(press.part);
      press.onDrag(right + up);
    });
    surface.addEventListener("pointerup", release);
    surface.addEventListener("pointercancel", release);
    surface.addEventListener("click", (event) => dragged && event.detail && event.stopImmediatePropagation(), true);
    // A finger that goes up or down scrolls the page, unless it is on the selected edge.
    surface.addEventListener("touchstart", (event) => this.press?.part === selected() && event.preventDefault(), {
      passive: false,
    });
  }

  /** The part that is being dragged, or "". */
  get draggedPart() {
    return this.press?.onDrag ? this.press.part : "";
  }
}
