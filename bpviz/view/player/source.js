/** Questions to the server about one run. */

import { unpack } from "./packet.js";

/** The server has dropped the run, or has been restarted. */
export class Gone extends Error {}

/**
 * @param {string} address Where the run answers.
 * @returns {(question: string, query: Record<string, any>) => Promise<Record<string, any>>}
 */
export function serverSource(address) {
  return async (question, query) => {
    const response = await fetch(`${address}${question}?${new URLSearchParams(query)}`);
    if (response.status === 410) throw new Gone();
    if (!response.ok) throw new Error(await response.text());
    return unpack(new Uint8Array(await response.arrayBuffer()));
  };
}
