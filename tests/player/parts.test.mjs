import assert from "node:assert/strict";
import { test } from "node:test";

import { translator } from "../../bpviz/player/core/format.js";
import { describePart } from "../../bpviz/player/graph/parts.js";
import { shapeOf } from "./examples.mjs";

const t = translator({ edge: "{from} to {to}", mean: "mean {symbol}", mean_size: "mean |{symbol}|" }, {});
const FRAME = {
  weights: [1, 2],
  weightChanges: [3, 4],
  netInputs: [NaN, 5, 6],
  outputs: [7, 8, 9],
  errors: [NaN, 10, 11],
  biases: [NaN, 12, 13],
  meanNetInputs: [NaN, 14, 15],
  meanOutputs: [16, 17, 18],
  meanErrors: [NaN, 19, 20],
};

function said(part, { summary = false, ...extras } = {}) {
  const { title, rows } = describePart(shapeOf([1, 1, 1], extras), part, summary, t);
  return [title, ...rows.map((row) => `${row.symbol} = ${row.read(FRAME)}`)];
}

test("an edge has its weight and that weight's change", () => {
  assert.deepEqual(said("e1"), ["Unit 2 to Unit 3", "w23 = 2", "Δw23 = 4"]);
});

test("an input has only an output", () => {
  assert.deepEqual(said("u0"), ["Unit 1", "O1 = 7"]);
});

test("a trained unit has an error, and a bias if the network has any", () => {
  assert.deepEqual(said("u1"), ["Unit 2", "I2 = 5", "O2 = 8", "Err2 = 10", "θ2 = 12"]);
  assert.deepEqual(said("u1", { biases: false }), ["Unit 2", "I2 = 5", "O2 = 8", "Err2 = 10"]);
});

test("a unit that is not trained has neither", () => {
  assert.deepEqual(said("u1", { fixed: 1 }), ["Unit 2", "I2 = 5", "O2 = 8"]);
});

test("over all rows the signals are means, and the bias is still itself", () => {
  const expected = ["Unit 3", "mean I3 = 15", "mean O3 = 18", "mean |Err3| = 20", "θ3 = 13"];
  assert.deepEqual(said("u2", { summary: true }), expected);
});
