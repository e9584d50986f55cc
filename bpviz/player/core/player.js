/** The player's root element. It outlives the views on it, and gives them size, theme, keys and a way to Python. */

import { handleKey } from "./controls.js";
import { closest, html, successorOf } from "./dom.js";
import { queryString, translator } from "./format.js";
import { makePalette, paletteFor } from "./palette.js";

/**
 * @import { Scene, ViewMoment, Action } from "../protocol.d.ts"
 * @import { PlaybackControls } from "./controls.js"
 * @import { Host, Source } from "./source.js"
 */

/**
 * @typedef {object} View What one page shows.
 * @property {HTMLElement} element
 * @property {ViewMoment} moment Where it stands.
 * @property {PlaybackControls} [playback] Gets the space bar and the arrow keys.
 * @property {{element: HTMLElement}} [graph] Watched for changes of size, in place of the root.
 * @property {() => void} start Called once it is on the page.
 * @property {(scene: never, source: Source) => boolean} [turnTo] Shows another scene in place, if it can.
 * @property {() => void} resize Called when the size or the theme has changed.
 * @property {() => void} draw
 * @property {() => void} close
 */

const REPORT_MS = 250;
const CONTROLS = "button, select, summary, [type=checkbox], [type=radio], [role=combobox]:not([aria-expanded=true])";
const PLAYER_KEYS = [" ", "ArrowLeft", "ArrowRight"];
const WINDOW_KEYS = /^(Shift|Control|Alt|Meta|Escape|F\d+|PageUp|PageDown)$/; // these work no control
const DRAGGED = ":is(.bp-pullable, .bp-draggable, .bp-pad):active";
const CSS_COLOURS = /** @type {const} */ ([
  "paper",
  "zero",
  "faint",
  "muted",
  "grid",
  "accent",
  "alarm",
  "good",
  "warm",
  "gold",
]);

// A control that was used by mouse has no claim to the keys. Streamlit may focus it again at any time, so this is
// settled when a key is pressed. The state outlives a player, since choosing a lesson can replace that.
let byMouse = true; // the click may have come while this module was still loading
document.addEventListener("pointerdown", () => (byMouse = true), { capture: true });
document.addEventListener(
  "keydown",
  (event) => {
    const free = byMouse && PLAYER_KEYS.includes(event.key) && !closest(event.target, "[role=dialog]");
    const control = free ? closest(document.activeElement, CONTROLS) : undefined;
    control?.blur();
    if (control) event.stopPropagation();
    byMouse &&= WINDOW_KEYS.test(event.key) || event.ctrlKey || event.metaKey;
  },
  { capture: true },
);

// WebKit selects the text that a drag passes over, wherever it began.
document.addEventListener("selectstart", (event) => document.querySelector(DRAGGED) && event.preventDefault());

export class Player {
  /** @type {Host | undefined} */
  host;
  /** @type {View | undefined} */
  view;
  id = "";
  t = translator({}, {});
  palette = makePalette(false);
  reporting = 0;
  fitting = 0;

