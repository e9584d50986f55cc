/**
 * The weights that the viewer has dragged at one epoch, and the frame and cost curve that Python computes with them.
 */

import { framesOf } from "../../core/packet.js";
import { linearScale } from "../../core/scales.js";
import { RETRY_MS, latestOnly, requestUntilDone } from "../../core/source.js";

/**
 * @import { Points } from "../../charts/weight-curve.js"
 * @import { Source } from "../../core/source.js"
 * @import { Frame, Part, Requests, TrainScene } from "../../protocol.d.ts"
 */

const MIN_REACH = 5;

/**
 * An edge's weight, or a unit's bias.
 * @param {Frame} frame
 * @param {Part} part
 */
export const valueIn = (frame, part) => frame[part[0] === "e" ? "weights" : "biases"][Number(part.slice(1))];

export class DraggedWeights {
  /** @type {Map<number, number>} The new values, by their index in the parameter vector. */
  values = new Map();
  /** The epoch that they belong to. */
  epoch = 0;
  /** @type {Part} The edge or unit that `move` changes. */
  part = "";
  /** @type {Frame | undefined} The run's own frame. */
  recorded;
  /** @type {(Requests["moved"]["query"] & {frame: Frame, derivative: number}) | undefined} The latest response. */
  response;
  /** @type {(Points & {place: number}) | undefined} */
  curve;
  requested = { frame: "", curve: "" };
  offline = false;

  /** @param {TrainScene} scene @param {Source} source @param {{onChange: () => void, onMove: () => void}} listeners */
  constructor(scene, source, listeners) {
    this.scene = scene;
    this.source = source;
    this.listeners = listeners;
    this.restore(scene.moment.dragged);
    const fail = () => {
      this.offline = true;
      this.response = undefined;
      listeners.onChange();
      setTimeout(() => this.#retry(), RETRY_MS);
    };
    this.requestFrame = latestOnly((/** @type {Requests["moved"]["query"]} */ query) =>
      this.#fetchFrame(query).catch(fail),
    );
    this.requestCurve = latestOnly((/** @type {Requests["curve"]["query"]} */ query) =>
      this.#fetchCurve(query).catch(fail),
    );
  }

  /** The part's index in the parameter vector, if it can be dragged. */
  get place() {
    return this.scene.places[this.part];
  }

  /** The part's value in the recorded run. */
  get original() {
    return this.recorded ? valueIn(this.recorded, this.part) : Number.NaN;
  }

  get value() {
    return (this.#onScreen ? this.values.get(this.place ?? -1) : undefined) ?? this.original;
  }

  /** How far from 0 the part can be dragged. */
  get reach() {
    return linearScale(Math.max(MIN_REACH, 1.5 * Math.abs(this.original))).limit;
  }

  /** The frame to show in place of the run's own. */
  get frame() {
    return this.#onScreen && this.response?.moved && this.response.epoch === this.epoch
      ? this.response.frame
      : undefined;
  }

  /** Whether any weights are dragged, and their epoch is on screen. */
  get #onScreen() {
    return this.values.size > 0 && this.recorded?.epoch === this.epoch;
  }

  /** The dragged weights as the moment's `dragged` holds them. */
  get serialised() {
    return this.values.size ? [this.epoch, ...this.values].join() : "";
  }

  /** @param {string} dragged An earlier value of `serialised`. */
  restore(dragged) {
    const [epoch, ...pairs] = dragged.split(",").map(Number);
    this.epoch = epoch;
    this.values = new Map(pairs.flatMap((place, n) => (n % 2 ? [] : [[place, pairs[n + 1]]])));
  }

  /**
   * Follows the selection and the frame on screen, and requests whatever is missing for them.
   * @param {Part} part
   * @param {Frame | undefined} recorded Undefined during playback.
   * @param {boolean} withCurve
   */
  follow(part, recorded, withCurve) {
    if (!recorded) [this.response, this.curve, this.requested] = [undefined, undefined, { frame: "", curve: "" }];
    Object.assign(this, { part, recorded });
    const { place, reach } = this;
    const values = this.#onScreen ? this.values : new Map();
    if (!recorded || (place === undefined && !values.size)) return;
    const { epoch, row } = recorded;
    const frame = { epoch, row, place: place ?? 0, moved: [...values].join() };
    if (this.#isNew("frame", frame)) this.requestFrame(frame);
    if (place === undefined || !withCurve) return;
    const curve = { epoch, place, reach, moved: [...values].filter(([other]) => other !== place).join(), done: 0 };
    if (this.#isNew("curve", curve)) this.requestCurve(curve);
  }

  /** @param {number} value It is rounded to about a thousandth of the reach, which keeps a link short. */
  move(value) {
    const { place, reach } = this;
    if (place === undefined || !this.recorded) return;
    const step = 10 ** (Math.floor(Math.log10(reach)) - 2);
    this.values.set(place, Number((step * Math.round(Math.max(-reach, Math.min(reach, value)) / step)).toPrecision(6)));
    this.epoch = this.recorded.epoch;
    this.listeners.onMove();
  }

  reset() {
    this.values.clear();
    this.listeners.onMove();
  }

  close() {
    this.follow("", undefined, false);
  }

  #retry() {
    if (!this.recorded) return;
    this.requested = { frame: "", curve: "" };
    this.listeners.onChange();
  }

  /** @param {"frame" | "curve"} kind @param {object} query */
  #isNew(kind, query) {
    const before = this.requested[kind];
    this.requested[kind] = JSON.stringify(query);
    return before !== this.requested[kind];
  }

  /** @param {Requests["moved"]["query"]} query */
  async #fetchFrame(query) {
    const packet = await this.source.request("moved", query);
    if (query.epoch !== this.recorded?.epoch) return;
    /** @type {Frame[]} */
    const [frame] = framesOf(packet);
    this.response = { ...query, frame, derivative: packet.arrays.derivative[0] };
    this.offline = false;
    this.listeners.onChange();
  }

  /**
   * A large network's curve comes in pieces.
   * @param {Requests["curve"]["query"]} query
   */
  async #fetchCurve(query) {
    /** @type {number[]} */
    const costs = [];
    await requestUntilDone({
      request: () => this.source.request("curve", { ...query, done: costs.length }),
      isWanted: () => this.requested.curve === JSON.stringify(query),
      onResponse: ({ arrays }) => {
        costs.push(...arrays.costs);
        this.curve = { place: query.place, values: arrays.values, costs: [...costs] };
        this.listeners.onChange();
        return costs.length >= arrays.values.length;
      },
    });
  }
}
