import assert from "node:assert/strict";
import { test } from "node:test";

import { CheckFeed } from "../../bpviz/player/pages/check/check-feed.js";
import { ScriptedSource } from "./examples.mjs";

/** A complete check of one entry. */
function completeCheck(place, backprop, numeric) {
  const arrays = { backprop: [backprop], numeric: [numeric], difference: [numeric - backprop], relative: [0.2] };
  return { epoch: 5, count: 1, entries: [{ place }], arrays };
}

function start() {
  const source = new ScriptedSource();
  const feed = new CheckFeed(source, () => {});
  return { feed, source, finished: feed.fetchCheck(5) };
}

test("a check waits for its epoch, and shows only once it is complete", async () => {
  const { feed, source, finished } = start();
  await source.respond({ trained: 2 });
  await source.respond({ trained: 5, done: 1, count: 2 });
  assert.equal(feed.check, undefined);
  await source.respond(completeCheck(9, 2, 3));
  assert.equal(await finished, true);
  assert.deepEqual(
    source.requests.map(([, query]) => query.done),
    [0, 1, 2],
  );
  assert.deepEqual(feed.check.byPlace.get(9), { place: 9, backprop: 2, numeric: 3, difference: 1 });
});

test("dragging through epochs requests only the last", async () => {
  const { feed, source } = start();
  await source.respond({ trained: 2 });
  for (const epoch of [6, 7, 8]) feed.fetchCheck(epoch);
  await source.respond(completeCheck(0, 1, 1));
  assert.deepEqual(
    source.requests.map(([, query]) => query.epoch),
    [5, 5, 8],
  );
  assert.equal(feed.check, undefined);
});

test("a refusal ends the check and is kept for the viewer", async () => {
  const { feed, source, finished } = start();
  await source.respond(new Error("Too large."));
  assert.deepEqual([await finished, feed.problem.message, source.requests.length], [false, "Too large.", 1]);
});

test("a closed feed requests nothing", async () => {
  const { feed, source, finished } = start();
  feed.close();
  assert.deepEqual([await finished, source.requests], [false, []]);
});
