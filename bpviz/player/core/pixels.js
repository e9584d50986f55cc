/** Small square images, enlarged onto a canvas. */

import { contextOf, html } from "./dom.js";

/**
 * @import { Box } from "./dom.js"
 * @import { Palette } from "./palette.js"
 */

const ZOOM = 5;

/** Holds several images in one canvas, one under another, so that one `putImageData` updates them all. */
export class SpriteSheet {
  constructor() {
    this.canvas = html("canvas");
    this.side = 0;
  }

  /**
   * @param {Int8Array} values All images' pixels, line by line.
   * @param {number} side
   * @param {(value: number) => number[]} colourOf Red, green and blue.
   */
  fill(values, side, colourOf) {
    this.side = side;
    if (this.pixels?.data.length !== 4 * values.length) {
      Object.assign(this.canvas, { width: side, height: values.length / side });
      this.pixels = new ImageData(side, values.length / side);
      this.pixels.data.fill(255);
    }
    const { data } = this.pixels;
    for (let n = 0; n < values.length; n++) {
      const colour = colourOf(values[n]);
      for (let channel = 0; channel < 3; channel++) data[4 * n + channel] = colour[channel];
    }
    contextOf(this.canvas).putImageData(this.pixels, 0, 0);
  }

  /**
   * Draws the nth image. Half a pixel is cut off, or its neighbour bleeds in.
   * @param {CanvasRenderingContext2D} context
   * @param {number} n
   * @param {Box} box
   */
  draw(context, n, box) {
    context.drawImage(this.canvas, 0.5, n * this.side + 0.5, this.side - 1, this.side - 1, ...box);
  }
}

/**
 * Maps a pixel's value to a colour between the background's and the text's.
 * @param {Palette} palette
 * @returns {(value: number) => number[]}
 */
export const inkColour = (palette) => (value) => palette.pen.channels[127 + Math.max(0, value)];

/** One image on a canvas of its own, with some of its pixels outlined. */
export class PixelImage {
  /**
   * @param {number} side
   * @param {string} label
   * @param {number[]} outlined The pixels to outline, counted line by line.
   */
  constructor(side, label, outlined) {
    this.side = side;
    this.outlined = outlined;
    this.sheet = new SpriteSheet();
    this.canvas = html("canvas", { width: ZOOM * side, height: ZOOM * side, role: "img", "aria-label": label });
  }

  /** @param {Int8Array} values @param {Palette} palette */
  draw(values, palette) {
    const { side, canvas, sheet } = this;
    const context = contextOf(canvas);
    sheet.fill(values, side, inkColour(palette));
    Object.assign(context, { imageSmoothingEnabled: false, strokeStyle: palette.classColour(1) });
    context.drawImage(sheet.canvas, 0, 0, canvas.width, canvas.height);
    for (const n of this.outlined)
      context.strokeRect(ZOOM * (n % side) - 0.5, ZOOM * Math.floor(n / side) - 0.5, ZOOM + 1, ZOOM + 1);
  }
}
