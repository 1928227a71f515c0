// A rule in the words that the hub uses, so that a draft reads as the saved rule will.

/** @import { Condition, Role, Rule } from "../types.js" */

import { testOf, valuesOf } from "./clause.js";

/** The phrases of a rule's sentence. Those that carry its meaning come wrapped. @param {Rule} rule @param {Role} [role] @returns {(string | {stress: string})[]} */
export function rulePhrases({ robot, when, action, also = [], never = [] }, role) {
  const opening = when.length > 0 ? "Whenever " : "In any state";
  const conditions = when.flatMap((condition, at) => [
    `${at > 0 ? " and " : ""}${subject(condition, role)} is `,
    { stress: claim(condition, role) },
  ]);
  const others = also.length > 0 ? ` (or ${also.join(" or ")})` : "";
  const order =
    action === undefined
      ? [", ", { stress: `never do ${never.join(" or ")}` }]
      : [", do ", { stress: action }, others];
  return [robot ? `For ${robot}: ${opening.toLowerCase()}` : opening, ...conditions, ...order, "."];
}

/** @param {Condition} condition @param {Role} [role] */
function subject(condition, role) {
  const { feature, degrees } = condition;
  const type = role?.features.find(({ name }) => name === feature)?.type;
  if (testOf(condition) === "any") return feature;
  if (degrees) return `the nearest in ${feature} from ${degrees[0]}° to ${degrees[1]}°`;
  return type === "scan" ? `the nearest in ${feature}` : feature;
}

/** @param {Condition} condition @param {Role} [role] */
function claim(condition, role) {
  const { feature, from, below, outside, or_unknown } = condition;
  const unit = role?.features.find(({ name }) => name === feature)?.unit;
  const amount = (/** @type {number | undefined} */ value) =>
    `${value}${unit && unit !== "°" ? " " : ""}${unit ?? ""}`;
  const test = testOf(condition);
  if (test === "any") return "anything, even unknown";
  const claims = {
    below: `below ${amount(below)}`,
    from: `at least ${amount(from)}`,
    between: `at least ${amount(from)} and below ${amount(below)}`,
    outside: `below ${amount(outside?.[0])} or at least ${amount(outside?.[1])}`,
    in: valuesOf(condition).join(" or "),
  };
  return `${claims[test]}${or_unknown ? " (or unknown)" : ""}`;
}
