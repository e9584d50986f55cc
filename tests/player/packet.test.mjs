import assert from "node:assert/strict";
import { test } from "node:test";

import { framesOf, unpack } from "../../bpviz/player/core/packet.js";
import { GoneError } from "../../bpviz/player/core/source.js";
import { ServerSource } from "../../bpviz/player/hosts/server-source.js";
import { floats } from "./examples.mjs";

function bytesOf(header, ...body) {
  const json = new TextEncoder().encode(JSON.stringify(header));
  return Uint8Array.of(json.length % 256, json.length >> 8, 0, 0, ...json, ...body);
}

// In IEEE 754, with the lowest byte first.
const ONE = [0, 0, 0, 0, 0, 0, 0xf0, 0x3f];
const MINUS_INFINITY = [0, 0, 0, 0, 0, 0, 0xf0, 0xff];
const NOT_A_NUMBER = [0, 0, 0, 0, 0, 0, 0xf8, 0x7f];
const SERVER = new ServerSource({ source: "_bpviz/run/abc/500/", display: { lang: "zh", notation: "ng" } });

test("a header is measured in bytes, not letters", () => {
  const title = "误差".repeat(100);
  const packet = unpack(bytesOf({ title, arrays: [["after", "uint8", 1]] }, 7));
  assert.deepEqual(packet, { title, arrays: { after: Uint8Array.of(7) } });
});

test("whole numbers are read in their own types, lowest byte first", () => {
  const arrays = ["int8", "uint8", "uint16", "uint32"].map((type) => [type, type, 1]);
  assert.deepEqual(unpack(bytesOf({ arrays }, 0xff, 0xff, 1, 2, 1, 0, 0, 1)).arrays, {
    int8: Int8Array.of(-1),
    uint8: Uint8Array.of(255),
    uint16: Uint16Array.of(513),
    uint32: Uint32Array.of(2 ** 24 + 1),
  });
});

test("floats survive at any alignment, even those that JSON cannot write", () => {
  const bytes = bytesOf({ arrays: [["costs", "float64", 3]] }, ...ONE, ...MINUS_INFINITY, ...NOT_A_NUMBER);
  for (let offset = 0; offset < 8; offset++) {
    const shifted = Uint8Array.of(...Array(offset).fill(9), ...bytes, 9).subarray(offset, -1);
    assert.deepEqual([...unpack(shifted).arrays.costs], [1, -Infinity, NaN]);
  }
});

test("a packet can hold another", () => {
  const inner = bytesOf({ stride: 4, arrays: [["cost", "float64", 1]] }, ...ONE);
  const outer = unpack(bytesOf({ arrays: [["run0", "uint8", inner.length]] }, ...inner));
  assert.deepEqual(unpack(outer.arrays.run0), { stride: 4, arrays: { cost: floats(1) } });
});

test("each epoch gets its share of the frame arrays, and none of the others", () => {
  const arrays = { "frame.weights": floats(1, 2, 3, 4), "frame.pictures": new Int8Array(), curves: floats(9, 9) };
  assert.deepEqual(framesOf({ epochs: [0, 8], row: 2, arrays }), [
    { epoch: 0, row: 2, weights: floats(1, 2), pictures: new Int8Array() },
    { epoch: 8, row: 2, weights: floats(3, 4), pictures: new Int8Array() },
  ]);
});

test("a packet with no epochs has no frames", () => {
  assert.deepEqual(framesOf({ epochs: [], row: 0, arrays: {} }), []);
});

test("a request goes to the run's URL with the display, and its response is unpacked", async (t) => {
  const fetch = t.mock.method(globalThis, "fetch", async () => new Response(bytesOf({ trained: 3, arrays: [] })));
  assert.deepEqual(await SERVER.request("more", { after: 2 }), { trained: 3, arrays: {} });
  assert.deepEqual(fetch.mock.calls[0].arguments, ["_bpviz/run/abc/500/more?lang=zh&notation=ng&after=2"]);
});

test("a compared run is on the same server", () => {
  assert.equal(SERVER.ofRun("xyz", 40).urlOf("findings", {}), "_bpviz/run/xyz/40/findings?lang=zh&notation=ng");
});

test("a run that the server has dropped is told from a refusal, which keeps its words", async (t) => {
  const responses = [new Response("", { status: 410 }), new Response("Too large.", { status: 400 })];
  t.mock.method(globalThis, "fetch", async () => responses.shift());
  await assert.rejects(SERVER.request("findings", {}), GoneError);
  await assert.rejects(
    SERVER.request("findings", {}),
    (error) => !(error instanceof GoneError) && error.message === "Too large.",
  );
});
