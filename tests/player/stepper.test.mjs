import assert from "node:assert/strict";
import { test } from "node:test";

import { Stepper } from "../../bpviz/player/pages/step/stepper.js";
import { ScriptedSource } from "./examples.mjs";

const PHASES = ["inputs", "forward", "forward", "output_error", "sums"];

/** A row of a run with two epochs of two updates of two rows. Only a batch's last row goes on to the update. */
function rowAt({ epoch, update, member }) {
  const position = { epoch, update: update < 0 ? 1 : update, member: member < 0 ? 1 : member };
  const calculations = (position.member ? [...PHASES, "update"] : PHASES).map((phase) => ({ phase }));
  return { trained: 2, stopReason: "max_epochs", step: { ...position, updates: 2, members: 2, calculations } };
}

function stepperAt(place, source = { request: async (_, position) => rowAt(position) }, extras = {}) {
  const [epoch, update, member, calculation] = place.split(".").map(Number);
  const moment = { epoch: String(epoch), at: `${update}.${member}.${calculation}`, digits: "4", results: "filled" };
  const scene = { ...rowAt({ epoch, update, member }), moment, limit: 2, ...extras };
  return new Stepper(scene, source, () => {});
}

const placeOf = ({ step, calculation }) => [step.epoch, step.update, step.member, calculation].join(".");

// A place is the epoch, the update, the row within the batch, and the calculation.
for (const [behaviour, from, by, direction, to] of [
  ["a unit is one calculation", "1.0.0.1", "unit", 1, "1.0.0.2"],
  ["a phase skips the rest of this one", "1.0.0.1", "phase", 1, "1.0.0.3"],
  ["a phase back goes first to the start of this one", "1.0.0.2", "phase", -1, "1.0.0.1"],
  ["after a row comes the batch's next", "1.0.0.4", "unit", 1, "1.0.1.0"],
  ["after a batch comes the next update", "1.0.1.5", "unit", 1, "1.1.0.0"],
  ["after the last update comes the next epoch", "1.1.1.5", "unit", 1, "2.0.0.0"],
  ["before an epoch comes the last calculation of the one before", "2.0.0.0", "unit", -1, "1.1.1.5"],
  ["an update back starts at its first row", "2.0.1.3", "update", -1, "1.1.0.0"],
  ["nothing comes before the run's first calculation", "1.0.0.0", "unit", -1, "1.0.0.0"],
  ["nothing comes after the run's last calculation", "2.1.1.5", "unit", 1, "2.1.1.5"],
]) {
  test(behaviour, async () => {
    const stepper = stepperAt(from);
    await stepper.move(by, direction);
    assert.equal(placeOf(stepper), to);
  });
}

test("a link to a calculation that the row lacks opens its last", () => {
  assert.equal(placeOf(stepperAt("1.0.0.99")), "1.0.0.4");
});

test("only the last calculation of the last row is the end", () => {
  assert.deepEqual(
    ["2.1.1.5", "2.1.1.4", "1.1.1.5"].map((place) => stepperAt(place).atEnd),
    [true, false, false],
  );
});

test("presses made while a row is on its way are not lost", async () => {
  const stepper = stepperAt("1.0.0.4");
  await Promise.all([1, 1, 1].map((direction) => stepper.move("unit", direction)));
  assert.equal(placeOf(stepper), "1.0.1.2");
});

test("the update phase is found in the batch's last row", async () => {
  const source = new ScriptedSource();
  const stepper = stepperAt("1.0.0.0", source);
  stepper.toPhase("update");
  await source.respond(rowAt(source.requests[0][1]));
  assert.equal(placeOf(stepper), "1.0.1.5");
});

test("a row that is not trained yet is requested until it is", async () => {
  const [source, training] = [new ScriptedSource(), { step: null, trained: 1, stopReason: null }];
  const stepper = stepperAt("2.1.0.3", source, training);
  await source.respond(training);
  assert.equal(stepper.step, undefined);
  await source.respond(rowAt(source.requests[1][1]));
  assert.equal(placeOf(stepper), "2.1.0.3");
});

test("the response to an older request is dropped", async () => {
  const source = new ScriptedSource();
  const stepper = stepperAt("1.0.0.0", source);
  for (const update of [0, 1]) stepper.go({ epoch: 2, update, member: 0 });
  await source.respond(rowAt(source.requests[0][1]));
  assert.equal(placeOf(stepper), "1.0.0.0");
});

test("after a failed request the row on screen stays", async () => {
  const stepper = stepperAt("1.0.0.4", { request: () => Promise.reject(new TypeError("Failed to fetch")) });
  await stepper.move("unit", 1);
  assert.deepEqual([placeOf(stepper), stepper.offline], ["1.0.0.4", true]);
});
