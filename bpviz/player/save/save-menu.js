/** The Save menu of Train, Step and Compare. */

import { closest, html, saveFile, setText } from "../core/dom.js";
import { formatInteger } from "../core/format.js";
import { asPng, gifFrames } from "./bitmaps.js";
import { lessonFile } from "./lesson-file.js";
import { Slide } from "./slide.js";
import { compareSlide, stepSlide, trainSlide } from "./slides.js";

/**
 * @import { Translate } from "../core/format.js"
 * @import { Host } from "../core/player.js"
 * @import { CompareView } from "../pages/compare/compare.js"
 * @import { StepView } from "../pages/step/step.js"
 * @import { TrainView } from "../pages/train/train.js"
 * @import { Downloads, Settings } from "../protocol.d.ts"
 * @import { SlideAnimation } from "./slides.js"
 */

/** @typedef {(slide: Slide, signal: AbortSignal) => Promise<Blob>} MakePicture The signal says that it is cancelled. */

const OFFERED_ROWS = 8; // that can be selected in an exported page
const FILES = { run: "run.npz", html: "run.html", curves: "curves.csv", weights: "weights.csv", script: "predict.py" };

/** @param {Slide} slide @param {HTMLElement} [part] */
const svgOf = (slide, part) => new Blob([slide.svg(part)], { type: "image/svg+xml" });

class SaveMenu {
  /**
   * @type {SaveMenu | undefined} The menu on screen. It also shows the error of a picture that a replaced menu was
   *   making.
   */
  static newest;
  list = html("div");
  progress = html("progress");
  problem = html("div.alarm", { role: "alert" });
  /** @type {AbortController | undefined} Cancels the picture that is being made. */
  job;

  /** @param {TrainView | StepView | CompareView} view */
  constructor(view) {
    const { t } = view;
    if (view.player.host) SaveMenu.newest = this; // a slide's own view has a menu too
    this.view = view;
    this.t = t;
    this.summary = html("summary", {}, t("save.menu"));
    this.element = html(
      "details.menu.popup.save",
      {
        onfocusout: ({ relatedTarget }) => closest(relatedTarget, ".bp-save") || setTimeout(() => this.#leave(), 200),
        ontoggle: () => this.element.open || this.job || setText(this.problem, ""),
      },
      this.summary,
      this.list,
    );
    this.progress.ariaLabel = t("save.making");
    this.cancel = html("button", { onclick: () => this.job?.abort() }, t("save.cancel"));
    this.busy = html("div.group", { hidden: true }, this.progress, this.cancel);
    this.items = html("div");
    this.list.append(this.problem, this.busy, this.items);
  }

  /** @param {string} kind @param {string} download @param {(event: Event) => void} onclick @param {string} [hint] */
  link(kind, download, onclick, hint) {
    const anchor = html(
      "a",
      { href: "#", download, onclick },
      this.t(`save.${kind}`),
      hint && html("div.hint", {}, hint),
    );
    this.items.append(anchor);
    return anchor;
  }

  /** @param {string} kind @param {string} download @param {MakePicture} make */
  picture(kind, download, make) {
    return this.link(kind, download, (event) => {
      event.preventDefault();
      this.#make(download, make);
    });
  }

  /** @param {(slide: Slide) => {still: () => Promise<void>}} compose */
  slides(compose) {
    const { view } = this.view.scene;
    this.picture("slide_svg", `${view}.svg`, (slide) =>
      compose(slide)
        .still()
        .then(() => svgOf(slide)),
    );
    this.picture("slide_png", `${view}.png`, (slide) =>
      compose(slide)
        .still()
        .then(() => asPng(slide)),
    );
  }

  /**
   * Adds an item that saves a GIF, unless this is an exported page, which has no encoder.
   * @param {"training" | "update"} kind
   * @param {(slide: Slide) => Promise<SlideAnimation>} compose
   * @param {HTMLElement} [options] Controls that go under the item.
   */
  animation(kind, compose, options) {
    const { player } = this.view;
    if (!player.host) return;
    this.picture(kind, `${kind}.gif`, async (slide, signal) => {
      const frames = gifFrames(slide, await compose(slide), (fraction) => {
        if (!this.element.isConnected) throw new Error(this.t("save.interrupted"));
        signal.throwIfAborted();
        this.progress.value = fraction;
      });
      return /** @type {Host} */ (player.host).encodeGif(frames, signal);
    });
    if (options) this.items.append(options);
  }

  /**
   * Adds an item for a file that Python writes, unless this is an exported page.
   * @param {Downloads["file"]["kind"]} kind
   * @param {() => number} epoch
   * @param {string} [hint]
   */
  file(kind, epoch, hint) {
    const { view } = this;
    const urlOf = view.source.urlOf?.bind(view.source);
    if (!urlOf) return;
    const onclick = () => {
      const opening = { ...view.moment, page: view.scene.view, name: view.scene.about?.name ?? "" };
      anchor.href = urlOf("file", { ...opening, kind, epoch: epoch() });
      this.element.open = false;
    };
    const anchor = this.link(kind, FILES[kind], onclick, hint);
  }

  /** @param {() => Settings} [more] Returns link parameters that the view's moment does not have. */
  lesson(more) {
    const { view, t } = this;
    if (!view.scene.about?.link || view.scene.lesson) return;
    this.link("lesson", "lesson.md", (event) => {
      event.preventDefault();
      const now = /** @type {Settings} */ ({ ...view.moment, ...more?.() });
      saveFile(new Blob([lessonFile(view.scene, now, t)], { type: "text/markdown" }), "lesson.md");
      this.element.open = false;
    });
  }

  #leave() {
    if (!this.job && !this.element.contains(document.activeElement)) this.element.open = false;
  }

