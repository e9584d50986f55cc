/** Formats numbers, translated strings and query strings. */

/** @typedef {(key: string, params?: Record<string, string | number>) => string} Translate */

/** @param {string} text */
const withMinusSign = (text) => text.replaceAll("-", "−").replace("e+", "e");

/**
 * Formats NaN, zero or an infinity.
 * @param {number} value
 */
function formatSpecial(value) {
  if (Number.isNaN(value)) return "";
  return value === 0 ? "0" : withMinusSign(value > 0 ? "∞" : "-∞");
}

/**
 * Formats a number in about seven characters, for the graph.
 * @param {number} value
 */
export function formatShort(value) {
  const size = Math.abs(value);
  if (!value || !Number.isFinite(size)) return formatSpecial(value);
  if (size >= 1e5 || size < 1e-3) return withMinusSign(value.toExponential(size > 1e-10 && size < 1e10 ? 1 : 0));
  return withMinusSign(value.toFixed([0.1, 10, 100, 1000].reduce((places, step) => places - Number(size >= step), 4)));
}

/**
 * Formats a number to some significant digits, without trailing zeros.
 * @param {number} value
 * @param {number} [digits]
 */
export function formatPrecise(value, digits = 6) {
  const size = Math.abs(value);
  if (!value || !Number.isFinite(size)) return formatSpecial(value);
  const rounded = Number(value.toPrecision(digits));
  return withMinusSign(size >= 1e6 || size < 1e-4 ? rounded.toExponential() : String(rounded));
}

/**
 * Formats a fraction as a percentage. Only exactly 1 becomes 100%.
 * @param {number} fraction
 */
export function formatPercent(fraction) {
  if (Number.isNaN(fraction)) return "";
  return fraction === 1 ? "100%" : `${Math.min(100 * fraction, 99.9).toFixed(1)}%`;
}

const INTEGER_FORMAT = new Intl.NumberFormat("en");
/** @param {number} count */
export const formatInteger = (count) => INTEGER_FORMAT.format(count);

/**
 * @param {Record<string, string>} catalogue
 * @param {Record<string, string>} symbols The notation's symbols, which any string may use.
 * @returns {Translate}
 */
export function translator(catalogue, symbols) {
  return (key, params = {}) =>
    catalogue[key].replace(/(?<![_^])\{(\w+)\}/g, (_, /** @type {string} */ name) =>
      String(params[name] ?? symbols[name]),
    );
}

/** @param {Record<string, string | number>} values */
export function queryString(values) {
  return String(new URLSearchParams(Object.entries(values).map(([name, value]) => [name, String(value)])));
}

/**
 * Returns about `count` round numbers between two ends, for an axis.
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
