// What the trials of a role have come to, as the hub counts them.

/** @import { Api } from "../hub/api.js" */
/** @import { Results } from "../types.js" */

import { withQuery } from "../hub/api.js";
import { every, Remote } from "./remote.js";

/** @typedef {{role: string, robot?: string, order?: string, skip?: number, limit: number}} ResultsQuery */

const POLL_MS = 1000;
/** A hub that has just started counts more of its trials at each request. */
const COUNTING_POLL_MS = 200;

/** @param {Api} api */
export function polledResults(api) {
  /** @type {Map<string, Remote<ResultsQuery, Results>>} */
  const byRole = new Map();
  const load = (/** @type {ResultsQuery} */ query) => api.get(withQuery("practice", query));
  let period = POLL_MS;
  return (/** @type {ResultsQuery} */ query) => {
    const remote = byRole.get(query.role) ?? new Remote(load);
    byRole.set(query.role, remote);
    const { latest, error } = remote.read(query, document.hidden ? 0 : every(period));
    period = latest?.complete === false ? COUNTING_POLL_MS : POLL_MS;
    return { results: latest, error };
  };
}
