/** What the pages know of the host that answers their questions. */

/** @import { Downloads, Requests, ViewMoment, Action } from "../protocol.d.ts" */

/**
 * @typedef {<Q extends keyof Requests>(name: Q, query: Requests[Q]["query"]) =>
 *   Promise<Requests[Q]["response"]>} SendRequest
 */

/**
 * @typedef {object} Source Answers questions about one run.
 * @property {SendRequest} request
 * @property {<Q extends keyof Downloads>(name: Q, query: Downloads[Q]) => string} [urlOf] Where a file is.
 * @property {(token: string, limit: number) => Source} ofRun The source of one of the compared runs.
 */

/**
 * @typedef {object} Host Holds the settings and the URL. An exported page has none.
 * @property {(moment: ViewMoment & {id: string}) => void} report
 * @property {(action: Action) => void} dispatch
 */

/** The server has dropped the run, or has been restarted. */
export class GoneError extends Error {}

/**
 * The same run as it stood at the epoch that `stop` gives, whenever that gives one.
 * @param {Source} source
 * @param {() => number | null} stop
 * @returns {Source}
 */
export function limitToEpoch(source, stop) {
  /** @template {object} Q @param {Q} query */
  const limited = (query) => (stop() === null ? query : { ...query, until: stop() });
  const urlOf = source.urlOf?.bind(source);
  return {
    request: (name, query) => source.request(name, limited(query)),
    urlOf: urlOf && ((name, query) => urlOf(name, limited(query))),
    ofRun: (token, limit) => source.ofRun(token, limit),
  };
}

/**
 * For a hand that moves faster than answers come: one job runs at a time, and of the values that wait only the last.
 * @template T
 * @param {(value: T) => Promise<void>} job
 * @returns {(value: T) => Promise<void>}
 */
export function latestOnly(job) {
  /** @type {T[]} */
  let waiting = [];
  let running = false;
  return async (value) => {
    waiting = [value];
    if (running) return;
    running = true;
    try {
      while (waiting.length) await job(waiting.splice(0)[0]);
    } finally {
      running = false;
    }
  };
}
