/** What two of Train's scenes have in common, and so need not be drawn again. */

/** @import { TrainScene } from "../../protocol.d.ts" */

const DRAWN_ONCE = /** @type {const} */ (["rows", "points", "targets", "bounds", "centers", "widths"]);

/** @param {unknown} one @param {unknown} other */
const alike = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @param {TrainScene} one @param {TrainScene} other */
export const sameNetwork = (one, other) => alike([one.graph, one.flowsBack], [other.graph, other.flowsBack]);

/** The rows, the words and the kinds of score. @param {TrainScene} one @param {TrainScene} other */
export function sameData(one, other) {
  /** @param {TrainScene} scene */
  const described = ({ text, symbols, result, mostPoints, scoreNames, charts, arrays }) => {
    return [text, symbols, result, mostPoints, scoreNames, charts, DRAWN_ONCE.map((name) => arrays[name]?.length)];
  };
  return (
    alike(described(one), described(other)) &&
    DRAWN_ONCE.every((name) => (one.arrays[name] ?? []).every((value, n) => value === other.arrays[name]?.[n]))
  );
}
