/** A slide as a PNG, and a film as a GIF. */

import { contextOf, html, sleep } from "../core/dom.js";
import { GIFEncoder, applyPalette, quantize } from "../vendor/gifenc.js";

/**
 * @import { Slide } from "./slide.js"
 * @import { SlideAnimation } from "./slides.js"
 */

const [WIDTH, HEIGHT] = [1280, 720];
const MAX_BYTES = 9_900_000;
const FRAME_BYTES = 1.52 * WIDTH * HEIGHT; // at the worst, which is a code of 12 bits for every pixel
const UNCHANGED = 255; // the transparent colour
const LAST_MS = 2500;

/** @param {Slide} slide @param {number} width */
async function painted(slide, width) {
  const picture = html("img", { src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(slide.svg())}` });
  const canvas = html("canvas", { width, height: (9 * width) / 16 });
  const paint = () => contextOf(canvas).drawImage(picture, 0, 0, canvas.width, canvas.height);
  await picture.decode();
  if (navigator.vendor.startsWith("Apple")) {
    paint(); // Safari decodes the images inside a picture only once that has been drawn
    await sleep(100);
  }
  paint();
  return canvas;
}

/** @param {Slide} slide @returns {Promise<Blob>} */
export async function asPng(slide) {
  const canvas = await painted(slide, 1920);
  return new Promise((resolve, reject) => canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("PNG")))));
}

/** One palette for the whole film, or it would flicker. White is kept exact. @param {Uint8ClampedArray[]} samples */
function paletteOf(samples) {
  const some = samples.flatMap((rgba) => [...new Uint32Array(rgba.buffer).filter((_, n) => n % 23 === 0)]);
  return [[255, 255, 255], ...quantize(new Uint8ClampedArray(Uint32Array.from(some).buffer), UNCHANGED - 1)];
}

/**
 * A frame holds only the pixels that change. One is left out if those before it have used more than their share of
 * the bytes, so the file always keeps to its limit.
 * @param {Slide} slide
 * @param {SlideAnimation} animation
 * @param {(share: number) => void} onProgress It may throw, to cancel.
 */
export async function asGif(slide, { frames, delay }, onProgress) {
  const last = frames.length - 1;
  /** @param {number} n */
  const pixelsOf = async (n) => {
    await frames[n]();
    const canvas = await painted(slide, WIDTH);
    await sleep();
    return contextOf(canvas).getImageData(0, 0, WIDTH, HEIGHT).data;
  };
  const samples = new Map();
  for (const n of new Set([last, last >> 1, 0])) {
    onProgress(0);
    samples.set(n, await pixelsOf(n));
  }
  const palette = paletteOf([...samples.values()]);
  const gif = GIFEncoder();
  /** @type {Uint8Array | undefined} */
  let shown;
  let waited = 0;
  for (const n of frames.keys()) {
    onProgress(n / frames.length);
    waited += delay;
    if (n < last && gif.bytesView().length > FRAME_BYTES + ((MAX_BYTES - 3 * FRAME_BYTES) * n) / last) continue;
    const pixels = applyPalette(samples.get(n) ?? (await pixelsOf(n)), palette);
    const changed = pixels.slice();
    for (let at = 0; shown && at < pixels.length; at++) if (pixels[at] === shown[at]) changed[at] = UNCHANGED;
    gif.writeFrame(changed, WIDTH, HEIGHT, {
      palette: shown ? undefined : Array.from({ length: UNCHANGED + 1 }, (_, at) => palette[at] ?? palette[0]),
      delay: n < last ? waited : waited + LAST_MS,
      transparent: Boolean(shown),
      transparentIndex: UNCHANGED,
      dispose: 1,
    });
    [shown, waited] = [pixels, 0];
    await sleep();
  }
  onProgress(1);
  gif.finish();
  return new Blob([gif.bytesView()], { type: "image/gif" });
}
