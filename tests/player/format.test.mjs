import assert from "node:assert/strict";
import { test } from "node:test";

import { plainText } from "../../bpviz/player/core/dom.js";
import {
  formatShort,
  formatPercent,
  formatPrecise,
  queryString,
  ticks,
  translator,
  formatInteger,
} from "../../bpviz/player/core/format.js";
import { fitText } from "../../bpviz/player/graph/captions.js";
import { rounded } from "./examples.mjs";

test("a brief number gives up decimals as it grows", () => {
  const values = [0.01234, 0.1234, 1.2341, 12.341, 123.41, 1234.1];
  assert.deepEqual(values.map(formatShort), ["0.0123", "0.123", "1.234", "12.34", "123.4", "1234"]);
});

test("a brief number that is very small or large has an exponent", () => {
  assert.deepEqual([0.00052, 123456, 3.2e-12, -4.1e200].map(formatShort), ["5.2e−4", "1.2e5", "3e−12", "−4e200"]);
});

test("a brief number of any size has at most eight characters", () => {
  for (let power = -300; power <= 300; power++) {
    const text = formatShort(-1.234 * 10 ** power);
    assert.ok(text.length <= 8, text);
  }
});

test("zero has no sign, infinity has its symbol and NaN is left blank", () => {
  for (const write of [formatShort, formatPrecise]) {
    const written = [0, -0, Infinity, -Infinity, NaN].map((value) => write(value));
    assert.deepEqual(written, ["0", "0", "∞", "−∞", ""]);
  }
});

test("a precise number has its significant digits and no trailing zeros", () => {
  assert.equal(formatPrecise(Math.PI), "3.14159");
  assert.equal(formatPrecise(-2 / 3, 2), "−0.67");
  assert.equal(formatPrecise(0.1 + 0.2), "0.3");
  assert.equal(formatPrecise(1234, 2), "1200");
});

test("a precise number has an exponent below 0.0001 and from a million", () => {
  const written = [0.0001, 0.000025, 999999, 1e6].map((value) => formatPrecise(value));
  assert.deepEqual(written, ["0.0001", "2.5e−5", "999999", "1e6"]);
});

test("a share is never rounded up to 100%", () => {
  assert.deepEqual([0, 1 / 3, 0.99999, 1, NaN].map(formatPercent), ["0.0%", "33.3%", "99.9%", "100%", ""]);
});

test("a count is grouped in thousands", () => {
  assert.deepEqual([999, 1234567].map(formatInteger), ["999", "1,234,567"]);
});

test("blanks are filled by the caller first, and then by the notation", () => {
  const t = translator({ line: "{error} of {n}" }, { error: "δ", n: "unused" });
  assert.equal(t("line", { n: 0 }), "δ of 0");
});

test("subscripts and superscripts are not blanks", () => {
  assert.equal(translator({ line: "a_{j}^{l} {j}" }, {})("line", { j: 3 }), "a_{j}^{l} 3");
});

test("a user's text goes into a blank as it is", () => {
  assert.equal(translator({ line: "<{name}>" }, { n: "x" })("line", { name: "{n} $& $1" }), "<{n} $& $1>");
});

test("markup can be reduced to bare text", () => {
  assert.equal(plainText("Θ^{(1)}_{20} + w_{14}"), "Θ(1)20 + w14");
});

test("ticks are the multiples of 1, 2 or 5 times a power of ten within the range", () => {
  assert.deepEqual(ticks(0, 10, 5), [0, 2, 4, 6, 8, 10]);
  assert.deepEqual(ticks(-7, 13, 5), [-5, 0, 5, 10]);
  assert.deepEqual(ticks(5, 45, 5), [10, 20, 30, 40]);
  assert.deepEqual(rounded(ticks(0.105, 0.195, 5)), [0.12, 0.14, 0.16, 0.18]);
});

test("a query's values are escaped", () => {
  assert.equal(queryString({ row: "d1,2;3&4", epoch: 0 }), "row=d1%2C2%3B3%264&epoch=0");
});

test("a caption that is too wide loses its middle, by whole characters", () => {
  const context = { measureText: (text) => ({ width: 10 * [...text].length }) };
  assert.equal(fitText(context, "length²", 70), "length²");
  assert.equal(fitText(context, "length²", 50), "le…h²");
  assert.equal(fitText(context, "𝑎𝑏𝑐𝑑𝑒", 40), "𝑎…𝑑𝑒");
  assert.equal(fitText(context, "length²", 0), "…h²");
});

test("a shortened caption cannot be read as another", () => {
  const context = { measureText: (text) => ({ width: [...text].length }) };
  const fitted = (captions, width) => captions.map((text) => fitText(context, text, width, captions));
  assert.deepEqual(fitted(["sex: female", "sex: male"], 8), ["sex: fe…", "sex: ma…"]);
  assert.deepEqual(fitted(["measure 1 of the thing", "measure 2 of the thing"], 6), ["…1 of…", "…2 of…"]);
  const captions = ["sepal length", "sepal width", "petal length", "petal width", "sex: female", "sex: male"];
  for (let width = 6; width < 13; width++) {
    const shown = fitted(captions, width);
    assert.equal(new Set(shown).size, captions.length, String(shown));
    assert.ok(shown.every((text) => text.length <= width));
  }
});
