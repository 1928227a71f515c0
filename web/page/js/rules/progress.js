// Whether a role's teaching is done.

/** @import { Counts, Role, RoleStatus } from "../types.js" */

import { count, duration, percent } from "./words.js";

/** What the page asks of a role before it calls it done. */
export const DONE = { autonomy: 0.99, quietMs: 60_000, error: 0.05 };

/** @param {Counts} counts */
export function fleetSize({ acting, waiting, paused, offline }) {
  return acting + waiting + paused + offline;
}

/** A table only repeats its lessons, so nothing checks it. @param {Role} role */
export function generalises({ learner, features }) {
  if (learner === "auto") return features.some(({ type }) => type === "number");
  return learner === "forest" || learner === "mixture";
}

/**
 * What stands between a role and "done": nothing, once the teacher can walk away.
 * @param {RoleStatus} status @param {Role} role
 */
export function unfinished(status, role) {
  const { autonomy, since_new_ms: quietMs, checks, robots, unsettled } = status;
  const needsChecks = generalises(role) || checks.answered > 0;
  return [
    status.lessons === 0 && "Nothing has been taught yet.",
    robots.waiting > 0 && `${count(robots.waiting, "robot")} waiting for an answer.`,
    unsettled > 0 && `${count(unsettled, "contradiction")} to settle.`,
    autonomy === null
      ? "No recent decisions to judge by."
      : autonomy < DONE.autonomy && `Only ${percent(autonomy)} of decisions are made alone.`,
    quietMs !== null && quietMs < DONE.quietMs && `Something new came up ${duration(quietMs)} ago.`,
    needsChecks &&
      (checks.answered === 0
        ? "No check has been answered, so the error rate is unknown."
        : checks.high > DONE.error && `The error rate could still be ${percent(checks.high)}.`),
  ].filter((reason) => typeof reason === "string");
}
