/**
 * Steps through a run's updates, one calculation at a time. All calculations of one row are loaded, and another row
 * takes a request.
 */

import { lastOf } from "../../core/arrays.js";
import { requestUntilDone } from "../../core/source.js";

/**
 * @import { Source } from "../../core/source.js"
 * @import { Calculation, Phase, Position, Step, StepPacket, StepResponse } from "../../protocol.d.ts"
 * @import { StepScene, TableStyle } from "../../protocol.d.ts"
 */

/** @typedef {"unit" | "phase" | "update"} StepSize */

/**
 * The calculations of one row at which a move of this size stops.
 * @param {Calculation[]} calculations
 * @param {StepSize} by
 */
function stopsAmong(calculations, by) {
  if (by === "update") return [];
  return [...calculations.keys()].filter((n) => by === "unit" || calculations[n].phase !== calculations[n - 1]?.phase);
}

export class Stepper {
  /** @type {StepPacket | undefined} The row on screen. */
  packet;
  calculation = 0;
  requestId = 0;
  offline = false;
  queue = Promise.resolve();

  /** @param {StepScene} scene @param {Source} source @param {() => void} onMove */
  constructor(scene, source, onMove) {
    const { epoch, at, digits, results } = scene.moment;
    const [update, member, calculation] = at.split(".").map(Number);
    this.source = source;
    this.onMove = onMove;
    this.limit = scene.limit;
    this.singleUpdate = Boolean(scene.held);
    this.style = { digits, results };
    /** @type {StepResponse} The latest response, which may have no row yet. */
    this.progress = scene;
    /** @param {Calculation[]} calculations */
    const pick = (calculations) =>
      scene.opening ? calculations.findIndex((one) => one.phase === scene.opening) : calculation;
    if (scene.step) this.#setRow(scene, pick);
    else this.go({ epoch: Number(epoch), update, member: scene.opening === "gradient" ? -1 : member }, pick);
  }

  get step() {
    return this.packet?.step;
  }

  /** @returns {Position} The start of the run, until a row has arrived. */
  get position() {
    const { epoch = 1, update = 0, member = 0 } = this.step ?? {};
    return { epoch, update, member };
  }

  get lastEpoch() {
    return this.progress.stopReason ? this.progress.trained : this.limit;
  }

  get atEnd() {
    const { step } = this;
    return (
      step !== undefined && this.calculation === step.calculations.length - 1 && !this.#neighbour(step, "member", 1)
    );
  }

  /**
   * Moves wait for one another, so quick presses are not lost while a row is on its way.
   * @param {StepSize} by
   * @param {number} direction
   * @returns {Promise<void>}
   */
  move(by, direction) {
    this.queue = this.queue.then(() => this.step && this.#moveNow(this.step, by, direction));
    return this.queue;
  }

  /**
   * Goes to the first calculation of a phase. The update follows the batch's last row.
   * @param {Phase} phase
   */
  toPhase(phase) {
    if (!this.step) return;
    /** @param {Calculation[]} calculations */
    const first = (calculations) => calculations.findIndex((calculation) => calculation.phase === phase);
    if (first(this.step.calculations) >= 0) this.toCalculation(first(this.step.calculations));
    else this.go({ ...this.position, member: -1 }, first);
  }

  /** @param {number} calculation */
  toCalculation(calculation) {
    this.calculation = calculation;
    this.onMove();
  }

  /** @param {Partial<TableStyle>} style */
  setStyle(style) {
    Object.assign(this.style, style);
    this.go(this.position, () => this.calculation);
  }

  /**
   * Fetches a row, training up to it if need be, and goes to the calculation that `pick` chooses.
   * @param {Position} position
   * @param {(calculations: Calculation[]) => number} [pick]
   */
  async go(position, pick = () => 0) {
    const requestId = ++this.requestId;
    try {
      await requestUntilDone({
        request: () => this.source.request("step", { ...position, ...this.style }),
        isWanted: () => requestId === this.requestId,
        onResponse: (packet) => {
          this.progress = packet;
          this.offline = false;
          if (packet.step) this.#setRow(packet, pick);
          this.onMove();
          return Boolean(packet.step || packet.stopReason);
        },
      });
    } catch {
      this.offline = true;
      this.onMove();
    }
  }

  close() {
    this.requestId++;
  }

  /** @param {StepPacket} packet @param {(calculations: Calculation[]) => number} pick */
  #setRow(packet, pick) {
    this.packet = packet;
    this.calculation = Math.max(0, Math.min(pick(packet.step.calculations), packet.step.calculations.length - 1));
  }

  /** @param {Step} step @param {StepSize} by @param {number} direction */
  #moveNow(step, by, direction) {
    const ahead = stopsAmong(step.calculations, by).filter((n) => (n - this.calculation) * direction > 0);
    if (ahead.length) return this.toCalculation(direction > 0 ? ahead[0] : lastOf(ahead));
    const next = this.#neighbour(step, by === "update" ? "update" : "member", direction);
    if (next) return this.go(next, (calculations) => (direction > 0 ? 0 : (stopsAmong(calculations, by).pop() ?? 0)));
    return direction > 0 ? this.toCalculation(step.calculations.length - 1) : this.go({ ...this.position, member: 0 });
  }

  /**
   * The position one row or one update away, or null at an end of the run. -1 stands for the last.
   * @param {Step} step
   * @param {"member" | "update"} by
   * @param {number} direction
   * @returns {Position | null}
   */
  #neighbour(step, by, direction) {
    const { epoch, update, member, updates, members } = step;
    /** @param {number} index @param {number} count */
    const within = (index, count) => index + direction >= 0 && index + direction < count;
    const entry = direction > 0 || by === "update" ? 0 : -1;
    if (by === "member" && within(member, members)) return { epoch, update, member: member + direction };
    if (this.singleUpdate) return null;
    if (within(update, updates)) return { epoch, update: update + direction, member: entry };
    return within(epoch - 1, this.lastEpoch)
      ? { epoch: epoch + direction, update: direction > 0 ? 0 : -1, member: entry }
      : null;
  }
}
