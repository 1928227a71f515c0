// What several views need to know of a fleet and a role.

/** @import { Counts, Role } from "../types.js" */

/** @param {Counts} counts */
export function fleetSize({ acting, waiting, paused, offline }) {
  return acting + waiting + paused + offline;
}

/** Whether a lesson also decides states other than its own. @param {Role} role */
export function generalises({ learner, features }) {
  if (learner === "auto") return features.some(({ type }) => type === "number");
  return learner === "forest" || learner === "mixture";
}
