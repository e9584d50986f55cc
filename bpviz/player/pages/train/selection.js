/** What the viewer has selected on Train. All panels share it. */

/** @import { Part, TrainScene } from "../../protocol.d.ts" */

/**
 * @typedef {object} Selection
 * @property {Part} part The selected unit or edge, or "".
 * @property {boolean} showMeans Whether units show their means over all rows, instead of the values for one row.
 * @property {number[]} markedUnits The units that the chosen finding is about.
 */

/**
 * The selection of a scene's moment. A unit or edge that its network does not have is ignored.
 * @param {TrainScene} scene
 * @returns {Selection}
 */
export function initialSelection({ graph, moment }) {
  const candidates = { u: graph.units, e: graph.edges }[moment.select[0]] ?? [];
  const exists = Number(moment.select.slice(1)) < candidates.length;
  return { part: exists ? moment.select : "", showMeans: moment.row === "all", markedUnits: [] };
}
