/**
 * Paints a decision surface: each class's colour, stronger where its margin is larger, and a line where the class
 * changes.
 */

import { contextOf, html } from "../core/dom.js";
import { channels } from "../core/palette.js";

/**
 * @import { Box } from "../core/dom.js"
 * @import { Palette } from "../core/palette.js"
 * @import { SurfaceFrame } from "../protocol.d.ts"
 */

const MAX_TINT = 0.5;

/**
 * Undoes the packing of a `SurfaceFrame`.
 * @param {number} margin
 */
const unpackMargin = (margin) => margin ** 2 / (255.5 ** 2 - margin ** 2);

export class SurfacePainter {
  /**
   * @param {{grid: number, flat: boolean}} result The points along each side, and whether outputs are only 0 or 1.
   */
  constructor({ grid, flat }) {
    this.grid = grid;
    this.flat = flat;
    this.sheet = html("canvas", { width: grid, height: grid });
    this.pixels = new ImageData(grid, grid);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Box} box
   * @param {SurfaceFrame} frame
   * @param {Palette} palette
   * @param {boolean} boundary
   */
  paint(context, box, { winner, margin }, palette, boundary) {
    const { data } = this.pixels;
    const paper = channels(palette.paper);
    const colours = palette.classes.map(channels);
    for (let n = 0; n < winner.length; n++) {
      const colour = colours[winner[n] % colours.length];
      const tint = MAX_TINT * (this.flat ? 0.6 : (margin[n] / 255) ** 2);
      for (let channel = 0; channel < 3; channel++)
        data[4 * n + channel] = paper[channel] + tint * (colour[channel] - paper[channel]);
      data[4 * n + 3] = 255;
    }
    contextOf(this.sheet).putImageData(this.pixels, 0, 0);
    context.drawImage(this.sheet, 0.5, 0.5, this.grid - 1, this.grid - 1, ...box);
    if (!boundary) return;
    context.beginPath();
    this.#traceBoundary(context, box, winner, margin);
    Object.assign(context, { strokeStyle: palette.ink, lineWidth: 1.3, lineCap: "round" }).stroke();
  }

  /**
   * In each grid cell, joins the places on its sides where the margin passes through zero.
   * @param {CanvasRenderingContext2D} context
   * @param {Box} box
   * @param {SurfaceFrame["winner"]} winner
   * @param {SurfaceFrame["margin"]} margin
   */
  #traceBoundary(context, [left, top, width, height], winner, margin) {
    const { grid } = this;
    /** @param {number} n */
    const place = (n) => [left + ((n % grid) * width) / (grid - 1), top + (Math.floor(n / grid) * height) / (grid - 1)];
    for (let n = 0; n < grid * (grid - 1); n++) {
      const same = winner[n] === winner[n + 1] && winner[n] === winner[n + grid] && winner[n] === winner[n + grid + 1];
      if (same || n % grid === grid - 1) continue;
      const corners = [n, n + 1, n + grid + 1, n + grid];
      const crossings = corners.flatMap((from, side) => {
        const to = corners[(side + 1) % 4];
        const fraction = unpackMargin(margin[from]) / (unpackMargin(margin[from]) + unpackMargin(margin[to]));
        return winner[from] === winner[to]
          ? []
          : [place(from).map((value, axis) => value + fraction * (place(to)[axis] - value))];
      });
      const centre = [0, 1].map((axis) => crossings.reduce((sum, point) => sum + point[axis], 0) / crossings.length);
      for (const [x, y] of crossings) {
        context.moveTo(x, y);
        context.lineTo(centre[0], centre[1]);
      }
    }
  }
}
