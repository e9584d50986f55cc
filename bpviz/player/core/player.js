/**
 * The player: the root element in which views are shown. It gives them their size, theme, keyboard input and connection
 * to Python.
 */

import { handleKey } from "./controls.js";
import { closest, findReplacement, html } from "./dom.js";
import { queryString, translator } from "./format.js";
import { makePalette, paletteFor } from "./palette.js";
import { watchForGone } from "./source.js";

/**
 * @import { Action, Scene, ViewMoment } from "../protocol.d.ts"
 * @import { GifEncoder } from "../save/bitmaps.js"
 * @import { PlaybackControls } from "./controls.js"
 * @import { Source } from "./source.js"
 */

/**
 * @typedef {object} Host Connects the player to Python, which holds the settings and the URL. An exported page has
 *   none.
 * @property {(moment: ViewMoment & {id: string}) => void} report
 * @property {(action: Action) => void} dispatch
 * @property {GifEncoder} encodeGif
 */

/**
 * @typedef {object} View What one page shows.
 * @property {HTMLElement} element
 * @property {ViewMoment} moment Its state, as a link would restore it.
 * @property {PlaybackControls} [playback] Gets the space bar and the arrow keys.
 * @property {{element: HTMLElement}} [graph] Watched for changes of size, in place of the root.
 * @property {HTMLElement} [watched] Is watched instead while the graph is not on the page.
 * @property {() => void} start Called once it is on the page.
 * @property {(scene: never, source: Source) => boolean} [showInPlace] Shows another scene without a new view. Returns
 *   false if it cannot.
 * @property {() => void} resize Called when the size or the theme has changed.
 * @property {() => void} draw
 * @property {() => void} close
 */

const REPORT_MS = 250;
const CONTROLS = "button, select, summary, [type=checkbox], [type=radio], [role=combobox]:not([aria-expanded=true])";
const PLAYER_KEYS = [" ", "ArrowLeft", "ArrowRight"];
const WINDOW_KEYS = /^(Shift|Control|Alt|Meta|Escape|F\d+|PageUp|PageDown)$/; // these operate no control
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

