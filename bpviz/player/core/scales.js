/**
 * Colour scales, which map numbers to levels between -1 and 1. A scale is fixed for the whole run, so that a value that
 * shrinks also looks smaller.
 */

/** @import { NetworkFrame } from "../protocol.d.ts" */

const DECADES = 6;

/** @typedef {{limit: number, level: (value: number) => number, ticks: number[], log?: boolean}} Scale */

/** @param {number} largest @returns {Scale} */
export function linearScale(largest) {
  const power = 10 ** Math.floor(Math.log10(largest));
  const limit = power * ([1, 1.5, 2, 3, 4, 5, 6, 8].find((factor) => factor * power >= largest) ?? 10);
  return { limit, level: (value) => Math.max(-1, Math.min(1, value / limit)), ticks: [-limit, 0, limit] };
}

/**
 * @param {number} largest
 * @returns {Scale} Outputs up to 1 keep most of the colours, so a sigmoid beside large ReLUs does not fade.
 */
export function outputScale(largest) {
  const linear = linearScale(Math.max(1, largest));
  if (linear.limit < 2) return linearScale(1);
  /** @param {number} value */
  const size = (value) => (value <= 1 ? 0.6 * value : Math.min(1, 0.6 + (0.4 * (value - 1)) / (linear.limit - 1)));
  return {
    ...linear,
    level: (value) => Math.sign(value) * size(Math.abs(value)),
    ticks: [-linear.limit, -1, 0, 1, linear.limit],
  };
}

/**
 * @param {number} largest
 * @returns {Scale} Signed, over six powers of ten.
 */
export function logScale(largest) {
  const top = Math.ceil(Math.log10(largest || 1));
  /** @param {number} value */
  const level = (value) =>
    Math.sign(value) * Math.max(0, Math.min(1, 1 + (Math.log10(Math.abs(value)) - top) / DECADES));
  const limit = Number(`1e${top}`);
  return { limit, level, log: true, ticks: [-limit, -limit / 1000, 0, limit / 1000, limit] };
}

/**
 * The largest finite absolute value in an array, from an index on.
 * @param {ArrayLike<number>} values
 * @param {number} [from]
 */
export function largestOf(values, from = 0) {
  let largest = 0;
  for (let n = from; n < values.length; n++) {
    if (Number.isFinite(values[n])) largest = Math.max(largest, Math.abs(values[n]));
  }
  return largest;
}

/**
 * The size that 95% of the frames stay under, with a cap. So neither an outlier nor a diverging run makes the other
 * frames look pale.
 * @param {NetworkFrame[]} frames
 * @param {(frame: NetworkFrame) => number} sizeOf
 */
function typicalSize(frames, sizeOf) {
  const sizes = frames.map(sizeOf);
  const [first] = sizes;
  const high = sizes.sort((a, b) => a - b)[Math.ceil(0.95 * (sizes.length - 1))];
  return Math.max(first, Math.min(high, 30 * Math.max(1, first)));
}

/**
 * @param {NetworkFrame[]} frames
 * @param {number} inputs How many drawn units are inputs, whose values do not set the scale of outputs.
 * @returns {Record<"weights" | "changes" | "outputs" | "errors", Scale> & {pictures?: Scale}}
 */
export function scalesFor(frames, inputs) {
  /** @param {(frame: NetworkFrame) => Float64Array[]} read @param {number} [from] */
  const typicalSizeOf = (read, from = 0) =>
    typicalSize(frames, (frame) => Math.max(...read(frame).map((values) => largestOf(values, from))));
  return {
    weights: linearScale(typicalSizeOf((frame) => [frame.weights, frame.biases]) || 1),
    changes: logScale(typicalSizeOf((frame) => [frame.weightChanges, frame.biasChanges])),
    outputs: outputScale(typicalSizeOf((frame) => [frame.outputs, frame.meanOutputs], inputs)),
    errors: logScale(typicalSizeOf((frame) => [frame.errors, frame.meanErrors])),
    pictures: frames[0].pictureScale && linearScale(typicalSize(frames, (frame) => frame.pictureScale?.[0] ?? 0) / 2),
  };
}
