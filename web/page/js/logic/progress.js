// What several views need to know of a fleet and a role.

/** @import { Counts, Role, Status } from "../types.js" */

/** @param {Counts} counts */
export function fleetSize({ acting, waiting, paused, offline }) {
  return acting + waiting + paused + offline;
}

/** How many questions have a robot waiting. @param {Status} status */
export function neededAnswers({ questions, optional }) {
  return Math.max(0, questions - optional);
}

/** Whether a lesson also decides states other than its own. @param {Role} role */
export function generalises({ learner, features }) {
  if (learner === "auto") return features.some(({ type }) => type === "number");
  return learner === "forest" || learner === "mixture";
}

/** Whether its robots' states depend on what their teammates do. @param {Role} role */
export function hearsTeam({ features }) {
  return features.some(({ source }) => source === "heard");
}
