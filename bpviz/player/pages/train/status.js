/** One line on the training: how far it is or why it ended, and a button to stop it or go on. Also where it came from. */

import { lastOf } from "../../core/arrays.js";
import { html, setText, markupNodes } from "../../core/dom.js";
import { formatPrecise, formatInteger } from "../../core/format.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { FrameFeed } from "../../core/frame-feed.js"
 * @import { Moment, TrainScene, Action } from "../../protocol.d.ts"
 */

const MAX_NAMED = 2;

/**
 * Where each of the runs before this one was stopped, or "" for one that was not.
 * @param {Moment} moment
 * @param {number[][]} moves
 */
export const earlierStops = (moment, moves) => moves.map((_, n) => moment.earlier_stops.split(",")[n] ?? "");

/** The moment's `earlier_stops`. @param {(string | number)[]} stops */
export const joinStops = (stops) => stops.join().replace(/,+$/, "");

/**
 * Says that weights are dragged, while the inspector with its own buttons is closed.
 * @param {Translate} t
 * @param {() => void} onReset
 */
export const draggedLine = (t, onReset) =>
  html(
    "div.status.dragged-line",
    { hidden: true },
    t("move.dragged"),
    html("button.link", { onclick: onReset }, t("move.put_back")),
  );

/**
 * For a run that goes on from moved weights: which they are, and the way back to the run before.
 * @param {TrainScene} scene
 * @param {Translate} t
 * @param {(action: Action) => void} [dispatch]
 */
export function originLine({ moves, movedSymbols, limit, moment }, t, dispatch) {
  if (!moves.length) return null;
  const [epoch, ...pairs] = lastOf(moves);
  const named = movedSymbols.slice(0, MAX_NAMED).map((symbol, n) => `${symbol} = ${formatPrecise(pairs[2 * n + 1])}`);
  if (movedSymbols.length > MAX_NAMED) named.push(t("move.more", { count: movedSymbols.length - MAX_NAMED }));
  const settings = { moved: moves.slice(0, -1).join(";"), epochs: Math.max(limit, epoch) };
  const stops = earlierStops(moment, moves);
  const afterwards = { epoch, stop: lastOf(stops), earlier_stops: joinStops(stops.slice(0, -1)) };
  return html(
    "div.status.origin-line",
    {},
    html("span", {}, markupNodes(t("move.origin", { epoch: formatInteger(epoch), moves: named.join(", ") }))),
    dispatch && html("button.link", { onclick: () => dispatch({ settings, afterwards }) }, t("move.back")),
  );
}

export class Status {
  /**
   * @param {TrainScene} scene
   * @param {Translate} t
   * @param {{onStop: (stopped: boolean) => void, onMore?: (epochs: number) => void}} listeners
   */
  constructor(scene, t, { onStop, onMore }) {
    this.scene = scene;
    this.t = t;
    this.onStop = onStop;
    this.onMore = onMore;
    this.action = () => {};
    this.text = html("span", { "data-testid": "bpviz-status" });
    this.progress = html("progress", { max: scene.limit || 1, "aria-hidden": "true" });
    this.button = html("button.link", { onclick: () => this.action() });
    this.element = html("div.status", {}, this.progress, this.text, this.button);
  }

  /** @param {FrameFeed} feed */
  draw(feed) {
    const { t, scene, onMore } = this;
    const { trained, stopReason } = feed.progress;
    const counts = { trained: formatInteger(trained), limit: formatInteger(scene.limit) };
    const nextLimit = Math.min(scene.most, 2 * scene.limit || 100);
    let [text, label] = [t(feed.stopped ? "halted" : "training", counts), feed.stopped ? "resume" : "stop"];
    this.action = () => this.onStop(!feed.stopped);
    if (stopReason) {
      text = t(trained === 1 ? "ended_one" : "ended", { ...counts, reason: scene.stops[stopReason] });
      label = stopReason === "max_epochs" && nextLimit > scene.limit && onMore ? "more" : "";
      this.action = () => onMore?.(nextLimit);
    }
    setText(this.text, feed.offline ? t("offline") : text);
    setText(this.button, label ? t(label) : "");
    this.button.hidden = !label;
    this.button.title = label === "more" ? t("more_help", { limit: formatInteger(nextLimit) }) : "";
    this.progress.hidden = Boolean(stopReason);
    this.progress.value = trained;
    this.element.classList.toggle("bp-alarm", feed.offline || stopReason === "diverged");
  }
}
