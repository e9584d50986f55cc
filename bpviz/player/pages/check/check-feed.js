/** Fetches a gradient check, which may take Python several requests. A newer wish ends the older one. */

import { GoneError } from "../../core/source.js";

/**
 * @import { Source } from "../../core/source.js"
 * @import { CheckPacket, CheckProgress, CheckedEntry } from "../../protocol.d.ts"
 */

/** @typedef {CheckedEntry & {backprop: number, numeric: number, difference: number}} Entry */

/**
 * A whole check. `relative` is ‖numeric − backprop‖ / ‖numeric + backprop‖.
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
  /** @type {CheckProgress | null} The latest word of a check that is not whole yet. */
  progress = null;
  /** @type {Error | null} */
  problem = null;
  /** @type {Promise<unknown> | undefined} */
  asking;
  requestId = 0;

  /** @param {Source} source @param {{onChange: () => void, onGone: () => void}} listeners */
  constructor(source, listeners) {
    this.source = source;
    this.listeners = listeners;
  }

  /**
   * Checks an epoch, training up to it if need be. The check before stays until this one is whole, or fails.
   * @param {number} epoch
   * @returns {Promise<boolean>} Whether it got that far.
   */
  async fetchCheck(epoch) {
    const requestId = ++this.requestId;
    for (let done = 0; ; done++) {
      await this.asking; // one question at a time, so that dragging the epoch does not flood the server
      if (requestId !== this.requestId) return false;
      const asking = this.source.request("check", { epoch, done }).catch((/** @type {Error} */ error) => error);
      this.asking = asking;
      const response = await asking;
      if (requestId !== this.requestId) return false;
      if (response instanceof GoneError) this.listeners.onGone();
      this.problem = response instanceof Error ? response : null;
      if (response instanceof Error) [this.check, this.progress] = [undefined, null];
      else if (response.entries) [this.check, this.progress] = [checkOf(response), null];
      else this.progress = response;
      this.listeners.onChange();
      if (!this.progress) return !this.problem;
    }
  }

  close() {
    this.requestId++;
  }
}
