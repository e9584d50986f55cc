/** Numbers and sentences as the player writes them. */

const minus = (text) => text.replaceAll("-", "−").replace("e+", "e");

function special(value) {
  if (Number.isNaN(value)) return "";
  if (value === 0) return "0";
  return Number.isFinite(value) ? null : minus(value > 0 ? "∞" : "-∞");
}

/** About seven characters, for the graph. */
export function brief(value) {
  const size = Math.abs(value);
  if (special(value) !== null) return special(value);
  if (size >= 1e5 || size < 1e-3) return minus(value.toExponential(size > 1e-10 && size < 1e10 ? 1 : 0));
  return minus(value.toFixed([0.1, 10, 100, 1000].reduce((places, step) => places - (size >= step), 4)));
}

/** A number of significant digits, without trailing zeros. */
export function precise(value, digits = 6) {
  const size = Math.abs(value);
  if (special(value) !== null) return special(value);
  const rounded = Number(value.toPrecision(digits));
  return minus(size >= 1e6 || size < 1e-4 ? rounded.toExponential() : String(rounded));
}

/** Never 100% unless all are right. */
export function percent(share) {
  if (Number.isNaN(share)) return "";
  return share === 1 ? "100%" : `${Math.min(100 * share, 99.9).toFixed(1)}%`;
}

const grouped = new Intl.NumberFormat("en");
export const whole = (count) => grouped.format(count);

/**
 * @param {Record<string, string>} catalogue
 * @param {Record<string, string>} general The notation's symbols, which any string may use.
 * @returns {(key: string, params?: Record<string, any>) => string}
 */
export function translator(catalogue, general) {
  return (key, params = {}) =>
    catalogue[key].replace(/(?<![_^])\{(\w+)\}/g, (_, name) => params[name] ?? general[name]);
}

/** Round numbers between two ends, about `count` of them. */
export function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
}
