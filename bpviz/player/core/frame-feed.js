/** Holds a run's frames, and fetches what is missing, one request at a time. */

import { lastOf } from "./arrays.js";
import { framesOf } from "./packet.js";
import { RETRY_MS, limitToEpoch } from "./source.js";

/**
 * @import { Frame, Row, RunProgress, RunScene } from "../protocol.d.ts"
 * @import { Source } from "./source.js"
 */

/**
 * @typedef {(this: FrameFeed) => Promise<() => void>} Job Makes one request, and returns the listener to call
 *   afterwards.
 */

/**
 * The training progress that a packet reports.
 * @param {RunProgress} packet
 */
const progressOf = ({ trained, stopReason, seconds, arrays }) => ({
  trained,
  stopReason,
  seconds,
  scores: arrays.lastScores,
});

export class FrameFeed {
  /** @type {number | null} */
  wantedEpoch = null;
  offline = false;
  closed = false;
  busy = false;
  /**
   * @type {{position: number, speed: number} | undefined} Lets the server put first the viewer who will run out of
   *   frames soonest.
   */
  playback;

  /**
   * @param {RunScene} scene
   * @param {Source} source
   * @param {{onFrames: () => void, onExactFrame: () => void}} listeners
   */
  constructor(scene, source, listeners) {
    /** @type {Frame[]} */
    const first = framesOf(scene);
    /** @type {number | null} The epoch that the viewer stopped the training at. */
    this.stop = scene.moment?.stop ? Number(scene.moment.stop) : null;
    this.source = limitToEpoch(source, () => this.stop);
    this.listeners = listeners;
    this.stride = scene.stride;
    this.finest = scene.finest;
    this.frames = [first[0]]; // one every stride, and the run's last
    this.exactFrame = lastOf(first); // one more frame, of any epoch
    this.row = scene.row;
    this.wantedRow = scene.row;
    this.progress = progressOf(scene);
  }

  /**
   * The latest frame that is not after an epoch.
   * @param {number} epoch
   */
  at(epoch) {
    const last = lastOf(this.frames);
    const strided = epoch >= last.epoch ? last : this.frames[Math.floor(epoch / this.stride)];
    return this.exactFrame.epoch > strided.epoch && this.exactFrame.epoch <= epoch ? this.exactFrame : strided;
  }

  /**
   * Has the frame of exactly this epoch fetched, if it is missing. Null withdraws that.
   * @param {number | null} epoch
   */
  wantEpoch(epoch) {
    this.wantedEpoch =
      epoch && this.finest > 1 && epoch < this.progress.trained ? epoch - (epoch % this.finest) : epoch;
    this.fetchMissing();
  }

  /** @param {Row} row */
  wantRow(row) {
    this.wantedRow = row;
    this.fetchMissing();
  }

  /**
   * Stops the training where it is, or resumes it.
   * @param {boolean} stopped
   */
  setStopped(stopped) {
    this.stop = stopped ? this.progress.trained : null;
    this.listeners.onFrames();
    this.fetchMissing();
  }

  /**
   * Whether the training has reached the viewer's stop. A server that has lost the run must first train up to it again.
   */
  get stopped() {
    return this.stop !== null && this.progress.trained >= this.stop;
  }

  get complete() {
    return this.progress.stopReason !== null && lastOf(this.frames).epoch === this.progress.trained;
  }

  close() {
    this.closed = true;
  }

  /** Sends requests until nothing is missing. Does nothing if that is already under way. */
  async fetchMissing() {
    if (this.busy) return;
    this.busy = true;
    for (let job = this.#nextJob(); job && !this.closed; job = this.#nextJob(job)) {
      let notify = this.listeners.onFrames;
      try {
        notify = await job.call(this);
        if (this.offline) notify = this.listeners.onFrames;
        this.offline = false;
      } catch {
        this.offline = true;
      }
      // Called from here, a listener that throws would end this loop, and the feed would stay busy for ever.
      queueMicrotask(() => this.closed || notify());
      if (this.offline) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.busy = false;
  }

  /**
   * Exact frames take turns with training, so that slow playback does not hold it up.
   * @param {Job} [previous]
   * @returns {Job | null}
   */
  #nextJob(previous) {
    const epoch = this.wantedEpoch;
    const missing = epoch !== null && epoch <= this.progress.trained && this.at(epoch).epoch !== epoch;
    const { trained, stopReason } = this.progress;
    const more = this.stopped && !stopReason ? lastOf(this.frames).epoch + this.stride <= trained : !this.complete;
    if (this.wantedRow !== this.row) return this.#fetchRow;
    if (missing && !(more && previous === this.#fetchExact)) return this.#fetchExact;
    return more ? this.#fetchMore : null;
  }

  /** @returns {Promise<() => void>} */
  async #fetchRow() {
    const loaded = [...this.frames, this.exactFrame];
    const epochs = new Set(loaded.map((frame) => frame.epoch));
    const packet = await this.source.request("row", { row: this.wantedRow, epochs: [...epochs].join() });
    const signals = new Map(framesOf(packet).map((frame) => [frame.epoch, frame]));
    for (const frame of loaded) Object.assign(frame, signals.get(frame.epoch));
    this.row = packet.row;
    return this.listeners.onFrames;
  }

  /** @returns {Promise<() => void>} */
  async #fetchExact() {
    [this.exactFrame] = framesOf(await this.source.request("frame", { epoch: this.wantedEpoch ?? 0, row: this.row }));
    return this.listeners.onExactFrame;
  }

  /** @returns {Promise<() => void>} */
  async #fetchMore() {
    const [after, { playback }] = [lastOf(this.frames).epoch, this];
    const urgency = playback && { ahead: (Math.max(0, after - playback.position) / playback.speed).toFixed(1) };
    const packet = await this.source.request("more", { after, row: this.row, ...urgency });
    if (packet.trained > (this.stop ?? Infinity)) return () => {}; // it was requested before the viewer pressed Stop
    /** @type {Frame[]} */
    const frames = framesOf(packet);
    this.frames.push(...frames);
    this.progress = progressOf(packet);
    return this.listeners.onFrames;
  }
}
