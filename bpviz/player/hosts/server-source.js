/** Questions to the server about one run. */

import { queryString } from "../core/format.js";
import { unpack } from "../core/packet.js";
import { Gone } from "../core/source.js";

/** @import { Downloads, Display, Questions } from "../protocol.d.ts" */

export class ServerSource {
  /** @param {{source: string, display: Display}} scene */
  constructor({ source, display }) {
    this.source = source;
    this.display = display;
  }

  /**
   * The source of another run on the same server.
   * @param {string} token
   * @param {number} limit
   */
  ofRun(token, limit) {
    const source = this.source.replace(/run\/[^/]+\/\d+\/$/, `run/${token}/${limit}/`);
    return new ServerSource({ source, display: this.display });
  }

  /**
   * The address that answers a question.
   * @param {keyof Questions | keyof Downloads} question
   * @param {Record<string, string | number>} query
   */
  address(question, query) {
    return `${this.source}${question}?${queryString({ ...this.display, ...query })}`;
  }

  /**
   * @template {keyof Questions} Q
   * @param {Q} question
   * @param {Questions[Q]["query"]} query
   */
  async ask(question, query) {
    const response = await fetch(this.address(question, query));
    if (response.status === 410) throw new Gone();
    if (!response.ok) throw new Error(await response.text());
    return /** @type {Questions[Q]["answer"]} */ (unpack(new Uint8Array(await response.arrayBuffer())));
  }
}
