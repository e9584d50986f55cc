/** Fetches one chart's figure. Python may need several requests for it, and a newer wish ends the older one. */

import { sleep } from "../core/dom.js";
import { RETRY_MS } from "../core/frame-feed.js";
import { GoneError } from "../core/source.js";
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
 * @property {string | number} [revision] Changes as the training goes on. The figure before stays until the next comes.
 * @property {boolean} [growing] Whether it is still training, so that the figure can wait for other viewers' work.
 */

/** @param {FigureRequest | undefined} one @param {FigureRequest | undefined} other */
const sameFigure = (one, other) =>
  one?.source === other?.source && JSON.stringify(one?.query) === JSON.stringify(other?.query);

export class FigureLoader {
  /** @type {FigureRequest | undefined} */
  wanted;
  /** @type {FigureRequest | undefined} That of the last figure that came. */
  loaded;
  /** Resolves when no request is under way. */
  settled = Promise.resolve();
  busy = false;

  /** @param {{onFigure: (figure: Figure) => void, onFailure: (error: Error) => void, onGone: () => void}} listeners */
  constructor(listeners) {
    this.listeners = listeners;
  }

  /** Whether the last figure is of something else than is wanted now. */
  get outdated() {
    return !sameFigure(this.loaded, this.wanted);
  }

  /** @param {FigureRequest | undefined} wanted Nothing ends the requests. */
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
        if (!sameFigure(wanted, this.wanted)) continue;
        this.loaded = undefined;
        this.listeners.onFailure(/** @type {Error} */ (error));
        if (error instanceof GoneError) this.listeners.onGone();
        sleep(RETRY_MS).then(() => this.want(this.wanted));
        break;
      }
    }
    this.busy = false;
  }

  /** @param {FigureRequest} wanted */
  async #fetch(wanted) {
    const { source, query, until, growing } = wanted;
    for (let done = Number(Boolean(growing) && !this.outdated); sameFigure(wanted, this.wanted); done++) {
      const packet = await source.request("figure", { ...query, ...(until !== undefined && { until }), done });
      if (!packet.figure || !sameFigure(wanted, this.wanted)) continue;
      this.loaded = wanted;
      return this.listeners.onFigure(figureOf(packet));
    }
  }
}
