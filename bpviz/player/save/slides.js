/** What each page puts on its slide, and the frames of its animation. */

import { WeightCurve } from "../charts/weight-curve.js";
import { html, markupNodes } from "../core/dom.js";
import { formatInteger } from "../core/format.js";
import { framesOf } from "../core/packet.js";
import { originLine } from "../pages/train/origin.js";
import { SpaceView } from "../pages/train/space-view.js";

/**
 * @import { FrameFeed } from "../core/frame-feed.js"
 * @import { CompareView } from "../pages/compare/compare.js"
 * @import { StepView } from "../pages/step/step.js"
 * @import { TrainView } from "../pages/train/train.js"
 * @import { Frame, StepPacket } from "../protocol.d.ts"
 * @import { Slide } from "./slide.js"
 */

/**
 * @typedef {{delay: number, frames: (() => Promise<void>)[]}} SlideAnimation Each frame draws the slide. `delay` is in
 *   ms.
 */

const TRAINING_FRAMES = 50;
const MAX_ROWS = 4; // of a larger batch, only the first and the last are shown
const MAX_CALCULATIONS = 80;

/** @param {FrameFeed} copy @param {FrameFeed} feed */
function copyFrames(copy, { frames, exactFrame, row, wantedRow, progress, stop }) {
  Object.assign(copy, { frames: [...frames], exactFrame, row, wantedRow, progress, stop });
  copy.listeners.onFrames();
}

/**
 * The inspector's curve of the cost over a weight, if that is open. It belongs to one epoch.
 * @param {TrainView} copy
 * @param {TrainView} view
 * @returns {HTMLElement | undefined}
 */
function copyWeightCurve(copy, view) {
  const { dragPanel, inspector } = view.panel.networkPanel.network;
  if (!dragPanel?.curve?.shown || !inspector.element.classList.contains("bp-curved")) return;
  const curve = new WeightCurve(dragPanel.curve.titles);
  Object.assign(curve, { curve: dragPanel.curve.curve, shown: dragPanel.curve.shown });
  copy.panel.networkPanel.network.inspector.chart.element.replaceWith(curve.element);
  new ResizeObserver(() => curve.plot()).observe(curve.element);
  return curve.element;
}

/** @param {Slide} slide @param {TrainView} view @param {boolean} [withNetwork] Whichever view is open. */
export function trainSlide(slide, view, withNetwork = false) {
  const { scene, t, feed } = view;
  const copy = slide.copy(view);
  if (withNetwork) copy.panel.choose({ view: "network" });
  copy.run.draggedWeights.reset(); // the copy is given its frames, which already have any dragged weights
  const rows = view.panel.networkPanel.toolbar.element.querySelector("select")?.selectedOptions[0]?.text;
  copyFrames(copy.feed, feed);
  const recorded = copy.feed.frames;
  const curve = copyWeightCurve(copy, view);
  const [{ feed: viewFeed, shown }, { view: open }] = [view.panel, copy.panel];
  const space = open instanceof SpaceView ? open : undefined;
  copy.panel.feed = viewFeed;
  slide.parts = {
    graph: open ? undefined : copy.graph,
    get planes() {
      return [copy.result.picture.plane, space?.plane];
    },
  };
  /** @param {Frame} frame @param {string} [note] */
  const show = async (frame, note = "") => {
    copy.panel.shown = frame === shown?.frame ? shown : await viewFeed?.at(frame);
    copy.stale = true;
    copy.feed.frames = recorded.map((loaded) => (loaded.epoch === frame.epoch ? frame : loaded));
    copy.feed.exactFrame = frame;
    copy.playback.position = frame.epoch;
    const title = [scene.about?.name, `${t("epoch")} ${formatInteger(frame.epoch)}`].filter(Boolean).join(" · ");
    const signals = [...markupNodes(["symbol_output", "signals_and", "symbol_error"].map((key) => t(key)).join(""))];
    const subject = [t(`view.${copy.panel.choice.view}`), space?.title].filter(Boolean).join(" · ");
    return slide.draw(title, open ? subject : [...signals, ` · ${rows}`], note || originLine(scene, t));
  };
  /** @param {number} epoch @returns {Promise<Frame>} */
  const frameAt = async (epoch) => {
    const loaded = copy.feed.at(epoch);
    if (loaded.epoch === epoch) return loaded;
    return framesOf(await view.source.request("frame", { epoch, row: copy.feed.row }))[0];
  };
  return {
    still: () => show(view.frame ?? feed.exactFrame, view.run.draggedWeights.frame && t("save.moved")),
    /** @param {number} from @param {number} to @returns {Promise<SlideAnimation>} */
    animation: async (from, to) => {
      curve?.closest(".bp-views")?.remove();
      const stride = to - from < TRAINING_FRAMES * feed.stride ? feed.finest : feed.stride;
      const epochs = Array.from({ length: TRAINING_FRAMES }, (_, n) => {
        const epoch = from + ((to - from) * n) / TRAINING_FRAMES;
        return n ? Math.min(to, stride * Math.ceil(epoch / stride)) : from;
      });
      const available = [...epochs, to].map((epoch) =>
        epoch < feed.progress.trained ? epoch - (epoch % feed.finest) : epoch,
      );
      const frames = [...new Set(available)].map((epoch) => async () => show(await frameAt(epoch)));
      return { frames, delay: Math.min(600, 6000 / frames.length) };
    },
  };
}

