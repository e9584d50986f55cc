/** Array helpers with narrower types than the standard library's. */

/**
 * The last item of a list that is never empty.
 * @template T
 * @param {ArrayLike<T>} items
 */
export const lastOf = (items) => items[items.length - 1];

/**
 * Removes the falsy items from a list written as `[condition && item, ...]`.
 * @template T
 * @param {(T | false | "" | null | undefined)[]} items
 */
export const compact = (items) => /** @type {T[]} */ (items.filter(Boolean));
