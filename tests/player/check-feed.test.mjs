import assert from "node:assert/strict";
import { test } from "node:test";

import { CheckFeed } from "../../bpviz/player/pages/check/check-feed.js";
import { ScriptedSource } from "./examples.mjs";

/** One entry of a check of `count`. */
function piece(place, backprop, numeric, count = 1) {
  const norms = [Math.abs(numeric - backprop), Math.abs(numeric + backprop)];
  const arrays = { backprop: [backprop], numeric: [numeric], difference: [numeric - backprop], norms };
  return { epoch: 5, count, entries: [{ place }], arrays };
}

function start() {
  const source = new ScriptedSource();
  const feed = new CheckFeed({ steps: [0.1, 1] }, source, { onChange() {}, onGone() {} });
  return { feed, source, finished: feed.fetchCheck(5) };
}

test("a check waits for its epoch, and shows only once it is whole", async () => {
  const { feed, source, finished } = start();
  await source.answer({ trained: 2 });
  await source.answer(piece(7, 1, 1, 2));
  assert.equal(feed.check, undefined);
  await source.answer(piece(9, 2, 3, 2));
  assert.equal(await finished, true);
  assert.deepEqual(
    source.asked.map(([, query]) => query.start),
    [0, 0, 1],
  );
  assert.deepEqual(feed.check.byPlace.get(9), { place: 9, backprop: 2, numeric: 3, difference: 1 });
});

test("the relative difference is that of the whole vectors", async () => {
  const { feed, source } = start();
  await source.answer(piece(0, 1, 4, 2));
  await source.answer(piece(1, 4, 8, 2));
  assert.ok(Math.abs(feed.check.relative - 5 / 13) < 1e-15); // ‖(3, 4)‖ / ‖(5, 12)‖
});

test("two gradients of zero differ by 0, not by NaN", async () => {
  const { feed, source } = start();
  await source.answer(piece(0, 0, 0));
  assert.equal(feed.check.relative, 0);
});

test("dragging through epochs asks only for the last", async () => {
  const { feed, source } = start();
  await source.answer({ trained: 2 });
  for (const epoch of [6, 7, 8]) feed.fetchCheck(epoch);
  await source.answer(piece(0, 1, 1));
  assert.deepEqual(
    source.asked.map(([, query]) => query.epoch),
    [5, 5, 8],
  );
  assert.equal(feed.check, undefined);
});

test("a parameter's secants are joined from their pieces", async () => {
  const { feed, source } = start();
  await source.answer(piece(3, 1, 1));
  feed.fetchSecants(3);
  for (const n of [1, 2])
    await source.answer({
      symbol: "w",
      arrays: { below: [n], above: [-n], slope: [2 * n], error: [0], point: [7, 8, 9] },
    });
  const lists = { below: [1, 2], above: [-1, -2], slope: [2, 4], error: [0, 0] };
  assert.deepEqual(feed.secants, { ...lists, epoch: 5, place: 3, symbol: "w", value: 7, cost: 8, tangent: 9 });
});

test("a refusal ends the check and is kept for the viewer", async () => {
  const { feed, source, finished } = start();
  await source.answer(new Error("Too large."));
  assert.deepEqual([await finished, feed.problem.message, source.asked.length], [false, "Too large.", 1]);
});

test("a closed feed asks nothing", async () => {
  const { feed, source, finished } = start();
  feed.close();
  assert.deepEqual([await finished, await feed.fetchCheck(6), source.asked], [false, false, []]);
});