/** @param {Slide} slide @param {StepView} view */
export function stepSlide(slide, view) {
  const { scene, t, stepper, edge, chain } = view;
  const { packet, calculation, position, style } = stepper;
  if (!packet) throw new Error(view.playback.note.textContent ?? "");
  const copy = slide.copy(view);
  slide.parts = { graph: copy.graph, planes: [copy.plane?.picture.plane] };
  /** @param {StepPacket} packet @param {number} calculation */
  const show = (packet, calculation) => {
    const { epoch, update, updates, member, members, row } = packet.step;
    Object.assign(copy.stepper, { packet, calculation, progress: packet });
    const title = [
      scene.about?.name,
      `${t("epoch")} ${formatInteger(epoch)}`,
      updates > 1 && `${t("step.update")} ${formatInteger(update + 1)} / ${formatInteger(updates)}`,
      members > 1 && `${t("step.member")} ${formatInteger(member + 1)} / ${formatInteger(members)}`,
    ];
    return slide.draw(title.filter(Boolean).join(" · "), t("step.data_row", { n: formatInteger(row + 1) }));
  };
  return {
    still: () => {
      Object.assign(copy, { edge, chain });
      return show(packet, calculation);
    },
    /**
     * A long update shows each layer's last calculation of a phase.
     * @returns {Promise<SlideAnimation>}
     */
    animation: async () => {
      const { members } = packet.step;
      const shown = members > MAX_ROWS ? [0, members - 1] : [...Array(members).keys()];
      const rows = await Promise.all(
        shown.map((member) => view.source.request("step", { ...position, ...style, member })),
      );
      const all = rows.flatMap((row) =>
        row.step ? row.step.calculations.map(({ phase, unit }, n) => ({ row, n, phase, unit })) : [],
      );
      const stages = all.map(({ row, phase, unit }) => `${row.step.member} ${phase} ${scene.graph.units[unit]?.layer}`);
      const chosen = all.filter((_, n) => all.length <= MAX_CALCULATIONS || stages[n] !== stages[n + 1]);
      copy.edge = null;
      return { frames: chosen.map((one) => () => show(one.row, one.n)), delay: 2500 };
    },
  };
}

/** @param {Slide} slide @param {CompareView} view */
export function compareSlide(slide, view) {
  const { scene, t, landscape } = view;
  const copy = slide.copy(view);
  for (const [n, run] of copy.runs.entries()) copyFrames(run.feed, view.runs[n].feed);
  copy.playback.position = view.playback.drawn ?? 0;
  copy.landscape.element.hidden = !landscape.ready;
  const axes = landscape.axes.filter((axis) => !axis.hidden).map((axis) => axis.selectedOptions[0].text);
  copy.landscape.axes[0].parentElement?.replaceChildren(axes.join(", "));
  slide.parts = { planes: copy.runs.map((run) => run.card.picture.plane) };
  const epoch = `${t("epoch")} ${formatInteger(scene.fork + copy.playback.position)}`;
  const keys = html("span.keys", {}, copy.runs[0].card.picture.key);
  return { still: () => slide.draw([scene.about?.name, epoch].filter(Boolean).join(" · "), keys) };
}
