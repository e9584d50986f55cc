import assert from "node:assert/strict";
import { mock, test } from "node:test";

import { FrameFeed } from "../../bpviz/player/core/frame-feed.js";
import { ScriptedSource, floats } from "./examples.mjs";

/** Frames whose one weight and one output are their epoch. */
function packetOf(epochs, stopReason = null) {
  const values = floats(...epochs);
  const arrays = {
    "frame.weights": values,
    "frame.outputs": values,
    lastScores: floats(8, 1),
  };
  return { epochs, row: 0, trained: epochs.at(-1), stopReason, arrays };
}

function start(moment) {
  const [source, listeners] = [new ScriptedSource(), { onFrames: mock.fn(), onExactFrame: mock.fn() }];
  const feed = new FrameFeed({ ...packetOf([0]), stride: 4, moment }, source, listeners);
  feed.fetchMissing();
  return { feed, source, listeners };
}

async function trained() {
  const started = start();
  await started.source.respond(packetOf([4, 8, 10], "max_epochs"));
  started.source.requests.length = 0;
  return started;
}

test("frames are requested until the run's last has arrived", async () => {
  const { feed, source } = start();
  await source.respond({ ...packetOf([4, 8], "max_epochs"), trained: 10 });
  assert.equal(feed.complete, false);
  await source.respond(packetOf([10], "max_epochs"));
  assert.equal(feed.complete, true);
  assert.deepEqual(source.requests, [
    ["more", { after: 0, row: 0 }],
    ["more", { after: 8, row: 0 }],
  ]);
});

test("a request says how long playback can go on without it", async () => {
  const { feed, source } = start();
  feed.playback = { position: 3, speed: 10 };
  await source.respond(packetOf([4, 8]));
  assert.deepEqual(source.requests.at(-1), ["more", { after: 8, row: 0, ahead: "0.5" }]);
});

test("an epoch gets the latest frame that is not after it", async () => {
  const { feed } = await trained();
  assert.deepEqual(
    [0, 3, 4, 9, 10, 99].map((epoch) => feed.at(epoch).epoch),
    [0, 0, 4, 8, 10, 10],
  );
});

test("an epoch between frames is fetched, and one that is loaded is not", async () => {
  const { feed, source } = await trained();
  feed.wantEpoch(8);
  feed.wantEpoch(6);
  await source.respond(packetOf([6]));
  assert.deepEqual(source.requests, [["frame", { epoch: 6, row: 0 }]]);
  assert.deepEqual(
    [5, 6, 7, 8].map((epoch) => feed.at(epoch).epoch),
    [4, 6, 6, 8],
  );
});

test("exact frames take turns with training", async () => {
  const { feed, source } = start();
  feed.wantEpoch(1);
  await source.respond(packetOf([4]));
  feed.wantEpoch(2);
  await source.respond(packetOf([1]));
  await source.respond(packetOf([8]));
  assert.deepEqual(
    source.requests.map(([name]) => name),
    ["more", "frame", "more", "frame"],
  );
});

test("another row changes every frame's signals, and none of its weights", async () => {
  const { feed, source } = await trained();
  feed.wantRow(3);
  await source.respond({ epochs: [0, 4, 8, 10], row: 3, arrays: { "frame.outputs": floats(-1, -2, -3, -4) } });
  assert.deepEqual(source.requests, [["row", { row: 3, epochs: "0,4,8,10" }]]);
  assert.deepEqual(feed.at(8), { epoch: 8, row: 3, weights: floats(8), outputs: floats(-3) });
});

test("a stopped feed requests no more until it resumes", async () => {
  const { feed, source } = start();
  feed.setStopped(true);
  await source.respond(packetOf([4]));
  assert.equal(source.requests.length, 1);
  assert.deepEqual([feed.stop, feed.progress.trained], [0, 0]); // not moved by the response that was on its way
  feed.setStopped(false);
  assert.deepEqual(source.requests[1], ["more", { after: 0, row: 0 }]);
});

test("a moment's stop is trained up to, with all its frames, and no further", async () => {
  const { feed, source } = start({ stop: "10" });
  assert.equal(feed.stopped, false);
  await source.respond({ ...packetOf([4]), trained: 10 });
  await source.respond({ ...packetOf([8]), trained: 10 });
  assert.equal(feed.stopped, true);
  assert.deepEqual(
    source.requests,
    [0, 4].map((after) => ["more", { after, row: 0, until: 10 }]),
  );
});

test("a closed feed requests and reports nothing more", async () => {
  const { feed, source, listeners } = start();
  feed.close();
  await source.respond(packetOf([4]));
  assert.deepEqual([source.requests.length, listeners.onFrames.mock.callCount()], [1, 0]);
});

test("a listener that throws does not stop the feed", async (t) => {
  const uncaught = [];
  t.mock.method(globalThis, "queueMicrotask", (task) =>
    Promise.resolve()
      .then(task)
      .catch((error) => uncaught.push(error.message)),
  );
  const { feed, source, listeners } = start();
  listeners.onFrames.mock.mockImplementationOnce(() => {
    throw new Error("Not drawn.");
  });
  await source.respond(packetOf([4]));
  assert.deepEqual([uncaught, source.requests.length], [["Not drawn."], 2]);
  await source.respond(packetOf([8], "max_epochs"));
  assert.equal(feed.complete, true);
});

test("a request that fails is reported, and sent again after a pause", async (t) => {
  const sleep = t.mock.method(globalThis, "setTimeout", () => {});
  const { feed, source, listeners } = start();
  await source.respond(new TypeError("Failed to fetch"));
  assert.deepEqual([feed.offline, listeners.onFrames.mock.callCount(), source.requests.length], [true, 1, 1]);
  sleep.mock.calls[0].arguments[0]();
  await source.respond(packetOf([4], "diverged"));
  assert.deepEqual([feed.offline, feed.complete], [false, true]);
});
