import assert from "node:assert/strict";
import { test } from "node:test";

import { layOutImage } from "../../bpviz/player/graph/image-layout.js";
import { FOOTER, HEADER, LABEL, layOut, partAt } from "../../bpviz/player/graph/layout.js";
import { rounded, shapeOf } from "./examples.mjs";

const ROOM = { width: 800, height: 442, left: 40, right: 64 };
const NETWORKS = [
  [2, 1],
  [3, 2, 1],
  [2, 4, 4, 3],
  [10, 10, 10],
  [2, 8, 8, 8, 8, 8, 8, 1],
];
const pairsOf = (items) => items.flatMap((one, n) => items.slice(n + 1).map((other) => [one, other]));

function assertInsideAndApart({ units, radius, tile }, { width, height }) {
  for (const { x, y, entryX } of units) {
    assert.ok(entryX >= 0 && x + radius <= width, `x = ${x}`);
    assert.ok(y - radius >= HEADER && y + radius <= height, `y = ${y}`);
  }
  const reach = (unit) => Math.max(radius, unit.tile ? tile / 2 : 0);
  for (const [one, other] of pairsOf(units)) {
    const numbersBeside = one.x + radius <= other.entryX || other.x + radius <= one.entryX;
    assert.ok(numbersBeside || Math.abs(one.y - other.y) >= reach(one) + reach(other), JSON.stringify([one, other]));
  }
}

for (const sizes of NETWORKS) {
  test(`a ${sizes.join("-")} network stays in its room, and nothing in it overlaps`, () => {
    for (const room of [ROOM, { ...ROOM, pictures: true }, { ...ROOM, width: 1400, height: 900, pictures: true }]) {
      const layout = layOut(shapeOf(sizes), room);
      assertInsideAndApart(layout, room);
      for (const [one, other] of pairsOf(layout.edges.flatMap((edge) => edge.label ?? [])))
        assert.ok(Math.abs(one.x - other.x) >= LABEL.width || Math.abs(one.y - other.y) >= LABEL.height);
    }
  });
}

test("each layer is centred in the height under the headings", () => {
  const y = layOut(shapeOf([3, 2, 1]), ROOM).units.map((unit) => unit.y);
  assert.deepEqual(rounded([(y[0] + y[2]) / 2, y[1], (y[3] + y[4]) / 2, y[5]]), [242, 242, 242, 242]);
});

test("a layer with units that are not drawn leaves room to say so", () => {
  const shape = shapeOf([10, 1]);
  shape.layers[0].size = 50;
  assert.equal(layOut(shape, ROOM).units[10].y, 242 - FOOTER / 2);
});

test("numbers go over and under a unit, then beside it, then nowhere, as a layer grows", () => {
  const styles = [4, 6, 7]
    .map((size) => layOut(shapeOf([2, size, 1]), ROOM))
    .map(({ showsNumbers, numbersBeside }) => [showsNumbers, numbersBeside]);
  assert.deepEqual(styles, [
    [true, false],
    [true, true],
    [false, false],
  ]);
});

test("only hidden units have pictures", () => {
  const tiles = layOut(shapeOf([1, 2, 1]), { ...ROOM, pictures: true }).units.map((unit) => unit.tile);
  assert.deepEqual(tiles, [false, true, true, false]);
});

test("an edge runs from its source's rim to where its target begins", () => {
  const { units, edges, radius } = layOut(shapeOf([2, 2, 1]), { ...ROOM, pictures: true });
  const { x1, y1, x2, y2 } = edges[1];
  assert.deepEqual([x1, y1, x2, y2], [units[0].x + radius, units[0].y, units[3].entryX, units[3].y]);
});

test("every edge of the textbook's network has a label, which lies on it", () => {
  for (const { x1, y1, x2, y2, label } of layOut(shapeOf([3, 2, 1]), ROOM).edges) {
    assert.ok(x1 + LABEL.width / 2 < label.x && label.x < x2 - LABEL.width / 2);
    assert.ok(Math.abs(y1 + ((y2 - y1) * (label.x - x1)) / (x2 - x1) - label.y) < 1e-9);
  }
});

test("on a textbook's network, no edge runs through another's label", () => {
  for (const sizes of [
    [2, 2, 2],
    [3, 2, 1],
    [2, 3, 1],
  ]) {
    for (const room of [ROOM, { ...ROOM, width: 1000, height: 600 }, { ...ROOM, width: 600, height: 400 }]) {
      const { edges } = layOut(shapeOf(sizes), room);
      for (const { x1, y1, x2, y2, label: own } of edges) {
        const points = Array.from({ length: 201 }, (_, n) => [x1 + ((x2 - x1) * n) / 200, y1 + ((y2 - y1) * n) / 200]);
        const met = edges.filter(({ label }) =>
          points.some(([x, y]) => Math.abs(x - label.x) < LABEL.width / 2 && Math.abs(y - label.y) < LABEL.height / 2),
        );
        assert.deepEqual(
          met.map((edge) => edge.label),
          [own],
        );
      }
    }
  }
});

test("between two layers all edges have a label or none has", () => {
  for (let size = 1; size <= 6; size++) {
    const { edges } = layOut(shapeOf([size, size]), ROOM);
    assert.ok([0, edges.length].includes(edges.filter((edge) => edge.label).length));
  }
});

test("a unit is found at its centre, an edge at its label, and nothing in the corner", () => {
  const layout = layOut(shapeOf([3, 2, 1]), ROOM);
  for (const [n, { x, y }] of layout.units.entries()) assert.equal(partAt(layout, x, y), `u${n}`);
  for (const [n, { label }] of layout.edges.entries()) assert.equal(partAt(layout, label.x, label.y), `e${n}`);
  assert.equal(partAt(layout, 0, 0), "");
});

test("the nearest edge within 7 pixels is found, unless it is not drawn", () => {
  const level = (y, onDemand) => ({ x1: 0, y1: y, x2: 100, y2: y, onDemand });
  const layout = { radius: 5, tile: 0, units: [], edges: [level(0), level(10), level(50, true)] };
  assert.deepEqual(
    [4, 6, 16, 18, 50].map((y) => partAt(layout, 50, y)),
    ["e0", "e1", "e1", "", ""],
  );
  assert.equal(partAt(layout, 101, 0), "");
});

test("after an image, 25 units make a grid of five by five to its right", () => {
  const layout = layOutImage(shapeOf([0, 25, 10]), ROOM);
  const grid = layout.units.slice(0, 25);
  assert.deepEqual(
    ["x", "y"].map((axis) => new Set(grid.map((unit) => unit[axis])).size),
    [5, 5],
  );
  assert.ok(grid.every((unit) => unit.tile && unit.entryX > layout.image[0] + layout.image[2]));
  assertInsideAndApart(layout, ROOM);
});

test("only the edges out of that grid wait to be pointed at", () => {
  const { edges } = layOutImage(shapeOf([0, 2, 1, 2]), ROOM);
  assert.deepEqual(
    edges.map((edge) => edge.onDemand),
    [true, true, false, false],
  );
});

test("on a phone, outputs and errors stand under their units, unless the layers are too many", () => {
  const phone = { width: 338, height: 440, left: 27, right: 64, pictures: true };
  const layout = layOut(shapeOf([2, 4, 2, 1]), phone);
  assert.ok(layout.numbersBelow && layout.units.every(({ y }) => y + layout.radius + 32 <= phone.height));
  assertInsideAndApart(layout, phone);
  assert.equal(layOut(shapeOf([2, 4, 4, 4, 1]), phone).numbersBelow, false);
});
