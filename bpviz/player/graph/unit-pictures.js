/**
 * The small pictures in the graph. With two inputs, a hidden unit's picture is its output over the input plane.
 * With an image as the input, it is the unit's weights, and the image itself is drawn in place of the input units.
 */

import { lastOf } from "../core/arrays.js";
import { html, markupNodes, setText } from "../core/dom.js";
import { formatPrecise } from "../core/format.js";
import { SpriteSheet, inkColour } from "../core/pixels.js";

/**
 * @import { Box } from "../core/dom.js"
 * @import { Translate } from "../core/format.js"
 * @import { Palette } from "../core/palette.js"
 * @import { Scale } from "../core/scales.js"
 * @import { Shape } from "../protocol.d.ts"
 * @import { Values } from "./graph.js"
 * @import { Layout } from "./layout.js"
 */

export class UnitPictures {
  unitSheet = new SpriteSheet();
  inputSheet = new SpriteSheet();
  /** @type {HTMLElement[]} The texts around an input image. The first gives the scale of the weights' pictures. */
  notes;

  /** @param {CanvasRenderingContext2D} context @param {Shape} shape @param {Layout} layout @param {Translate} t */
  constructor(context, shape, layout, t) {
    this.context = context;
    this.shape = shape;
    this.layout = layout;
    this.t = t;
    this.notes = layout.image ? this.#makeNotes(layout.image) : [];
  }

  /**
   * @param {Values} values
   * @param {Scale | undefined} scale Is given if the pictures are of weights.
   * @param {Palette} palette
   */
  draw({ pictures, pictureScale, image }, scale, palette) {
    if (!pictures?.length) return;
    const { context, layout, unitSheet, inputSheet, shape, t } = this;
    const units = layout.units.filter((unit) => unit.tile);
    /** @type {(value: number) => number[]} */
    const colourOf =
      scale && pictureScale
        ? (value) => palette.pictures.channels[palette.pictures.index(scale.level((value * pictureScale[0]) / 127))]
        : (value) => palette.outputs.channels[127 + value];
    Object.assign(context, { strokeStyle: palette.muted, lineWidth: 1 });
    unitSheet.fill(pictures, Math.sqrt(pictures.length / units.length), colourOf);
    for (const [n, { entryX, y }] of units.entries())
      this.#drawFramed(unitSheet, n, [entryX, y - layout.tile / 2, layout.tile, layout.tile]);
    if (!scale || !layout.image) return;
    setText(this.notes[0], t("picture_note", { count: shape.layers[0].size, limit: formatPrecise(scale.limit) }));
    if (!image) return;
    inputSheet.fill(image, shape.image, inkColour(palette));
    this.#drawFramed(inputSheet, 0, layout.image);
  }

  /** @param {SpriteSheet} sheet @param {number} n @param {Box} box */
  #drawFramed(sheet, n, [left, top, width, height]) {
    /** @type {Box} */
    const box = [Math.round(left) + 0.5, Math.round(top) + 0.5, width, height];
    sheet.draw(this.context, n, box);
    this.context.strokeRect(...box);
  }

  /** @param {Box} image */
  #makeNotes([, top, side]) {
    const { layout, t } = this;
    /** @param {number} y @param {string} text */
    const note = (y, text) => html("div.image-note", { style: `top: ${y}px; width: ${side + 14}px` }, text);
    const left = lastOf(layout.columns) + layout.radius + 68;
    const style = `top: 22px; left: ${left}px; word-spacing: ${layout.oneLine ? 30 : 0}px`;
    const columnTitles = html("div.image-note", { style }, markupNodes(t("spelled")));
    return [note(top - 70, ""), note(top + side + 10, t("image_note")), columnTitles];
  }
}
