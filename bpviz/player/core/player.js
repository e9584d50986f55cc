/** The player's root element. It outlives the views on it, and gives them size, theme, keys and a way to Python.
 * `host` is Streamlit's component; an exported page has none. */

import { handleKey } from "./controls.js";
import { html } from "./dom.js";
import { translator } from "./format.js";
import { paletteFor } from "./palette.js";

const REPORT_MS = 250;
const CONTROLS = "button, select, [type=checkbox], [type=radio], [role=combobox]:not([aria-expanded=true])";
const FOCUSABLE = "a, button, input, select, summary, [tabindex]";

let byMouse = false; // it outlives a player, since choosing a lesson can replace that
for (const type of ["pointerdown", "keydown"]) {
  document.addEventListener(type, () => (byMouse = type === "pointerdown"), { capture: true });
}

export class Player {
  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.root = html("div.player", { "data-testid": "bpviz-player" });
    this.closing = new AbortController();
    this.sizes = new ResizeObserver(() => this.#resized());
    this.root.whereItStands = () => this.view.moment; // for the Copy link button
    parent.append(this.root);
    const { signal } = this.closing;
    document.addEventListener("keydown", (event) => this.view.playback && handleKey(event, this.view.playback), {
      signal,
    });
    for (const type of ["pointerover", "pointerdown", "keydown"]) {
      document.addEventListener(type, (event) => this.#forewarn(event), { signal, capture: true });
    }
    // The root's colour has a transition only so that a change of theme raises this event.
    this.root.addEventListener("transitionend", (event) => event.target === this.root && this.#fit());
    this.root.addEventListener("click", (event) => event.target.closest("button") && this.#freeKeys());
    this.root.addEventListener("change", () => this.#freeKeys());
  }

  /**
   * Replaces the view.
   * @param {new (scene: object, player: Player, previous?: object) => object} View
   * @param {Record<string, any>} scene
   * @param {import("../hosts/server-source.js").ServerSource} source
   */
  show(View, scene, source) {
    const previous = this.view;
    previous?.close();
    clearTimeout(this.reporting);
    Object.assign(this, { id: scene.id, standsAt: scene.standsAt, source, t: translator(scene.text, scene.symbols) });
    this.view = new View(scene, this, previous instanceof View ? previous : undefined);
    const refocus = this.#holdFocus();
    this.root.replaceChildren(this.view.element);
    this.#freeKeys();
    this.#enlarge();
    this.#theme();
    this.view.start();
    this.#fit();
    refocus();
    this.sizes.disconnect();
    for (const element of [this.root, this.view.graph?.element]) if (element) this.sizes.observe(element);
  }

  /** Has the view drawn once before the next paint, however often this is called. */
  redraw() {
    if (this.due) return;
    this.due = true;
    queueMicrotask(() => {
      this.due = false;
      if (!this.closing.signal.aborted) this.view.draw();
    });
  }

  /** Tells Python where the view stands, once it has stood still for a moment. */
  report() {
    clearTimeout(this.reporting);
    this.reporting = setTimeout(
      () => this.host?.setStateValue("moment", { id: this.id, ...this.view.moment }),
      REPORT_MS,
    );
  }

  /** Asks Python for `settings`, a `page` or a `moment`. `afterwards` is where to stand once the settings have changed. */
  request(wish) {
    clearTimeout(this.reporting);
    this.host?.setTriggerValue("request", { moment: this.view.moment, ...wish });
  }

  close() {
    clearTimeout(this.reporting);
    cancelAnimationFrame(this.fitting);
    this.closing.abort();
    this.sizes.disconnect();
    this.view.close();
    this.root.remove();
  }

  /**
   * Python hears nothing during playback, but a control outside the player needs the epoch on screen.
   * This goes around Streamlit, which would drop a press that came together with a report.
   */
  #forewarn({ type, target }) {
    const near = type !== "pointerover" || target.closest?.("a, button, label");
    if (!this.standsAt || !this.view.playback?.playing || !near || this.root.contains(target)) return;
    navigator.sendBeacon(`${this.standsAt}?${new URLSearchParams({ id: this.id, ...this.view.moment })}`);
  }

  get #size() {
    const { clientWidth, clientHeight } = this.view.graph?.element ?? this.root;
    return `${clientWidth} ${clientHeight} ${getComputedStyle(this.root).getPropertyValue("--bp-presenting")}`;
  }

  /** A control that was used by mouse gives up the focus, or space would work it again instead of playing. */
  #freeKeys() {
    if (byMouse) document.activeElement?.closest(CONTROLS)?.blur();
  }

  /** Gives a function that moves the keyboard's focus to its control's successor in a new view. */
  #holdFocus() {
    const name = (node) => `${node.tagName} ${node.className} ${node.ariaLabel ?? node.textContent}`;
    const held = !byMouse && this.root.contains(document.activeElement) && name(document.activeElement);
    return () => [...this.root.querySelectorAll(FOCUSABLE)].find((node) => name(node) === held)?.focus();
  }

  #resized() {
    cancelAnimationFrame(this.fitting);
    if (this.#size !== this.fitted) this.fitting = requestAnimationFrame(() => this.#fit());
  }

  #theme() {
    this.palette = paletteFor(this.root);
    for (const name of ["paper", "zero", "faint", "muted", "grid"])
      this.root.style.setProperty(`--bp-${name}`, this.palette[name]);
    this.root.style.colorScheme = this.palette.dark ? "dark" : "light";
  }

  /** A large screen gets a larger player, not a sparser one, and the presentation view a larger one still. */
  #enlarge() {
    const presenting = getComputedStyle(this.root).getPropertyValue("--bp-presenting") === "1";
    const [width, height] = presenting ? [1060, 614] : [1500, 850];
    this.root.style.setProperty(
      "--bp-zoom",
      Math.max(1, Math.min(innerWidth / width, innerHeight / height)).toFixed(2),
    );
    this.root.classList.toggle("bp-presenting", presenting);
  }

  #fit() {
    this.#enlarge();
    this.fitted = this.#size;
    this.#theme();
    this.view.resize();
  }
}
