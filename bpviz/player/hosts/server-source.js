/** Questions to the server about one run. */

import { unpack } from "../core/packet.js";
import { Gone } from "../core/source.js";

export class ServerSource {
  /** @param {{source: string, look: Record<string, string>}} scene */
  constructor({ source, look }) {
    Object.assign(this, { source, look });
  }

  /** The source of another run on the same server. */
  ofRun(token, limit) {
    const source = this.source.replace(/run\/[^/]+\/\d+\/$/, `run/${token}/${limit}/`);
    return new ServerSource({ source, look: this.look });
  }

  /** The address that answers a question. */
  address(question, query) {
    return `${this.source}${question}?${new URLSearchParams({ ...this.look, ...query })}`;
  }

  /** @returns {Promise<Record<string, any>>} The answer's packet. */
  async ask(question, query) {
    const response = await fetch(this.address(question, query));
    if (response.status === 410) throw new Gone();
    if (!response.ok) throw new Error(await response.text());
    return unpack(new Uint8Array(await response.arrayBuffer()));
  }
}
