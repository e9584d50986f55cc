/** Holds a run's frames, and fetches what is missing, one request at a time. */

import { framesOf } from "./packet.js";
import { Gone } from "./source.js";

const RETRY_MS = 2000;

export class FrameFeed {
  /**
   * @param {Record<string, any>} scene
   * @param {import("../hosts/server-source.js").ServerSource} source
   * @param {{onFrames: () => void, onExact: () => void, onGone: () => void}} listeners
   */
  constructor(scene, source, listeners) {
    const first = framesOf(scene);
    this.source = source;
    this.listeners = listeners;
    this.stride = scene.stride;
    this.frames = [first[0]]; // one every stride, and the run's last
    this.exact = first.at(-1); // the one frame that may lie between them
    this.row = this.wantedRow = scene.row;
    this.wantedEpoch = null;
    this.halted = this.offline = this.closed = this.busy = false;
    this.#noteProgress(scene);
  }

  /** The latest frame that is not after an epoch. */
  at(epoch) {
    const last = this.frames.at(-1);
    const strided = epoch >= last.epoch ? last : this.frames[Math.floor(epoch / this.stride)];
    return this.exact.epoch > strided.epoch && this.exact.epoch <= epoch ? this.exact : strided;
  }

  /** Have this very epoch's frame fetched, if it is missing. */
  wantEpoch(epoch) {
    this.wantedEpoch = epoch;
    this.pump();
  }

  wantRow(row) {
    this.wantedRow = row;
    this.pump();
  }

  /** Stop asking for more training, or go on. */
  halt(halted) {
    this.halted = halted;
    this.listeners.onFrames();
    this.pump();
  }

  get complete() {
    return this.stopReason !== null && this.frames.at(-1).epoch === this.trained;
  }

  close() {
    this.closed = true;
  }

  async pump() {
    if (this.busy) return;
    this.busy = true;
    for (let job = this.#nextJob(); job && !this.closed; job = this.#nextJob(job)) {
      let notify = this.listeners.onFrames;
      try {
        notify = await job.call(this);
        if (this.offline) notify = this.listeners.onFrames;
        this.offline = false;
      } catch (error) {
        if (error instanceof Gone && !this.closed) this.listeners.onGone();
        this.offline = true;
      }
      if (!this.closed) notify();
      if (this.offline) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.busy = false;
  }

  /** Exact frames take turns with training, so that slow playback does not hold it up. */
  #nextJob(previous) {
    const epoch = this.wantedEpoch;
    const missing = epoch !== null && epoch <= this.trained && this.at(epoch).epoch !== epoch;
    const more = !this.complete && !this.halted;
    if (this.wantedRow !== this.row) return this.#fetchRow;
    if (missing && !(more && previous === this.#fetchExact)) return this.#fetchExact;
    return more ? this.#fetchMore : null;
  }

  async #fetchRow() {
    const held = [...this.frames, this.exact];
    const epochs = new Set(held.map((frame) => frame.epoch));
    const packet = await this.source.ask("row", { row: this.wantedRow, epochs: [...epochs].join() });
    const signals = new Map(framesOf(packet).map((frame) => [frame.epoch, frame]));
    for (const frame of held) Object.assign(frame, signals.get(frame.epoch));
    this.row = packet.row;
    return this.listeners.onFrames;
  }

  async #fetchExact() {
    [this.exact] = framesOf(await this.source.ask("frame", { epoch: this.wantedEpoch, row: this.row }));
    return this.listeners.onExact;
  }

  async #fetchMore() {
    const packet = await this.source.ask("more", { after: this.frames.at(-1).epoch, row: this.row });
    this.frames.push(...framesOf(packet));
    this.#noteProgress(packet);
    return this.listeners.onFrames;
  }

  #noteProgress({ trained, stopReason, seconds, arrays }) {
    const count = arrays.curveEpochs.length;
    this.trained = trained;
    this.seconds = seconds; // for one epoch
    this.stopReason = stopReason;
    this.curveEpochs = arrays.curveEpochs;
    this.curves = Array.from({ length: arrays.curves.length / count }, (_, score) =>
      arrays.curves.subarray(score * count, (score + 1) * count),
    );
  }
}
