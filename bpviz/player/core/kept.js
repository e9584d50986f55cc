/** The viewer's choices that are not in the URL. They are kept in sessionStorage, so they survive a reload. */

/**
 * @typedef {object} Kept
 * @property {number[][][]} strokes The strokes of the drawn digit.
 * @property {number} speed Epochs a second, or 0 for the automatic speed.
 * @property {boolean} visited Whether this tab has shown Train.
 * @property {number} tool The class of the points that are placed, or the eraser.
 * @property {Record<string, number[]>} answers The chosen answers, by lesson.
 * @property {Record<string, Record<string, [text: string, sign: number]>>} hand What is typed, by problem and box.
 */

const KEY = "bpviz.kept";

/** @type {Partial<Kept>} */
export const kept = {};

try {
  Object.assign(kept, JSON.parse(sessionStorage.getItem(KEY) ?? "{}"));
} catch {
  // A notebook's frame has no storage, so the choices stay in memory only.
}

/** @param {Partial<Kept>} choices */
export function keep(choices) {
  Object.assign(kept, choices);
  try {
    sessionStorage.setItem(KEY, JSON.stringify(kept));
  } catch {
    // As above.
  }
}
