/** How views get data from Python, whichever host carries the requests. */

/** @import { Downloads, Requests } from "../protocol.d.ts" */

/**
 * @typedef {<Name extends keyof Requests>(name: Name, query: Requests[Name]["query"]) =>
 *   Promise<Requests[Name]["response"]>} SendRequest
 */

/**
 * @typedef {object} Source Responds to requests about one run.
 * @property {SendRequest} request
 * @property {<Name extends keyof Downloads>(name: Name, query: Downloads[Name]) => string} [urlOf]
 *   Returns the URL of a file to download. An exported page has no such files.
 * @property {(token: string, limit: number) => Source} ofRun Returns the source of another run, such as a compared one.
 */

/** How long to wait before a failed request is sent again. */
export const RETRY_MS = 2000;

/** The server no longer has the run: it has dropped it to free memory, or has been restarted. */
export class GoneError extends Error {}

/**
 * Whether a failed request has no message from Python that could be shown to the viewer.
 * @param {Error} error `fetch` rejects with a `TypeError` when the network fails.
 */
export const isConnectionError = (error) => error instanceof TypeError || !error.message;

/**
 * Wraps a source so that `onGone` is called whenever a request fails with `GoneError`. The request still fails.
 * @param {Source} source
 * @param {() => void} onGone
 * @returns {Source}
 */
export function watchForGone(source, onGone) {
  return {
    request: (name, query) =>
      source.request(name, query).catch((error) => {
        if (error instanceof GoneError) onGone();
        throw error;
      }),
    urlOf: source.urlOf?.bind(source),
    ofRun: (token, limit) => watchForGone(source.ofRun(token, limit), onGone),
  };
}

/**
 * Wraps a source so that it shows the run only up to an epoch, even if another viewer has trained it further.
 * @param {Source} source
 * @param {() => number | null} lastEpoch Is called for each request. Null means no limit.
 * @returns {Source}
 */
export function limitToEpoch(source, lastEpoch) {
  /** @template {object} Query @param {Query} query */
  const limited = (query) => (lastEpoch() === null ? query : { ...query, until: lastEpoch() });
  const urlOf = source.urlOf?.bind(source);
  return {
    request: (name, query) => source.request(name, limited(query)),
    urlOf: urlOf && ((name, query) => urlOf(name, limited(query))),
    ofRun: (token, limit) => source.ofRun(token, limit),
  };
}

/**
 * Repeats a request until its result is complete. Python works for only one time slice on each request, so that viewers
 * take turns, and a long job needs several.
 * @template Response
 * @param {object} steps
 * @param {(count: number) => Promise<Response>} steps.request Sends one request. `count` is the responses so far.
 * @param {() => boolean} steps.isWanted Once it is false, nothing more is sent, and a late response or error is
 *   ignored.
 * @param {(response: Response) => boolean} steps.onResponse Returns whether the result is complete.
 * @returns {Promise<boolean>} Whether it was completed. Rejects if a request fails while it is still wanted.
 */
export async function requestUntilDone({ request, isWanted, onResponse }) {
  try {
    for (let count = 0; isWanted(); count++) {
      const response = await request(count);
      if (isWanted() && onResponse(response)) return true;
    }
  } catch (error) {
    if (isWanted()) throw error;
  }
  return false;
}

/**
 * Wraps an asynchronous job for input that comes faster than responses do, such as a drag. One job runs at a time, and
 * of the values that arrive meanwhile only the last is used.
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
