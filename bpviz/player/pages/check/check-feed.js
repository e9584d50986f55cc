/** Fetches a gradient check, which may take Python several requests. They stop when another check is wanted. */

import { requestUntilDone } from "../../core/source.js";

/**
 * @import { Source } from "../../core/source.js"
 * @import { CheckPacket, CheckProgress, CheckedEntry } from "../../protocol.d.ts"
 */

/** @typedef {CheckedEntry & {backprop: number, numeric: number, difference: number}} Entry */

/**
 * A complete check. `relative` is ‖numeric − backprop‖ / ‖numeric + backprop‖.
 * @typedef {Omit<CheckPacket, "entries"> & {entries: Entry[], byPlace: Map<number, Entry>, relative: number}} Check
 */

/** @param {CheckPacket} packet @returns {Check} */
function checkOf(packet) {
  const { backprop, numeric, difference, relative } = packet.arrays;
  const entries = packet.entries.map((entry, n) => ({
    ...entry,
    backprop: backprop[n],
    numeric: numeric[n],
    difference: difference[n],
  }));
  return { ...packet, entries, byPlace: new Map(entries.map((entry) => [entry.place, entry])), relative: relative[0] };
}

export class CheckFeed {
  /** @type {Check | undefined} */
  check;
  /** @type {CheckProgress | null} The progress of a check that is not complete yet. */
  progress = null;
  /** @type {Error | null} */
  problem = null;
  /** Settles when the requests of all earlier calls have ended. */
  queue = Promise.resolve(false);
  /** Counts the calls of `fetchCheck`, of which only the latest is wanted. */
  latestCall = 0;

  /** @param {Source} source @param {() => void} onChange */
  constructor(source, onChange) {
    this.source = source;
    this.onChange = onChange;
  }

  /**
   * Checks an epoch, training up to it if need be. The previous check stays until this one is complete, or fails.
   * Only one request is sent at a time, so that dragging the epoch slider does not flood the server.
   * @param {number} epoch
   * @returns {Promise<boolean>} Whether the check was completed.
   */
  fetchCheck(epoch) {
    const call = ++this.latestCall;
    this.queue = this.queue.then(() =>
      requestUntilDone({
        request: (done) => this.source.request("check", { epoch, done }),
        isWanted: () => call === this.latestCall,
        onResponse: (response) => this.#receive(response),
      }).catch((error) => this.#fail(error)),
    );
    return this.queue;
  }

  close() {
    this.latestCall++;
  }

  /**
   * @param {CheckPacket | CheckProgress} response
   * @returns {boolean} Whether the check is complete.
   */
  #receive(response) {
    this.problem = null;
    if (response.entries) [this.check, this.progress] = [checkOf(response), null];
    else this.progress = response;
    this.onChange();
    return !this.progress;
  }

  /** @param {Error} error */
  #fail(error) {
    [this.problem, this.check, this.progress] = [error, undefined, null];
    this.onChange();
    return false;
  }
}
