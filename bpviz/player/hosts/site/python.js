/**
 * The page's side of the worker. It sends one message at a time, so that what the viewer is waiting for can overtake
 * training in the background.
 */

import { unpack } from "../../core/packet.js";
import { GoneError } from "../../core/source.js";

/**
 * @import { Source } from "../../core/source.js"
 * @import { Display } from "../../protocol.d.ts"
 */

/**
 * @typedef {{message: unknown[], resolve: (response: Uint8Array<ArrayBuffer>) => void, reject: (error: Error) => void}}
 *   Job
 */

export const DOWNLOAD_PREFIX = "#download:";

export class Python {
  /** @type {[urgent: Job[], background: Job[]]} */
  queues = [[], []];
  /** @type {Job | undefined} */
  running;
  /** @type {Error | undefined} */
  crash;

  /** @param {(bytes: number) => void} onBytes */
  constructor(onBytes) {
    this.worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.worker.onmessage = ({ data }) => (data.bytes ? onBytes(data.bytes) : this.#finish(data));
    this.worker.onerror = ({ message }) => {
      this.crash = new Error(message);
      this.#finish({ error: message });
    };
  }

  /**
   * Starts Python. It must come before the first `call`.
   * @param {string} lang The browser's language.
   */
  start(lang) {
    this.worker.postMessage(lang);
  }

  /**
   * Calls a method of `Tab` in `bpviz/hosts/site/tab.py`.
   * @param {unknown[]} message Its name and its arguments.
   * @param {boolean} [background] Whether all other calls may go first.
   * @returns {Promise<Uint8Array<ArrayBuffer>>}
   */
  call(message, background = false) {
    return new Promise((resolve, reject) => {
      this.queues[Number(background)].push({ message, resolve, reject });
      this.#next();
    });
  }

  /**
   * @param {Promise<[token: string, limit: number]> | [token: string, limit: number]} run
   * @param {Display} display
   * @returns {Source}
   */
  source(run, display) {
    return {
      request: async (name, query) => {
        const background = name === "more" || ("done" in query && query.done > 0);
        const response = await this.call(["respond", ...(await run), name, { ...display, ...query }], background);
        return /** @type {never} */ (unpack(response));
      },
      urlOf: (name, query) => DOWNLOAD_PREFIX + encodeURIComponent(JSON.stringify([name, { ...display, ...query }])),
      ofRun: (token, limit) => this.source([token, limit], display),
    };
  }

  /** @param {{response?: Uint8Array<ArrayBuffer>, error?: string}} outcome */
  #finish({ response, error }) {
    if (response) this.running?.resolve(response);
    else
      this.running?.reject(
        error?.includes("GoneError") ? new GoneError() : new Error(error?.trim().split("\n").at(-1)),
      );
    this.running = undefined;
    this.#next();
  }

  #next() {
    if (this.running) return;
    this.running = this.queues[0].shift() ?? this.queues[1].shift();
    if (this.running && this.crash) this.#finish({ error: this.crash.message });
    else if (this.running) this.worker.postMessage(JSON.stringify(this.running.message));
  }
}
