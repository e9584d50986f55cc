/** Two things that the standard library does, but with types that say less than we know. */

/**
 * The last item of a list that is never empty.
 * @template T
 * @param {ArrayLike<T>} items
 */
export const lastOf = (items) => items[items.length - 1];

/**
 * The items whose condition held, in a list written as `[condition && item, ...]`.
 * @template T
 * @param {(T | false | "" | null | undefined)[]} items
 */
export const compact = (items) => /** @type {T[]} */ (items.filter(Boolean));
