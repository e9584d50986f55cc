import assert from "node:assert/strict";
import { test } from "node:test";

import { keysOf, highlightCalculation, highlightEdge, valuesSoFar } from "../../bpviz/player/pages/step/graph-state.js";
import { shapeOf } from "./examples.mjs";

const CHAIN = shapeOf([1, 1, 1]);
const BEATS = [
  { phase: "inputs", unit: 0 },
  { phase: "forward", unit: 1 },
  { phase: "forward", unit: 2 },
  { phase: "output_error", unit: 2 },
  { phase: "hidden_errors", unit: 1 },
  { phase: "sums", unit: 2 },
  { phase: "sums", unit: 1 },
  { phase: "update", unit: 2 },
  { phase: "update", unit: 1 },
];
const ARRAYS = { netInputs: [NaN, 1, 2], outputs: [3, 4, 5], errors: [NaN, 6, 7] };
for (const [stage, tens] of Object.entries({ before: 10, after: 20, earlier: 30, sums: 40 })) {
  ARRAYS[`${stage}.weights`] = [tens + 1, tens + 2];
  ARRAYS[`${stage}.biases`] = [NaN, tens + 3, tens + 4];
}
const at = (calculation) => valuesSoFar(CHAIN, { step: { calculations: BEATS }, arrays: ARRAYS }, calculation);

// Its edges are 0→2, 0→3, 1→2, 1→3, then 2→4 and 3→4.
const XOR = shapeOf([2, 2, 1]);

test("outputs appear from the left, one calculation at a time", () => {
  assert.deepEqual(at(0).outputs, [3, NaN, NaN]);
  assert.deepEqual(at(1).outputs, [3, 4, NaN]);
  assert.deepEqual(at(8).outputs, [3, 4, 5]);
});

test("errors appear from the right, after the outputs", () => {
  assert.deepEqual(at(2).errors, [NaN, NaN, NaN]);
  assert.deepEqual(at(3).errors, [NaN, NaN, 7]);
  assert.deepEqual(at(4).errors, [NaN, 6, 7]);
});

test("while a batch is added up, a unit's edges hold its sums, with this row once its calculation has come", () => {
  assert.deepEqual(
    [at(5).weights, at(5).biases],
    [
      [31, 42],
      [NaN, 33, 44],
    ],
  );
});

test("a unit's weights and bias change at its own calculation of the update", () => {
  assert.deepEqual(at(4).weights, [11, 12]);
  assert.deepEqual(
    [at(7).weights, at(7).biases],
    [
      [11, 22],
      [NaN, 13, 24],
    ],
  );
  assert.deepEqual(at(8).weights, [21, 22]);
});

test("signals run in along a unit's edges, and errors come back along those that leave it", () => {
  assert.deepEqual(highlightCalculation(XOR, { phase: "forward", unit: 2 }), { edges: new Set([0, 2]), flow: 1 });
  assert.deepEqual(highlightCalculation(XOR, { phase: "hidden_errors", unit: 2 }), { edges: new Set([4]), flow: -1 });
});

test("nothing flows in an update, and an output's error needs no edge", () => {
  assert.deepEqual(highlightCalculation(XOR, { phase: "update", unit: 4 }), { edges: new Set([4, 5]), flow: 0 });
  assert.deepEqual(highlightCalculation(XOR, { phase: "output_error", unit: 4 }), { edges: new Set(), flow: 0 });
});

test("a chain rule lights every path from its edge to the outputs", () => {
  // 0→1, 0→2; 1→3, 1→4, 2→3, 2→4; 3→5, 4→5
  assert.deepEqual(highlightEdge(shapeOf([1, 2, 2, 1]), 1).edges, new Set([1, 4, 5, 6, 7]));
  assert.deepEqual(highlightEdge(XOR, 5).edges, new Set([5]));
});

test("a calculation marks the table cells that it computes", () => {
  const keys = (phase) => [...keysOf(XOR, { phase, unit: 2 })];
  assert.deepEqual(keys("forward"), ["I3", "O3"]);
  assert.deepEqual(keys("hidden_errors"), ["Err3"]);
  assert.deepEqual(keys("update"), ["w13", "w23", "θ3"]);
  assert.deepEqual(keys("sums"), []);
});

test("from unit 10 on, a comma keeps a weight's two numbers apart", () => {
  assert.deepEqual([...keysOf(shapeOf([1, 9]), { phase: "update", unit: 9 })], ["w1,10", "θ10"]);
});
