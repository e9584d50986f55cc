/** The dashboard's GIF encoder. It sends the frames to `bpviz/hosts/streamlit/server/gif.py`. */

import { contextOf } from "../core/dom.js";
import { queryString } from "../core/format.js";

/**
 * @import { Translate } from "../core/format.js"
 * @import { GifFrame } from "../save/bitmaps.js"
 */

/** @param {Uint8ClampedArray<ArrayBuffer>} bytes */
function compress(bytes) {
  const { readable, writable } = new CompressionStream("deflate");
  const writer = writable.getWriter();
  writer.write(bytes);
  writer.close();
  return new Response(readable).blob();
}

/**
 * Paints each frame, and compresses its pixels. Those that are the same as in the frame before become transparent.
 * @param {GifFrame[]} frames
 */
async function compressedChanges(frames) {
  const parts = [];
  /** @type {Uint32Array | undefined} */
  let previous;
  for (const frame of frames) {
    const canvas = await frame.paint();
    const image = contextOf(canvas).getImageData(0, 0, canvas.width, canvas.height);
    const pixels = new Uint32Array(image.data.buffer);
    const whole = pixels.slice();
    for (let at = 0; previous && at < pixels.length; at++) if (pixels[at] === previous[at]) pixels[at] = 0;
    parts.push(compress(image.data));
    previous = whole;
  }
  return Promise.all(parts);
}

/**
 * @param {string} url
 * @param {GifFrame[]} frames
 * @param {AbortSignal} signal
 * @param {Translate} t
 * @returns {Promise<Blob>}
 */
export async function encodeGifOnServer(url, frames, signal, t) {
  const parts = await compressedChanges(frames);
  const query = { sizes: parts.map((part) => part.size).join(), delays: frames.map((frame) => frame.delay).join() };
  try {
    const response = await fetch(`${url}?${queryString(query)}`, { method: "POST", body: new Blob(parts), signal });
    if (response.ok) return await response.blob();
    throw new Error(response.status === 400 ? await response.text() : `HTTP ${response.status}`);
  } catch (error) {
    throw new Error(t("save.server_failed", { cause: /** @type {Error} */ (error).message }));
  }
}
