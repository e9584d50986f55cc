/** Draws the wide layers: each as a strip with a cell for every unit, and their weights as heat maps. */

import { contextOf, html, svg } from "../core/dom.js";

/**
 * @import { Box, Point } from "../core/dom.js"
 * @import { ColourRamp, Palette } from "../core/palette.js"
 * @import { Scale } from "../core/scales.js"
 * @import { Shape, Wide } from "../protocol.d.ts"
 * @import { Scales, Values } from "./graph.js"
 * @import { Layout } from "./layout.js"
 */

/** @typedef {{layer: number, index: number, place: number}} Cell `place` is its index in a frame's strip arrays. */

const OUTPUT_WIDTH = 15; // the rest of a strip's width shows the errors

export class Strips {
  sheet = html("canvas");

  /** @param {CanvasRenderingContext2D} context @param {Shape} shape @param {Wide} wide @param {Layout} layout */
  constructor(context, shape, wide, { strips = [], maps = [] }) {
    let first = 0;
    this.context = context;
    this.wide = wide;
    this.maps = maps;
    this.strips = strips.map(({ layer, box }) => {
      const { size } = shape.layers[layer];
      first += size;
      return { layer, box, size, first: first - size };
    });
    this.element = svg(
      "g",
      { class: "bp-strip-lines" },
      maps.flatMap(({ guides }) => guides.map(([x1, y1, x2, y2]) => svg("line", { x1, y1, x2, y2 }))),
      strips.map(({ layer, box: [x, y, width, height] }) => svg("rect", { x, y, width, height, "data-strip": layer })),
    );
  }

  /** @param {Values} values @param {Scales} scales @param {Palette} palette */
  draw({ stripOutputs = [], stripErrors = [], weightMaps = [], weightMapScales = [] }, scales, palette) {
    const { wide } = this;
    /** @param {number} value @param {Scale} scale @param {ColourRamp} ramp */
    const colour = (value, scale, ramp) => ramp.channels[ramp.index(scale.level(value))];
    for (const { box, size, first } of this.strips) {
      const [left, top, width, height] = box;
      const outputWidth = Number.isNaN(stripErrors[first]) ? width : OUTPUT_WIDTH;
      this.#paint([left, top, outputWidth, height], 1, size, (n) =>
        colour(stripOutputs[first + n], scales.outputs, palette.outputs),
      );
      this.#paint([left + outputWidth, top, width - outputWidth, height], 1, size, (n) =>
        colour(stripErrors[first + n], scales.errors, palette.errors),
      );
    }
    let first = 0;
    for (const [map, { box, linesAreTargets }] of this.maps.entries()) {
      const { sources, targets } = wide.maps[map];
      const colours = Array.from({ length: 255 }, (_, n) => {
        const size = weightMapScales[map] * 10 ** (wide.decades * (Math.abs(n - 127) / 127 - 1));
        return colour(Math.sign(n - 127) * size, scales.weights, palette.weights);
      });
      const [across, down] = linesAreTargets ? [sources, targets] : [targets, sources];
      this.#paint(box, across, down, (n) => {
        const place = linesAreTargets ? (n % sources) * targets + Math.floor(n / sources) : n;
        return colours[127 + weightMaps[first + place]];
      });
      first += sources * targets;
    }
  }

  /**
   * Outlines a unit's cell, if its layer is a strip.
   * @param {{layer: number, index: number}} unit
   * @param {Palette} palette
   */
  outline({ layer, index }, palette) {
    const strip = this.strips.find((one) => one.layer === layer);
    if (!strip) return;
    const [left, top, width, height] = strip.box;
    Object.assign(this.context, { strokeStyle: palette.ink, lineWidth: 2 });
    this.context.strokeRect(left, top + (height * index) / strip.size, width, height / strip.size);
  }

  /** @param {Point} point @returns {Cell | undefined} */
  cellAt([x, y]) {
    for (const { layer, box, size, first } of this.strips) {
      const index = Math.floor((size * (y - box[1])) / box[3]);
      if (x >= box[0] && x <= box[0] + box[2] && index >= 0 && index < size)
        return { layer, index, place: first + index };
    }
  }

  /** @param {Box} box @param {number} width @param {number} height @param {(n: number) => number[]} colourOf Line by line. */
  #paint(box, width, height, colourOf) {
    const { sheet, context } = this;
    const pixels = new ImageData(width, height);
    for (let n = 0; n < width * height; n++) {
      pixels.data.set(colourOf(n), 4 * n);
      pixels.data[4 * n + 3] = 255;
    }
    if (sheet.width < width || sheet.height < height)
      Object.assign(sheet, { width: Math.max(sheet.width, width), height: Math.max(sheet.height, height) });
    contextOf(sheet).putImageData(pixels, 0, 0);
    context.imageSmoothingEnabled = height > box[3];
    context.drawImage(sheet, 0, 0, width, height, ...box);
    context.imageSmoothingEnabled = true;
  }
}
