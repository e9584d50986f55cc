/** The viewer's choices that no link holds. They belong to the tab, and outlive a view, a page and a reload. */

/**
 * @typedef {object} Kept
 * @property {number[][][]} strokes Of the drawn digit.
 * @property {number} speed
 * @property {number} tool The class of the points that are placed, or the eraser.
 * @property {Record<string, number[]>} answers To each lesson's questions.
 * @property {Record<string, Record<string, [text: string, sign: number]>>} hand What is typed, by problem and box.
 */

const KEY = "bpviz.kept";

/** @type {Partial<Kept>} */
export const kept = {};

try {
  Object.assign(kept, JSON.parse(sessionStorage.getItem(KEY) ?? "{}"));
} catch {
  // A notebook's frame has no storage, and keeps them in memory alone.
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
