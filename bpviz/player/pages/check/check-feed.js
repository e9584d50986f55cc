/** Fetches a gradient check, and one parameter's secants, piece by piece. A newer wish ends the older one. */

import { Gone } from "../../core/source.js";

export class CheckFeed {
  /**
   * @param {Record<string, any>} scene
   * @param {import("../../hosts/server-source.js").ServerSource} source
   * @param {{onChange: () => void, onGone: () => void}} listeners
   */
  constructor(scene, source, listeners) {
    Object.assign(this, { scene, source, listeners, turns: { check: 0, secants: 0 }, problem: null });
  }

  /** Checks an epoch, training up to it if need be. The check before stays until this one is whole. */
  fetchCheck(epoch) {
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

  /** Fetches the secants of a place in the vector, at the epoch of the check at hand. */
  fetchSecants(place) {
    const { epoch } = this.check;
    const lists = { below: [], above: [], slope: [], error: [] };
    return this.#pull(
      "secants",
      () => ({ epoch, place, start: lists.slope.length }),
      ({ arrays, symbol }) => {
        for (const [name, list] of Object.entries(lists)) list.push(...arrays[name]);
        if (lists.slope.length < this.scene.steps.length) return false;
        const [value, cost, tangent] = arrays.point;
        this.secants = { ...lists, epoch, place, symbol, value, cost, tangent };
        return true;
      },
    );
  }

  close() {
    this.turns = {};
  }

  /** Asks until `take` says that it has all. Resolves to whether it got that far. */
  async #pull(question, query, take) {
    const turn = ++this.turns[question];
    for (let done = false; !done; this.listeners.onChange()) {
      await this.asking; // one question at a time, so that dragging the epoch does not flood the server
      if (turn !== this.turns[question]) return false;
      this.asking = this.source.ask(question, query()).catch((error) => error);
      const answer = await this.asking;
      if (turn !== this.turns[question]) return false;
      if (answer instanceof Gone) this.listeners.onGone();
      this.problem = answer instanceof Error ? answer : null;
      done = Boolean(this.problem) || take(answer);
    }
    return !this.problem;
  }
}