// After a control was clicked, the space bar and the arrows should still go to the player. Streamlit may focus the
// control again at any time, so the focus is removed only when such a key is pressed.
// This state is shared by all players, since choosing a lesson can replace the player.
let lastInputWasMouse = true; // the click may have come while this module was still loading
document.addEventListener("pointerdown", () => (lastInputWasMouse = true), { capture: true });
document.addEventListener(
  "keydown",
  (event) => {
    const forPlayer = lastInputWasMouse && PLAYER_KEYS.includes(event.key) && !closest(event.target, "[role=dialog]");
    const control = forPlayer ? closest(document.activeElement, CONTROLS) : undefined;
    control?.blur();
    if (control) event.stopPropagation();
    lastInputWasMouse &&= WINDOW_KEYS.test(event.key) || event.ctrlKey || event.metaKey;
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
  /** @type {Source | undefined} The source of the scene on screen. */
  source;
  id = "";
  t = translator({}, {});
  palette = makePalette(false);
  reportTimer = 0;
  fitAnimationId = 0;

  /**
   * @param {HTMLElement} parent
   * @param {{still?: boolean}} [options] A still player takes no input, and is used for slides.
   */
  constructor(parent, { still } = {}) {
    this.stage = html("div.stage");
    this.root = html("div.player", { "data-testid": !still && "bpviz-player" }, html("div.frame", {}, this.stage));
    this.listening = new AbortController();
    this.resizeObserver = new ResizeObserver(() => this.#resized());
    Object.assign(this.root, { currentMoment: () => this.view?.moment }); // for the Copy link button
    parent.append(this.root);
    if (still) return;
    const { signal } = this.listening;
    document.addEventListener("keydown", (event) => this.view?.playback && handleKey(event, this.view.playback), {
      signal,
      capture: true,
    });
    for (const type of ["pointerover", "pointerdown", "keydown"]) {
      document.addEventListener(type, (event) => this.#reportBeforePress(event), { signal, capture: true });
    }
    document.addEventListener("keydown", (event) => event.key === "Escape" && this.#closePopups(), { signal });
    addEventListener("resize", () => this.#applyZoom(), { signal });
    // The root has transitions only so that a change of theme or of the presentation view raises this event.
    this.root.addEventListener("transitionend", (event) => event.target === this.root && this.fit());
  }

  /**
   * Replaces the view.
   * @template {Scene} S
   * @template {View} V
   * @param {new (scene: S, player: Player, source: Source, previous?: V) => V} Page
   * @param {S} scene
   * @param {Source} hostSource
   */
  show(Page, scene, hostSource) {
    // An empty action makes Python start the lost run again, and send a new scene.
    const source = watchForGone(hostSource, () => source === this.source && this.dispatch({}));
    this.source = source;
    const previous = this.view;
    const refocus = this.#rememberFocus();
    this.#cancelReport();
    this.id = scene.id;
    this.standsAt = scene.standsAt;
    this.t = translator(scene.text, scene.symbols);
    if (!(previous instanceof Page && previous.showInPlace?.(/** @type {never} */ (scene), source))) {
      previous?.close();
      this.view = new Page(scene, this, source, previous instanceof Page ? previous : undefined);
      this.#applyZoom();
      this.#applyTheme();
      this.stage.replaceChildren(this.view.element);
      this.view.start();
      this.fittedSize = this.#size;
      this.view.resize();
    }
    refocus();
    this.resizeObserver.disconnect();
    for (const element of [this.root, this.view?.graph?.element, this.view?.watched])
      if (element) this.resizeObserver.observe(element);
  }

  /** Schedules one drawing of the view before the next paint, however often this is called. */
  redraw() {
    if (this.redrawPending) return;
    this.redrawPending = true;
    queueMicrotask(() => {
      this.redrawPending = false;
      if (!this.listening.signal.aborted) this.view?.draw();
    });
  }

  /** Sends the view's moment to Python, once it has not changed for `wait` milliseconds. */
  report(wait = REPORT_MS) {
    this.#cancelReport();
    this.root.toggleAttribute("data-reporting", true);
    this.reportTimer = setTimeout(() => {
      this.#cancelReport();
      this.reportTimer = 0;
      this.host?.report({ id: this.id, ...this.view?.moment });
    }, wait);
  }

  /**
   * Sends an action to Python, which responds with a new scene: other settings, another page or another moment.
   * @param {Action} action
   */
  dispatch(action) {
    this.#cancelReport();
    this.host?.dispatch({ moment: this.view?.moment, ...action });
  }

  close() {
    this.source = undefined;
    this.#cancelReport();
    cancelAnimationFrame(this.fitAnimationId);
    this.listening.abort();
    this.resizeObserver.disconnect();
    this.view?.close();
    this.root.remove();
  }

  #cancelReport() {
    clearTimeout(this.reportTimer);
    this.root.removeAttribute("data-reporting");
  }

  /**
   * Reports the moment at once when the viewer is about to use a control outside the player, which needs the epoch on
   * screen. `report` is not called during playback, and is delayed otherwise.
   * This bypasses Streamlit, so that the press does not wait behind a rerun.
   * @param {Event} event
   */
  #reportBeforePress({ type, target }) {
    const mayBePress = type !== "pointerover" || closest(target, "a, button, label");
    const unreported = this.view?.playback?.playing || this.reportTimer;
    if (!this.standsAt || !this.view || !unreported || !mayBePress || closest(target, ".bp-player") === this.root)
      return;
    navigator.sendBeacon(`${this.standsAt}?${queryString({ id: this.id, ...this.view.moment })}`);
  }

  #closePopups() {
    for (const popup of this.root.querySelectorAll(".bp-popup[open]")) {
      if (popup.contains(document.activeElement)) popup.querySelector("summary")?.focus();
      popup.removeAttribute("open");
    }
  }

  get #size() {
    const graph = this.view?.graph?.element;
    const { clientWidth, clientHeight } = (graph?.isConnected ? graph : this.view?.watched) ?? this.root;
    return `${clientWidth} ${clientHeight}`;
  }

  /** Returns a function that gives the keyboard focus to the same control in a new view. */
  #rememberFocus() {
    const { activeElement } = document;
    const focused = !lastInputWasMouse && this.root.contains(activeElement) && activeElement;
    return () => focused && !focused.isConnected && findReplacement(focused, this.root)?.focus();
  }

  #resized() {
    cancelAnimationFrame(this.fitAnimationId);
    if (this.#size !== this.fittedSize) this.fitAnimationId = requestAnimationFrame(() => this.fit());
  }

  #applyTheme() {
    this.palette = paletteFor(this.root);
    for (const name of CSS_COLOURS) this.root.style.setProperty(`--bp-${name}`, this.palette[name]);
    this.root.style.colorScheme = this.palette.dark ? "dark" : "light";
  }

  /** Zooms the player on a large screen, so that it does not look empty, and further in the presentation view. */
  #applyZoom() {
    const presenting = getComputedStyle(this.root).getPropertyValue("--bp-presenting") === "1";
    const [width, height] = presenting ? [1060, 614] : [1500, 850];
    const zoom = Math.max(1, Math.min(innerWidth / width, innerHeight / height));
    this.root.style.setProperty("--bp-zoom", zoom.toFixed(2));
    this.root.style.setProperty("--bp-window", zoom > 1 ? `${innerHeight}px` : null); // browsers differ on a zoomed vh
    this.root.classList.toggle("bp-presenting", presenting);
  }

  /** Fits the view to the present size and theme. */
  fit() {
    this.#applyZoom();
    this.fittedSize = this.#size;
    this.#applyTheme();
    this.view?.resize();
  }
}