  /** @param {HTMLElement} parent @param {{still?: boolean}} [options] A still one is only there to be pictured. */
  constructor(parent, { still } = {}) {
    this.stage = html("div.stage");
    this.root = html("div.player", { "data-testid": !still && "bpviz-player" }, html("div.frame", {}, this.stage));
    this.closing = new AbortController();
    this.sizes = new ResizeObserver(() => this.#resized());
    Object.assign(this.root, { whereItStands: () => this.view?.moment }); // for the Copy link button
    parent.append(this.root);
    if (still) return;
    const { signal } = this.closing;
    document.addEventListener("keydown", (event) => this.view?.playback && handleKey(event, this.view.playback), {
      signal,
      capture: true,
    });
    for (const type of ["pointerover", "pointerdown", "keydown"]) {
      document.addEventListener(type, (event) => this.#forewarn(event), { signal, capture: true });
    }
    document.addEventListener("keydown", (event) => event.key === "Escape" && this.#closePopups(), { signal });
    addEventListener("resize", () => this.#enlarge(), { signal });
    // The root has transitions only so that a change of theme or of the presentation view raises this event.
    this.root.addEventListener("transitionend", (event) => event.target === this.root && this.fit());
  }

  /**
   * Replaces the view.
   * @template {Scene} S
   * @template {View} V
   * @param {new (scene: S, player: Player, source: Source, previous?: V) => V} Page
   * @param {S} scene
   * @param {Source} source
   */
  show(Page, scene, source) {
    const previous = this.view;
    const refocus = this.#holdFocus();
    clearTimeout(this.reporting);
    this.id = scene.id;
    this.standsAt = scene.standsAt;
    this.t = translator(scene.text, scene.symbols);
    if (!(previous instanceof Page && previous.turnTo?.(/** @type {never} */ (scene), source))) {
      previous?.close();
      this.view = new Page(scene, this, source, previous instanceof Page ? previous : undefined);
      this.#enlarge();
      this.#theme();
      this.stage.replaceChildren(this.view.element);
      this.view.start();
      this.fitted = this.#size;
      this.view.resize();
    }
    refocus();
    this.sizes.disconnect();
    for (const element of [this.root, this.view?.graph?.element]) if (element) this.sizes.observe(element);
  }

  /** Has the view drawn once before the next paint, however often this is called. */
  redraw() {
    if (this.due) return;
    this.due = true;
    queueMicrotask(() => {
      this.due = false;
      if (!this.closing.signal.aborted) this.view?.draw();
    });
  }

  /** Tells Python where the view stands, once it has stood still for `wait` milliseconds. */
  report(wait = REPORT_MS) {
    clearTimeout(this.reporting);
    this.reporting = setTimeout(() => {
      this.reporting = 0;
      this.host?.report({ id: this.id, ...this.view?.moment });
    }, wait);
  }

  /**
   * Asks Python for other settings, another page or another moment.
   * @param {Action} action
   */
  dispatch(action) {
    clearTimeout(this.reporting);
    this.host?.dispatch({ moment: this.view?.moment, ...action });
  }

  close() {
    clearTimeout(this.reporting);
    cancelAnimationFrame(this.fitting);
    this.closing.abort();
    this.sizes.disconnect();
    this.view?.close();
    this.root.remove();
  }

  /**
   * Python hears nothing during playback, and a move only a little later, but
   * a control outside the player needs the epoch on screen.
   * This goes around Streamlit, which would drop a press that came together with a report.
   * @param {Event} event
   */
  #forewarn({ type, target }) {
    const near = type !== "pointerover" || closest(target, "a, button, label");
    const unheard = this.view?.playback?.playing || this.reporting;
    if (!this.standsAt || !this.view || !unheard || !near || closest(target, ".bp-player") === this.root) return;
    navigator.sendBeacon(`${this.standsAt}?${queryString({ id: this.id, ...this.view.moment })}`);
  }

  #closePopups() {
    for (const popup of this.root.querySelectorAll(".bp-popup[open]")) {
      if (popup.contains(document.activeElement)) popup.querySelector("summary")?.focus();
      popup.removeAttribute("open");
    }
  }

  get #size() {
    const { clientWidth, clientHeight } = this.view?.graph?.element ?? this.root;
    return `${clientWidth} ${clientHeight}`;
  }

  /** Gives a function that moves the keyboard's focus to its control's successor in a new view. */
  #holdFocus() {
    const { activeElement } = document;
    const held = !byMouse && this.root.contains(activeElement) && activeElement;
    return () => held && !held.isConnected && successorOf(held, this.root)?.focus();
  }

  #resized() {
    cancelAnimationFrame(this.fitting);
    if (this.#size !== this.fitted) this.fitting = requestAnimationFrame(() => this.fit());
  }

  #theme() {
    this.palette = paletteFor(this.root);
    for (const name of CSS_COLOURS) this.root.style.setProperty(`--bp-${name}`, this.palette[name]);
    this.root.style.colorScheme = this.palette.dark ? "dark" : "light";
  }

  /** A large screen gets a larger player, not a sparser one, and the presentation view a larger one still. */
  #enlarge() {
    const presenting = getComputedStyle(this.root).getPropertyValue("--bp-presenting") === "1";
    const [width, height] = presenting ? [1060, 614] : [1500, 850];
    const zoom = Math.max(1, Math.min(innerWidth / width, innerHeight / height));
    this.root.style.setProperty("--bp-zoom", zoom.toFixed(2));
    this.root.style.setProperty("--bp-window", zoom > 1 ? `${innerHeight}px` : null); // browsers differ on a zoomed vh
    this.root.classList.toggle("bp-presenting", presenting);
  }

  /** Has the view take the size and the theme that there are now. */
  fit() {
    this.#enlarge();
    this.fitted = this.#size;
    this.#theme();
    this.view?.resize();
  }
}
