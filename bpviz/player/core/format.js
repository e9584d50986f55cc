/** Numbers and sentences as the player writes them. */

/** @typedef {(key: string, params?: Record<string, string | number>) => string} Translate */

/** @param {string} text */
const minus = (text) => text.replaceAll("-", "−").replace("e+", "e");

/**
 * NaN, zero or an infinity.
 * @param {number} value
 */
function special(value) {
  if (Number.isNaN(value)) return "";
  return value === 0 ? "0" : minus(value > 0 ? "∞" : "-∞");
}

/**
 * About seven characters, for the graph.
 * @param {number} value
 */
export function brief(value) {
  const size = Math.abs(value);
  if (!value || !Number.isFinite(size)) return special(value);
  if (size >= 1e5 || size < 1e-3) return minus(value.toExponential(size > 1e-10 && size < 1e10 ? 1 : 0));
  return minus(value.toFixed([0.1, 10, 100, 1000].reduce((places, step) => places - Number(size >= step), 4)));
}

/**
 * A number of significant digits, without trailing zeros.
 * @param {number} value
 * @param {number} [digits]
 */
export function precise(value, digits = 6) {
  const size = Math.abs(value);
  if (!value || !Number.isFinite(size)) return special(value);
  const rounded = Number(value.toPrecision(digits));
  return minus(size >= 1e6 || size < 1e-4 ? rounded.toExponential() : String(rounded));
}

/**
 * Never 100% unless all are right.
 * @param {number} share
 */
export function percent(share) {
  if (Number.isNaN(share)) return "";
  return share === 1 ? "100%" : `${Math.min(100 * share, 99.9).toFixed(1)}%`;
}

const grouped = new Intl.NumberFormat("en");
/** @param {number} count */
export const whole = (count) => grouped.format(count);

/**
 * @param {Record<string, string>} catalogue
 * @param {Record<string, string>} general The notation's symbols, which any string may use.
 * @returns {Translate}
 */
export function translator(catalogue, general) {
  return (key, params = {}) =>
    catalogue[key].replace(/(?<![_^])\{(\w+)\}/g, (_, /** @type {string} */ name) =>
      String(params[name] ?? general[name]),
    );
}

/** @param {Record<string, string | number>} values */
export function queryString(values) {
  return String(new URLSearchParams(Object.entries(values).map(([name, value]) => [name, String(value)])));
}

/**
 * Round numbers between two ends, about `count` of them.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
}
