import assert from "node:assert/strict";
import { test } from "node:test";

import { ColourRamp, channels, makePalette, mix } from "../../bpviz/player/core/palette.js";

const RED_TO_BLUE = new ColourRamp(["#ff0000", "#0000ff"], "#ffffff");

/** The ratio of two colours' luminances, as WCAG 2 defines it. */
function contrast(...colours) {
  const linear = (share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);
  const [one, other] = colours.map((colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, n) => sum + weight * linear(colour[n] / 255), 0.05),
  );
  return Math.max(one / other, other / one);
}

test("a colour is read as red, green and blue", () => {
  assert.deepEqual(channels("#0a10ff"), [10, 16, 255]);
});

test("colours mix channel by channel", () => {
  assert.deepEqual(mix([0, 100, 255], [100, 100, 55], 0.25), [25, 100, 205]);
});

test("a ramp runs from its negative end through zero to its positive end, and no further", () => {
  const colours = [-7, -1, 0, 1, Infinity].map((level) => RED_TO_BLUE.colour(level));
  assert.deepEqual(colours, ["rgb(255,0,0)", "rgb(255,0,0)", "rgb(255,255,255)", "rgb(0,0,255)", "rgb(0,0,255)"]);
});

test("NaN has the colour of zero", () => {
  assert.equal(RED_TO_BLUE.colour(NaN), "rgb(255,255,255)");
});

test("a pixel from -127 to 127 finds its colour at 127 plus itself", () => {
  const grey = new ColourRamp(["#000000", "#fefefe"], "#7f7f7f");
  for (let pixel = -127; pixel <= 127; pixel++) assert.equal(grey.channels[127 + pixel][0], 127 + pixel);
});

test("text is white on a dark colour and dark on a light one", () => {
  assert.deepEqual([RED_TO_BLUE.textColourOn(1), RED_TO_BLUE.textColourOn(0)], ["#ffffff", "#111827"]);
});

for (const theme of ["light", "dark"]) {
  const palette = makePalette(theme === "dark");

  test(`text has a contrast of 4.5 on the ${theme} theme's grounds`, () => {
    for (const text of [palette.ink, palette.muted])
      for (const ground of [palette.paper, palette.zero])
        assert.ok(contrast(channels(text), channels(ground)) >= 4.5, `${text} on ${ground}`);
  });

  test(`ten classes have ten colours in the ${theme} theme, and then they repeat`, () => {
    assert.equal(new Set(Array.from({ length: 10 }, (_, n) => palette.classColour(n))).size, 10);
    assert.equal(palette.classColour(13), palette.classColour(3));
  });
}
