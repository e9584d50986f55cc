/** Training on from dragged weights: the action that starts such a run, and the line that says where it came from. */

import { lastOf } from "../../core/arrays.js";
import { html, markupNodes } from "../../core/dom.js";
import { formatInteger, formatPrecise } from "../../core/format.js";

/**
 * @import { Translate } from "../../core/format.js"
 * @import { Action, Moment, TrainScene } from "../../protocol.d.ts"
 */

const MAX_NAMED = 2; // weights that the line names

/**
 * Where each of the runs before this one was stopped, or "" for one that was not.
 * @param {Moment} moment
 * @param {number[][]} moves
 */
const earlierStops = (moment, moves) => moves.map((_, n) => moment.earlier_stops.split(",")[n] ?? "");

/**
 * Writes a list of stops as the moment's `earlier_stops`.
 * @param {(string | number)[]} stops
 */
const joinStops = (stops) => stops.join().replace(/,+$/, "");

/**
 * The action that starts a new run from the dragged weights.
 * @param {TrainScene} scene
 * @param {string} dragged The moment's `dragged`.
 * @param {number | null} stop The epoch at which the viewer has stopped the present run.
 * @returns {Action}
 */
export function trainFromDraggedAction({ moment, moves }, dragged, stop) {
  const stops = [...earlierStops(moment, moves), stop ?? ""];
  return {
    settings: { moved: [...moves, dragged].join(";") },
    afterwards: { epoch: 0, earlier_stops: joinStops(stops) },
  };
}

/**
 * For a run that was started from dragged weights, a line that names them, with a button back to the previous run.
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
