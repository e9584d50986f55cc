/** Fetches a gradient check, and one parameter's secants, piece by piece. A newer wish ends the older one. */

import { Gone } from "../../core/source.js";

/**
 * @import { Source } from "../../core/source.js"
 * @import { CheckAnswer, CheckPacket, CheckScene, CheckedEntry, Markup, Questions } from "../../protocol.d.ts"
 */

/** @typedef {CheckedEntry & {backprop: number, numeric: number, difference: number}} Entry */

/**
 * A whole check. `relative` is ‖numeric − backprop‖ / ‖numeric + backprop‖.
 * @typedef {Omit<CheckPacket, "entries"> & {entries: Entry[], byPlace: Map<number, Entry>, relative: number}} Check
 */

/** @typedef {Record<(typeof PER_STEP)[number], number[]>} PerStep */
/** @typedef {PerStep & Record<"epoch" | "place" | "value" | "cost" | "tangent", number> & {symbol: Markup}} Secants */

const PER_STEP = /** @type {const} */ (["below", "above", "slope", "error"]);

export class CheckFeed {
  /** @type {Check | undefined} */
  check;
  /** @type {Secants | undefined} */
  secants;
  /** @type {(CheckAnswer & {done: number}) | null} The latest piece of a check that is not whole yet. */
  progress = null;
  /** @type {Error | null} */
  problem = null;
  /** @type {Promise<unknown> | undefined} */
  asking;
  turns = { check: 0, secants: 0 };
  closed = false;

  /**
   * @param {CheckScene} scene
   * @param {Source} source
   * @param {{onChange: () => void, onGone: () => void}} listeners
   */
  constructor(scene, source, listeners) {
    this.scene = scene;
    this.source = source;
    this.listeners = listeners;
  }

  /**
   * Checks an epoch, training up to it if need be. The check before stays until this one is whole, or fails.
   * @param {number} epoch
   */
  fetchCheck(epoch) {
    /** @type {Entry[]} */
    const entries = [];
    let [apart, together] = [0, 0];
    return this.#pull(
      "check",
      () => ({ epoch, start: entries.length }),
      (packet) => {
        this.progress = { ...packet, done: entries.length };
        if (!packet.entries) return false;
        const { backprop, numeric, difference, norms } = packet.arrays;
        for (const [n, entry] of packet.entries.entries())
          entries.push({ ...entry, backprop: backprop[n], numeric: numeric[n], difference: difference[n] });
        [apart, together] = [Math.hypot(apart, norms[0]), Math.hypot(together, norms[1])];
        if (entries.length < packet.count) return false;
        const byPlace = new Map(entries.map((entry) => [entry.place, entry]));
        this.check = { ...packet, entries, byPlace, relative: apart && apart / together };
        this.progress = null;
        return true;
      },
    );
  }

  /**
   * Fetches the secants of a place in the vector, at the epoch of the check at hand.
   * @param {number} place
   */
  fetchSecants(place) {
    if (!this.check) return;
    const { epoch } = this.check;
    /** @type {PerStep} */
    const lists = { below: [], above: [], slope: [], error: [] };
    return this.#pull(
      "secants",
      () => ({ epoch, place, start: lists.slope.length }),
      ({ arrays, symbol }) => {
        for (const name of PER_STEP) lists[name].push(...arrays[name]);
        if (lists.slope.length < this.scene.steps.length) return false;
        const [value, cost, tangent] = arrays.point;
        this.secants = { ...lists, epoch, place, symbol, value, cost, tangent };
        return true;
      },
    );
  }

  close() {
    this.closed = true;
  }

  /**
   * Asks until `take` says that it has all. Resolves to whether it got that far.
   * @template {"check" | "secants"} Q
   * @param {Q} question
   * @param {() => Questions[Q]["query"]} query
   * @param {(answer: Questions[Q]["answer"]) => boolean} take
   */
  async #pull(question, query, take) {
    const turn = ++this.turns[question];
    const outdated = () => this.closed || turn !== this.turns[question];
    for (let done = false; !done; this.listeners.onChange()) {
      await this.asking; // one question at a time, so that dragging the epoch does not flood the server
      if (outdated()) return false;
      const asking = this.source.ask(question, query()).catch((/** @type {Error} */ error) => error);
      this.asking = asking;
      const answer = await asking;
      if (outdated()) return false;
      if (answer instanceof Gone) this.listeners.onGone();
      this.problem = answer instanceof Error ? answer : null;
      if (this.problem) this[question] = undefined;
      done = answer instanceof Error || take(answer);
    }
    return !this.problem;
  }
}
