import assert from "node:assert/strict";
import { test } from "node:test";

import { PointEditor } from "../../bpviz/player/pages/train/point-editor.js";
import { floats } from "./examples.mjs";

globalThis.document = { createElement: () => ({ setAttribute() {}, addEventListener() {}, append() {} }) };

/** `show` replaces the editor, as a new scene with points at these places on the x axis does. */
function start(t) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const sent = [];
  let editor;
  const show = (...xs) => {
    const arrays = { points: floats(...xs.flatMap((x) => [x, 0])), targets: floats(...xs.map(() => 0)) };
    editor?.close();
    editor = new PointEditor({ arrays, mostPoints: 9 }, String, (points) => sent.push(points), editor);
    t.mock.timers.tick(1);
  };
  show(0);
  return { sent, show, click: (x) => editor.click(x, 0), wait: () => t.mock.timers.tick(3000) };
}

test("points whose request was lost are sent again, until a scene shows them", (t) => {
  const { sent, show, click, wait } = start(t);
  click(1);
  click(2);
  wait();
  show(0, 1, 2);
  wait();
  assert.deepEqual(sent, ["0,0,0;1,0,0", "0,0,0;1,0,0;2,0,0"]);
});

test("a late scene of fewer points takes none away", (t) => {
  const { sent, show, click, wait } = start(t);
  click(1);
  wait();
  click(2);
  wait();
  show(0, 1);
  click(-1);
  wait();
  assert.equal(sent.at(-1), "0,0,0;1,0,0;2,0,0;-1,0,0");
});

test("points that are refused are not sent for ever", (t) => {
  const { sent, click, wait } = start(t);
  click(1);
  for (let n = 0; n < 9; n++) wait();
  assert.equal(sent.length, 3);
});
