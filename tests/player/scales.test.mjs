import assert from "node:assert/strict";
import { test } from "node:test";

import { largestOf, linearScale, logScale, outputScale, scalesFor } from "../../bpviz/player/core/scales.js";
import { rounded } from "./examples.mjs";

const ARRAYS = ["weights", "biases", "weightChanges", "biasChanges", "outputs", "meanOutputs", "errors", "meanErrors"];
const frameWith = (arrays) => ({ ...Object.fromEntries(ARRAYS.map((name) => [name, [0]])), ...arrays });
const weightLimit = (sizes) => {
  const frames = sizes.map((size) => frameWith({ weights: [size] }));
  return scalesFor(frames, 0).weights.limit;
};

test("a linear scale ends at the next round number", () => {
  const limits = [1, 1.2, 2.1, 6.5, 8.1, 450, 0.025].map((largest) => linearScale(largest).limit);
  assert.deepEqual(rounded(limits), [1, 1.5, 3, 8, 10, 500, 0.03]);
});

test("a linear level is in proportion, and stops at the ends", () => {
  assert.deepEqual([-9, -1, 0, 2, Infinity].map(linearScale(4).level), [-1, -0.25, 0, 0.5, 1]);
});

test("a log scale spans six powers of ten to either side of zero", () => {
  const { limit, level } = logScale(0.03);
  assert.equal(limit, 0.1);
  assert.deepEqual(rounded([5, 0.1, -1e-4, 1e-7, 1e-20, 0].map(level)), [1, 1, -0.5, 0, 0, 0]);
});

test("a log scale of nothing but zeros ends at 1", () => {
  assert.equal(logScale(0).limit, 1);
});

test("outputs that stay near 1 get the whole scale", () => {
  assert.deepEqual([outputScale(0.2).level(1), outputScale(1.4).level(1)], [1, 1]);
});

test("beside large outputs, those up to 1 keep six tenths of the scale", () => {
  assert.deepEqual(rounded([0.5, 1, -3, 5, 50].map(outputScale(5).level)), [0.3, 0.6, -0.8, 1, 1]);
});

test("the largest size ignores signs, NaN, infinities and what comes before the start", () => {
  assert.equal(largestOf([1, NaN, -3, Infinity]), 3);
  assert.equal(largestOf([9, 2], 1), 2);
  assert.equal(largestOf([]), 0);
});

test("one wild epoch does not set a run's scale", () => {
  assert.equal(weightLimit([1, 25, ...Array(98).fill(2)]), 2);
});

test("a run that explodes is scaled to thirty times its start", () => {
  assert.equal(weightLimit([2, ...Array(99).fill(1e80)]), 60);
});

test("a run that shrinks keeps the scale of its start", () => {
  assert.equal(weightLimit([4, ...Array(99).fill(0.1)]), 4);
});

test("weights that are all zero still have a scale", () => {
  assert.equal(weightLimit([0]), 1);
});

test("biases share the weights' scale, and inputs do not set that of the outputs", () => {
  const scales = scalesFor([frameWith({ biases: [NaN, -5], outputs: [300, 0.5] })], 1);
  assert.deepEqual([scales.weights.limit, scales.outputs.limit], [5, 1]);
});

test("pictures have a scale only if they are of weights, and it ends at half the largest", () => {
  assert.equal(scalesFor([frameWith({})], 0).pictures, undefined);
  assert.equal(scalesFor([frameWith({ pictureScale: [8] })], 0).pictures.limit, 4);
});
