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

/**
 * The rules that are to be undone, oldest first, each placed so that teaching them again in that
 * order gives today's order back.
 * @param {ListedRule[]} rules @param {(rule: ListedRule) => boolean} isUndone
 */
export function placesToRestore(rules, isUndone) {
  const undone = rules.filter(isUndone).sort((one, other) => one.revision - other.revision);
  return undone.map((rule) => {
    const isThere = (/** @type {ListedRule} */ other) =>
      other.role === rule.role && (!isUndone(other) || other.revision < rule.revision);
    return { rule, before: rules.slice(rules.indexOf(rule) + 1).find(isThere)?.id };
  });
}
