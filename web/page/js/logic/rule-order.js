// The order of a role's rules. A place is named by the rule that follows it, or null for the end.

/** @import { ListedRule } from "../types.js" */

/** The place that a rule has. @param {ListedRule[]} rules @param {number} at */
export function placeOf(rules, at) {
  return rules[at + 1]?.id ?? null;
}

/** The place one up or down, if there is one. @param {ListedRule[]} rules @param {number} at @param {1 | -1} step */
export function placeAfterStep(rules, at, step) {
  if (!rules[at + step]) return undefined;
  return step < 0 ? rules[at - 1].id : placeOf(rules, at + 1);
}