  /** @param {string} download @param {MakePicture} make */
  async #make(download, make) {
    const slide = new Slide();
    const job = new AbortController();
    this.#show(job);
    try {
      const blob = await make(slide, job.signal);
      if (!job.signal.aborted) saveFile(blob, download);
    } catch (error) {
      if (job.signal.aborted) return;
      const { problem, element, t } = this.element.isConnected ? this : (SaveMenu.newest ?? this);
      const cause = element === this.element ? /** @type {Error} */ (error).message : t("save.interrupted");
      setText(problem, t("save.failed", { cause }));
      element.open = true;
    } finally {
      slide.close();
      this.#show();
    }
  }

  /** @param {AbortController} [job] */
  #show(job) {
    const focused = this.element.contains(document.activeElement);
    this.job = job;
    if (job) setText(this.problem, "");
    this.progress.removeAttribute("value");
    this.busy.hidden = !job;
    this.items.hidden = Boolean(job);
    this.element.open = Boolean(job || this.problem.textContent);
    if (focused) (job ? this.cancel : this.summary).focus({ preventScroll: true });
  }
}

/**
 * Two fields for a range of epochs. An empty field stands for the start or the end of the run.
 * @param {TrainView} view
 */
function epochRange({ feed, t }) {
  const fields = ["from", "to"].map((key) =>
    html("input.position", { type: "number", min: 0, "aria-label": t(`save.${key}`), placeholder: 0 }),
  );
  const read = () => {
    const { trained } = feed.progress;
    const [from, to] = fields.map((field, n) =>
      field.value || field.validity.badInput ? field.valueAsNumber : n * trained,
    );
    if (Number.isInteger(from) && Number.isInteger(to) && from >= 0 && from < to && to <= trained) return [from, to];
    throw new Error(t("save.bad_stretch", { last: formatInteger(trained) }));
  };
  const update = () => (fields[1].placeholder = String(feed.progress.trained));
  return { element: html("div.group.hint", {}, t("epoch"), fields[0], "–", fields[1]), read, update };
}

/** @param {TrainView} view */
export function trainMenu(view) {
  const { t } = view;
  const { result } = view.scene;
  const menu = new SaveMenu(view);
  const range = epochRange(view);
  /** @param {Slide} slide */
  const animate = (slide) => {
    const [from, to] = range.read();
    return trainSlide(slide, view).animation(from, to);
  };
  menu.slides((slide) => trainSlide(slide, view));
  menu.animation("training", animate, range.element);
  menu.element.addEventListener("toggle", range.update);
  menu.picture("svg", "network.svg", async (slide) => {
    await trainSlide(slide, view, true).still();
    return svgOf(slide, slide.parts.graph?.element);
  });
  menu.lesson();
  const size = result.trainingRows + result.heldRows;
  const counts = {
    size: formatInteger(size),
    offered: Math.min(size, OFFERED_ROWS),
    drawn: formatInteger(result.drawn),
  };
  const epoch = () => view.frame?.epoch ?? 0;
  menu.file("run", epoch, t("save.holds.run", counts));
  menu.file("html", epoch, `${t(`save.holds.${result.kind}`, counts)}${t("save.holds.and_names")}`);
  menu.file("curves", epoch);
  menu.file("weights", epoch, t("save.holds.names"));
  menu.file("script", epoch, t("save.holds.script"));
  return menu.element;
}

/** @param {StepView} view */
export function stepMenu(view) {
  const menu = new SaveMenu(view);
  menu.slides((slide) => stepSlide(slide, view));
  menu.animation("update", (slide) => stepSlide(slide, view).animation());
  menu.lesson();
  menu.file("html", () => view.stepper.position.epoch, view.t("save.holds.step", { offered: OFFERED_ROWS }));
  return menu.element;
}

/** @param {CompareView} view */
export function compareMenu(view) {
  const menu = new SaveMenu(view);
  const { vs, fork } = view.scene.moment;
  menu.slides((slide) => compareSlide(slide, view));
  menu.lesson(() => ({ vs, fork }));
  return menu.element;
}
