/** Compares two of Train's scenes, to find what need not be built again. */

/** @import { Moment, TrainScene, ViewMoment } from "../../protocol.d.ts" */

const DATA_ARRAYS = /** @type {const} */ (["rows", "points", "targets", "bounds", "centers", "widths"]);
const CHOICES = /** @type {const} */ ([
  "edges",
  "numbers",
  "tabs",
  "log",
  "matrix",
  "chart",
  "inspect",
  "view",
  "layer",
  "layer_chart",
]);

/** @param {unknown} one @param {unknown} other */
const sameJson = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @param {TrainScene} one @param {TrainScene} other */
export const sameNetwork = (one, other) =>
  sameJson([one.graph, one.wide, one.flowsBack], [other.graph, other.wide, other.flowsBack]);

/**
 * Whether they have the same rows, strings, scores and charts.
 * @param {TrainScene} one
 * @param {TrainScene} other
 */
export function sameData(one, other) {
  /** @param {TrainScene} scene */
  const dataDescription = ({ text, symbols, result, mostPoints, scoreNames, charts, arrays }) => {
    return [text, symbols, result, mostPoints, scoreNames, charts, DATA_ARRAYS.map((name) => arrays[name]?.length)];
  };
  return (
    sameJson(dataDescription(one), dataDescription(other)) &&
    DATA_ARRAYS.every((name) => (one.arrays[name] ?? []).every((value, n) => value === other.arrays[name]?.[n]))
  );
}

/**
 * Whether the switches and tabs on screen are already set as in a new scene.
 * @param {ViewMoment} shown
 * @param {Moment} wanted
 */
export const sameChoices = (shown, wanted) => CHOICES.every((name) => shown[name] === wanted[name]);
