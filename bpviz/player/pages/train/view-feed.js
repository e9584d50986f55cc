/** Holds the frames of the Layers view or of one hidden space. It fetches them only while its view is open. */

import { sleep } from "../../core/dom.js";
import { framesOf } from "../../core/packet.js";
import { RETRY_MS } from "../../core/source.js";

/**
 * @import { FrameFeed } from "../../core/frame-feed.js"
 * @import { Frame, ViewFrame, ViewPacket, ViewQuery } from "../../protocol.d.ts"
 */

/** @typedef {{frame: Frame, own: ViewFrame, packet: ViewPacket}} Shown A frame of the run, and the view's own for it. */

const MAX_KEPT = 2000; // frames; scrubbing fetches some between those of the run

export class ViewFeed {
  /** @type {Map<number, ViewFrame>} By epoch, without dragged weights. */
  frames = new Map();
  /** @type {{frame: Frame, moved: string} | undefined} `moved` has the frame's dragged weights, as a request takes them. */
  wanted;
  /** @type {(Shown & {moved: string}) | undefined} The last wanted frame that was available. */
  latest;
  busy = false;

  /**
   * @param {FrameFeed} feed The run's frames. All of their epochs are fetched in advance, so that playback is smooth.
   * @param {ViewQuery} query
   * @param {() => void} onFrames
   */
  constructor(feed, query, onFrames) {
    this.feed = feed;
    this.query = query;
    this.onFrames = onFrames;
  }

  /**
   * Returns what can be shown now. Until the view has this frame, that is an earlier one, so that the whole page stays
   * on one epoch.
   * @param {Frame} frame
   * @param {string} moved
   * @returns {Shown | undefined}
   */
  show(frame, moved) {
    const { latest } = this;
    const isLatest = latest?.frame.epoch === frame.epoch && latest.moved === moved;
    const own = isLatest ? latest.own : !moved && this.frames.get(frame.epoch);
    this.wanted = { frame, moved };
    if (latest && own && (!isLatest || latest.frame !== frame)) this.latest = { ...latest, frame, moved, own };
    this.#fetchMissing();
    return this.latest;
  }

  /** Stops the requests, until the next `show`. */
  pause() {
    this.wanted = undefined;
  }

  /**
   * The view's frame for one of the run's own, for an animation.
   * @param {Frame} frame
   * @returns {Promise<Shown>}
   */
  async at(frame) {
    const own = this.frames.get(frame.epoch);
    return own && this.latest ? { ...this.latest, frame, own } : this.#fetch(frame, "", [frame.epoch], 1);
  }

  async #fetchMissing() {
    if (this.busy) return;
    this.busy = true;
    while (this.wanted) {
      const { frame, moved } = this.wanted;
      const isMissing = this.latest?.frame.epoch !== frame.epoch || this.latest.moved !== moved;
      const missing = this.feed.frames.map(({ epoch }) => epoch).filter((epoch) => !this.frames.has(epoch));
      const later = missing.filter((epoch) => epoch > frame.epoch);
      if (!isMissing && !missing.length) break;
      try {
        // The server gives a request with `done` above 0 a low priority.
        if (!isMissing) await this.#fetch(frame, "", later.length ? later : missing, 1);
        else {
          const epochs = moved || !this.latest ? [frame.epoch] : [frame.epoch, ...later];
          this.latest = { ...(await this.#fetch(frame, moved, epochs, 0)), moved };
        }
        if (this.wanted) this.onFrames();
      } catch {
        await sleep(RETRY_MS);
      }
      await sleep(); // lets `onFrames` say which frame is wanted now
    }
    this.busy = false;
  }

  /**
   * @param {Frame} frame
   * @param {string} moved
   * @param {number[]} epochs Python responds with as many of the first as it has time for.
   * @param {number} done
   * @returns {Promise<Shown>}
   */
  async #fetch(frame, moved, epochs, done) {
    const packet = await this.feed.source.request("view", { ...this.query, epochs: epochs.join(), moved, done });
    /** @type {ViewFrame[]} */
    const frames = framesOf(packet);
    if (this.frames.size > MAX_KEPT) this.frames.clear();
    if (!moved) for (const one of frames) this.frames.set(one.epoch, one);
    return { frame, packet, own: frames.find(({ epoch }) => epoch === frame.epoch) ?? frames[0] };
  }
}
