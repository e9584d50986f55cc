/** Fetches one chart's figure. Python may need several requests for it, which stop when another figure is wanted. */

import { sleep } from "../core/dom.js";
import { RETRY_MS, requestUntilDone } from "../core/source.js";
import { figureOf } from "./figure.js";

/**
 * @import { Source } from "../core/source.js"
 * @import { FigureQuery } from "../protocol.d.ts"
 * @import { Figure } from "./types.d.ts"
 */

/**
 * @typedef {object} FigureRequest
 * @property {Source} source
 * @property {FigureQuery} query
 * @property {number} [until] The last epoch that the viewer has, if the figure is of one run.
 * @property {string | number} [revision] Changes as the training goes on. The old figure stays until the new one
 *   arrives.
 * @property {boolean} [growing] Whether it is still training, so that the figure can wait for other viewers' work.
 */

/** @param {FigureRequest | undefined} one @param {FigureRequest | undefined} other */
const sameFigure = (one, other) =>
  one?.source === other?.source && JSON.stringify(one?.query) === JSON.stringify(other?.query);

export class FigureLoader {
  /** @type {FigureRequest | undefined} */
  wanted;
  /** @type {FigureRequest | undefined} The request of the last figure that arrived. */
  loaded;
  /** Resolves when no request is under way. */
  settled = Promise.resolve();
  busy = false;

  /** @param {{onFigure: (figure: Figure) => void, onFailure: (error: Error) => void}} listeners */
  constructor(listeners) {
    this.listeners = listeners;
  }

  /** Whether the last figure shows something other than what is wanted now. */
  get outdated() {
    return !sameFigure(this.loaded, this.wanted);
  }

  /** @param {FigureRequest | undefined} wanted Undefined stops the requests. */
  want(wanted) {
    this.wanted = wanted;
    if (!this.busy) this.settled = this.#load();
  }

  async #load() {
    this.busy = true;
    while (this.wanted && (this.outdated || this.wanted.revision !== this.loaded?.revision)) {
      const { wanted } = this;
      try {
        await this.#fetch(wanted);
      } catch (error) {
        this.loaded = undefined;
        this.listeners.onFailure(/** @type {Error} */ (error));
        sleep(RETRY_MS).then(() => this.want(this.wanted));
        break;
      }
    }
    this.busy = false;
  }

  /** @param {FigureRequest} wanted */
  #fetch(wanted) {
    const { source, query, until, growing } = wanted;
    // The server gives a request with `done` above 0 a low priority. That suits an update of the figure on screen.
    const first = growing && !this.outdated ? 1 : 0;
    return requestUntilDone({
      request: (count) =>
        source.request("figure", { ...query, ...(until !== undefined && { until }), done: first + count }),
      isWanted: () => sameFigure(wanted, this.wanted),
      onResponse: (packet) => {
        if (!packet.figure) return false;
        this.loaded = wanted;
        this.listeners.onFigure(figureOf(packet));
        return true;
      },
    });
  }
}
