/** The way through a run's updates, beat by beat. The beats of one row are at hand; another row is one request. */

import { Gone } from "../../core/source.js";

export class Stepper {
  /**
   * @param {Record<string, any>} scene
   * @param {import("../../hosts/server-source.js").ServerSource} source
   * @param {{onMove: () => void, onGone: () => void}} listeners
   */
  constructor(scene, source, listeners) {
    const { epoch, at, digits, results } = scene.moment;
    const [update, member, beat] = at.split(".").map(Number);
    Object.assign(this, { source, listeners, limit: scene.limit, style: { digits, results }, turn: 0, packet: null });
    this.queue = Promise.resolve();
    this.progress = scene;
    const pick = (beats) => (scene.atGradient ? beats.findIndex((one) => one.phase === "gradient") : beat);
    if (scene.step) this.#arrive(scene, pick);
    else this.go({ epoch: Number(epoch), update, member: scene.atGradient ? -1 : member }, pick);
  }

  get step() {
    return this.packet?.step;
  }

  get position() {
    const { epoch, update, member } = this.step;
    return { epoch, update, member };
  }

  get lastEpoch() {
    return this.progress.stopReason ? this.progress.trained : this.limit;
  }

  get atEnd() {
    return this.beat === this.step.beats.length - 1 && !this.#neighbour("member", 1);
  }

  /** Moves wait for one another, so quick presses are not lost while a row is on its way. */
  move(by, direction) {
    this.queue = this.queue.then(() => this.step && this.#moveNow(by, direction));
    return this.queue;
  }

  /** Goes to the first beat of a phase. The update follows the batch's last row. */
  toPhase(phase) {
    const first = (beats) => beats.findIndex((beat) => beat.phase === phase);
    if (first(this.step.beats) >= 0) this.toBeat(first(this.step.beats));
    else this.go({ ...this.position, member: -1 }, first);
  }

  toBeat(beat) {
    this.beat = beat;
    this.listeners.onMove();
  }

  restyle(style) {
    Object.assign(this.style, style);
    this.go(this.position, () => this.beat);
  }

  /** Fetches a row, training up to it if need be, and goes to the beat that `pick` chooses. */
  async go(position, pick = () => 0) {
    const turn = ++this.turn;
    try {
      do {
        const packet = await this.source.ask("step", { ...position, ...this.style });
        if (turn !== this.turn) return;
        Object.assign(this, { progress: packet, offline: false });
        if (packet.step) this.#arrive(packet, pick);
        this.listeners.onMove();
      } while (!this.progress.step && !this.progress.stopReason);
    } catch (error) {
      if (turn !== this.turn) return;
      if (error instanceof Gone) this.listeners.onGone();
      this.offline = true;
      this.listeners.onMove();
    }
  }

  close() {
    this.turn++;
  }

  #arrive(packet, pick) {
    this.packet = packet;
    this.beat = Math.max(0, Math.min(pick(packet.step.beats), packet.step.beats.length - 1));
  }

  #moveNow(by, direction) {
    const phaseStarts = (beats) => beats.flatMap((beat, n) => (beat.phase === beats[n - 1]?.phase ? [] : [n]));
    const stops = { unit: (beats) => [...beats.keys()], phase: phaseStarts, update: () => [] }[by];
    const ahead = stops(this.step.beats).filter((n) => (n - this.beat) * direction > 0);
    if (ahead.length) return this.toBeat(ahead.at(direction > 0 ? 0 : -1));
    const next = this.#neighbour(by === "update" ? "update" : "member", direction);
    if (next) return this.go(next, (beats) => (direction > 0 ? 0 : (stops(beats).at(-1) ?? 0)));
    return direction > 0 ? this.toBeat(this.step.beats.length - 1) : this.go({ ...this.position, member: 0 });
  }

  /** The position one row or one update away, or null at an end of the run. -1 stands for the last. */
  #neighbour(by, direction) {
    const { epoch, update, member, updates, members } = this.step;
    const within = (index, count) => index + direction >= 0 && index + direction < count;
    const entry = direction > 0 || by === "update" ? 0 : -1;
    if (by === "member" && within(member, members)) return { epoch, update, member: member + direction };
    if (within(update, updates)) return { epoch, update: update + direction, member: entry };
    return within(epoch - 1, this.lastEpoch)
      ? { epoch: epoch + direction, update: direction > 0 ? 0 : -1, member: entry }
      : null;
  }
}
