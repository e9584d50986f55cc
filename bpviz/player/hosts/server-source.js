/** The dashboard's `Source`: HTTP requests to the server about one run. */

import { queryString } from "../core/format.js";
import { unpack } from "../core/packet.js";
import { GoneError } from "../core/source.js";

/** @import { Display, Downloads, Requests } from "../protocol.d.ts" */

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
   * The URL of a request.
   * @param {keyof Requests | keyof Downloads} name
   * @param {Record<string, string | number>} query
   */
  urlOf(name, query) {
    return `${this.source}${name}?${queryString({ ...this.display, ...query })}`;
  }

  /**
   * @template {keyof Requests} Q
   * @param {Q} name
   * @param {Requests[Q]["query"]} query
   */
  async request(name, query) {
    const response = await fetch(this.urlOf(name, query));
    if (response.status === 410) throw new GoneError();
    if (!response.ok) throw new Error(await response.text());
    return /** @type {Requests[Q]["response"]} */ (unpack(new Uint8Array(await response.arrayBuffer())));
  }
}
