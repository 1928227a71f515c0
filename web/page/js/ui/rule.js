// A rule as a sentence, and the hub's remarks on it.

/** @import { Session } from "../model/session.js" */
/** @import { Rule } from "../types.js" */
/** @import { Child } from "./dom.js" */

import { rulePhrases } from "../logic/rule-words.js";
import { count } from "../logic/words.js";
import { address } from "../shell/route.js";
import { h } from "./dom.js";
import { icon } from "./icon.js";

const NAMED = 5;

/** @param {Session} session @param {Rule} rule */
export function ruleSentence(session, rule) {
  const phrases = rulePhrases(rule, session.role(rule.role));
  return h(
    "span.sentence",
    { class: rule.action === undefined && "never" },
    phrases.map((phrase) => (typeof phrase === "string" ? phrase : h("strong", {}, phrase.stress))),
  );
}

/** A link to a rule, by its number in its role's order. @param {Session} session @param {string} id */
export function ruleLink(session, id) {
  return h("a", { href: address("rules", id) }, ruleName(session, id));
}

/** @param {Session} session @param {string} id */
export function ruleName({ ruleList }, id) {
  const rule = ruleList.known.find((known) => known.id === id);
  return rule ? `rule ${ruleList.of(rule.role).indexOf(rule) + 1}` : "a rule";
}

/** @param {Session} session @param {string[]} coveredBy @param {Child} [remedy] */
export function neverApplies(session, coveredBy, remedy) {
  const names = coveredBy.slice(0, NAMED).map((id) => ruleName(session, id));
  if (coveredBy.length > NAMED) names.push(count(coveredBy.length - NAMED, "other"));
  const covers = new Intl.ListFormat("en-GB").format(names);
  return (
    coveredBy.length > 0 &&
    caution(
      h("strong", {}, "It can never apply."),
      ` All its states are taken by ${covers}. `,
      remedy,
    )
  );
}

/** @param {...Child} words */
export function caution(...words) {
  return h("p.banner.warn", {}, icon("warning"), h("span", {}, words));
}
