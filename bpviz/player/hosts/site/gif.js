/** The static site's GIF encoder. It uses gifenc, which the site's build fetches and puts beside the player. */

import { contextOf, sleep } from "../../core/dom.js";

/** @import { GifEncoder, GifFrame } from "../../save/bitmaps.js" */

/**
 * @typedef {object} Gifenc The part of the library that is used here. A palette is a list of red, green and blue.
 * @property {(rgba: Uint8ClampedArray, maxColours: number) => number[][]} quantize
 * @property {(rgba: Uint8ClampedArray, palette: number[][]) => Uint8Array} applyPalette
 * @property {() => {writeFrame(pixels: Uint8Array, width: number, height: number, options: object): void,
 *   finish(): void, bytesView(): Uint8Array<ArrayBuffer>}} GIFEncoder
 */

const GIFENC_URL = new URL("../../../gifenc.js", import.meta.url).href;
const MAX_BYTES = 9_900_000;
const MAX_BYTES_PER_PIXEL = 1.52; // a code of 12 bits for every pixel
const TRANSPARENT = 255; // an index in the palette
const KEEP_PREVIOUS = 1; // the disposal method under which a transparent pixel shows the frame before

/** @param {GifFrame} frame */
async function imageOf(frame) {
  const canvas = await frame.paint();
  return contextOf(canvas).getImageData(0, 0, canvas.width, canvas.height);
}

/**
 * One palette serves all frames, or the animation would flicker. White is kept exact.
 * @param {ImageData[]} samples
 * @param {Gifenc["quantize"]} quantize
 */
function paletteOf(samples, quantize) {
  const some = samples.flatMap(({ data }) => [...new Uint32Array(data.buffer).filter((_, n) => n % 23 === 0)]);
  return [[255, 255, 255], ...quantize(new Uint8ClampedArray(Uint32Array.from(some).buffer), TRANSPARENT - 1)];
}

/**
 * Each frame holds only the pixels that change. A frame is left out if those before it have used more than their share
 * of the bytes, so the file always keeps to its limit.
 * @type {GifEncoder}
 */
export async function encodeGif(frames) {
  const { GIFEncoder, applyPalette, quantize } = /** @type {Gifenc} */ (await import(GIFENC_URL));
  const last = frames.length - 1;
  /** @type {Map<number, ImageData>} */
  const samples = new Map();
  for (const n of new Set([last, last >> 1, 0])) samples.set(n, await imageOf(frames[n]));
  const palette = paletteOf([...samples.values()], quantize);
  const [{ width, height }] = samples.values();
  const maxFrameBytes = MAX_BYTES_PER_PIXEL * width * height;
  const gif = GIFEncoder();
  /** @type {Uint8Array | undefined} */
  let shown;
  let delay = 0;
  for (const [n, frame] of frames.entries()) {
    delay += frame.delay;
    if (n < last && gif.bytesView().length > maxFrameBytes + ((MAX_BYTES - 3 * maxFrameBytes) * n) / last) continue;
    const pixels = applyPalette((samples.get(n) ?? (await imageOf(frame))).data, palette);
    const changed = pixels.slice();
    for (let at = 0; shown && at < pixels.length; at++) if (pixels[at] === shown[at]) changed[at] = TRANSPARENT;
    gif.writeFrame(changed, width, height, {
      palette: shown ? undefined : Array.from({ length: TRANSPARENT + 1 }, (_, at) => palette[at] ?? palette[0]),
      delay,
      transparent: Boolean(shown),
      transparentIndex: TRANSPARENT,
      dispose: KEEP_PREVIOUS,
    });
    [shown, delay] = [pixels, 0];
    await sleep();
  }
  gif.finish();
  return new Blob([gif.bytesView()], { type: "image/gif" });
}
