/** What the pages know of the host that answers their questions. */

/** The server has dropped the run, or has been restarted. */
export class Gone extends Error {}
