/** What the pages know of the host that answers their questions. */

/** @import { Downloads, Questions, ViewMoment, Wish } from "../protocol.d.ts" */

/**
 * @typedef {<Q extends keyof Questions>(question: Q, query: Questions[Q]["query"]) =>
 *   Promise<Questions[Q]["answer"]>} Ask
 */

/**
 * @typedef {object} Source Answers questions about one run.
 * @property {Ask} ask
 * @property {<Q extends keyof Downloads>(question: Q, query: Downloads[Q]) => string} [address] Where a file is.
 * @property {(token: string, limit: number) => Source} ofRun The source of one of the compared runs.
 */

/**
 * @typedef {object} Host Holds the settings and the URL. An exported page has none.
 * @property {(moment: ViewMoment & {id: string}) => void} report
 * @property {(wish: Wish) => void} request
 */

/** The server has dropped the run, or has been restarted. */
export class Gone extends Error {}
