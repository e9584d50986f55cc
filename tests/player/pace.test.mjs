import assert from "node:assert/strict";
import { test } from "node:test";

import { paceOf } from "../../bpviz/player/pages/train/pace.js";

const framesOf = (cost) => Array.from({ length: 301 }, (_, epoch) => ({ epoch, scores: [cost(epoch)] }));

test("the epochs in which the cost falls take most of the time", () => {
  const pace = paceOf(framesOf((epoch) => Math.max(0, 1 - epoch / 50)));
  const times = Array.from({ length: 300 }, (_, epoch) => pace(epoch));
  const sum = (some) => some.reduce((total, time) => total + time);
  assert.ok(sum(times.slice(0, 50)) > 0.7 * sum(times));
});

test("a cost that never falls has no pace, and one that falls at once does not stop the picture", () => {
  assert.equal(paceOf(framesOf((epoch) => epoch)), undefined);
  assert.equal(paceOf(framesOf((epoch) => Number(!epoch)))(0), 5);
});
