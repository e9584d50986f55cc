import assert from "node:assert/strict";
import { mock, test } from "node:test";

import { GoneError, requestUntilDone, watchForGone } from "../../bpviz/player/core/source.js";
import { ScriptedSource } from "./examples.mjs";

test("only a run that is gone is reported, also through the source of another run", async () => {
  const failing = (error) => ({ request: () => Promise.reject(error), ofRun: () => failing(new GoneError()) });
  const onGone = mock.fn();
  const source = watchForGone(failing(new TypeError("Failed to fetch")), onGone);
  await assert.rejects(source.request("frame", {}), TypeError);
  assert.equal(onGone.mock.callCount(), 0);
  await assert.rejects(source.ofRun("other", 5).request("frame", {}), GoneError);
  assert.equal(onGone.mock.callCount(), 1);
});

function start() {
  const job = { source: new ScriptedSource(), wanted: true, received: [] };
  job.outcome = requestUntilDone({
    request: (done) => job.source.request("check", { done }),
    isWanted: () => job.wanted,
    onResponse: (response) => job.received.push(response) && response === "last",
  }).catch((error) => error.message);
  return job;
}

test("a request is repeated, with a count of the responses, until the result is complete", async () => {
  const { source, received, outcome } = start();
  for (const response of ["first", "second", "last"]) await source.respond(response);
  assert.deepEqual([await outcome, received], [true, ["first", "second", "last"]]);
  assert.deepEqual(
    source.requests.map(([, query]) => query.done),
    [0, 1, 2],
  );
});

test("a failed request ends the loop with its error", async () => {
  const { source, outcome } = start();
  await source.respond(new Error("Too large."));
  assert.deepEqual([await outcome, source.requests.length], ["Too large.", 1]);
});

for (const late of ["last", new Error("Too large.")]) {
  test(`what is no longer wanted is ignored: ${late}`, async () => {
    const job = start();
    job.wanted = false;
    await job.source.respond(late);
    assert.deepEqual([await job.outcome, job.received, job.source.requests.length], [false, [], 1]);
  });
}
