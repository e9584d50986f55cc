/** A slide as a PNG, and an animation as a GIF. Each host has its own GIF encoder. */

import { contextOf, html, sleep } from "../core/dom.js";

/**
 * @import { Slide } from "./slide.js"
 * @import { SlideAnimation } from "./slides.js"
 */

/**
 * @typedef {object} GifFrame
 * @property {number} delay How many milliseconds it is shown for.
 * @property {() => Promise<HTMLCanvasElement>} paint Call it once at most, and for one frame at a time.
 */

/** @typedef {(frames: GifFrame[], signal: AbortSignal) => Promise<Blob>} GifEncoder */

const [PNG_WIDTH, GIF_WIDTH] = [1920, 1280];
const FINAL_PAUSE_MS = 2500; // before the animation starts again

/** @param {Slide} slide @param {number} width */
async function paintSlide(slide, width) {
  const picture = html("img", { src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(slide.svg())}` });
  const canvas = html("canvas", { width, height: (9 * width) / 16 });
  const paint = () => contextOf(canvas).drawImage(picture, 0, 0, canvas.width, canvas.height);
  await picture.decode();
  if (navigator.vendor.startsWith("Apple")) {
    paint(); // Safari decodes the images inside an SVG only once that has been drawn
    await sleep(100);
  }
  paint();
  return canvas;
}

/** @param {Slide} slide @returns {Promise<Blob>} */
export async function asPng(slide) {
  const canvas = await paintSlide(slide, PNG_WIDTH);
  return new Promise((resolve, reject) => canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("PNG")))));
}

/**
 * An animation's frames, for a `GifEncoder`.
 * @param {Slide} slide
 * @param {SlideAnimation} animation
 * @param {(fraction: number) => void} onProgress Is called before each frame is painted. It may throw, to cancel.
 * @returns {GifFrame[]}
 */
export function gifFrames(slide, { frames, delay }, onProgress) {
  let painted = 0;
  return frames.map((drawSlide, n) => ({
    delay: Math.round(delay) + (n === frames.length - 1 ? FINAL_PAUSE_MS : 0),
    paint: async () => {
      onProgress(painted++ / frames.length);
      await drawSlide();
      const canvas = await paintSlide(slide, GIF_WIDTH);
      await sleep(); // lets the page respond meanwhile
      return canvas;
    },
  }));
}
