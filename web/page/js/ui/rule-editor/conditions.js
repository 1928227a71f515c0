// The "whenever" of a rule: the features to tap, and a row for each that matters.

/** @import { Clause, End, Test } from "../../logic/clause.js" */
/** @import { RuleDraft } from "../../logic/rule-draft.js" */
/** @import { Feature, Role, Value } from "../../types.js" */

import {
  bound,
  ENDS,
  isMeasured,
  testedBy,
  withTest,
  withTyped,
  withValue,
} from "../../logic/clause.js";
import { levels } from "../../logic/state.js";
import { valueWords } from "../../logic/words.js";
import { button, select, textField, toggle } from "../controls.js";
import { h } from "../dom.js";
import { icon } from "../icon.js";
import { boundName, slider } from "./slider.js";
import { wedge } from "./wedge.js";

/** @type {Map<Test, string>} */
const NUMBER_TESTS = new Map([
  ["below", "is below"],
  ["from", "is at least"],
  ["between", "is between"],
  ["outside", "is outside"],
  ["any", "is anything"],
]);

/** @param {RuleDraft} draft @param {Role} role */
export function conditions(draft, role) {
  const chip = (/** @type {Feature} */ feature) => {
    const reading = draft.reading(feature);
    const label = [
      icon(draft.tests(feature) ? "yes" : "add"),
      feature.name,
      reading !== undefined &&
        !Array.isArray(reading) && [" ", h("small", {}, valueWords(reading, feature))],
    ];
    return toggle(label, draft.tests(feature), () => draft.toggleFeature(feature));
  };
  // A rule cannot look into a vector, and can only allow it to be unknown.
  const offered = role.features.filter(
    (feature) =>
      feature.type !== "vector" || !Array.isArray(draft.reading(feature)) || draft.tests(feature),
  );
  const scans = role.features.filter((feature) => feature.type === "scan" && draft.tests(feature));
  const another = (/** @type {Feature} */ feature) =>
    button([icon("add"), `Another wedge of ${feature.name}`], () => draft.addWedge(feature), {
      look: "quiet",
    });
  const hint = "Tap the features that matter. With none, the rule holds in any state.";
  return [
    h(
      "div",
      {},
      h("p.caption", {}, hint),
      h("div.row.features", { role: "group", "aria-label": "Features" }, offered.map(chip)),
    ),
    draft.clauses.map((clause, at) => clauseRow(draft, clause, at)),
    scans.length > 0 && h("div.row", {}, scans.map(another)),
  ];
}

/** @param {RuleDraft} draft @param {Clause} clause @param {number} at */
function clauseRow(draft, clause, at) {
  const { feature, test, orUnknown } = clause;
  const reading = testedBy(clause, draft.reading(feature));
  const change = (/** @type {Clause} */ changed) => void (draft.clauses[at] = changed);
  const unknown = {
    type: "checkbox",
    checked: orUnknown || draft.isNever,
    // A `never` always holds on an unknown, and "anything" says nothing without it.
    disabled: draft.isNever || test === "any",
    onchange: () => change({ ...clause, orUnknown: !orUnknown }),
  };
  const remove = {
    type: "button",
    "aria-label": `Leave out ${feature.name}`,
    onclick: () => draft.clauses.splice(at, 1),
  };
  return h(
    "div.clause",
    { key: `${at} ${feature.name}`, role: "group", "aria-label": `Condition on ${feature.name}` },
    h("strong.name", { title: feature.help }, feature.name),
    h(
      "div.row.test",
      {},
      isMeasured(feature) ? numberTest(clause, reading, change) : values(clause, change),
    ),
    h("label.or-unknown", {}, h("input", unknown), "or unknown"),
    h("button.quiet.remove", remove, icon("close")),
    ENDS[test].length > 0 &&
      feature.type === "scan" &&
      wedge(clause, draft.reading(feature), change),
    ENDS[test].length > 0 && slider(clause, reading, change),
  );
}

/** @param {Clause} clause @param {Value | undefined} reading @param {(clause: Clause) => void} change */
function numberTest(clause, reading, change) {
  const { feature, test, orUnknown } = clause;
  const tests = [...NUMBER_TESTS.keys()].filter((other) => other !== "any" || orUnknown);
  const field = (/** @type {End} */ end, /** @type {number} */ at) => [
    at > 0 && h("span.muted", {}, "and"),
    textField(
      boundName(clause, end),
      clause[end],
      (text) => change(withTyped(clause, end, text, reading)),
      {
        // A phone's keypad for decimals has no minus sign.
        inputmode: (feature.min ?? -1) >= 0 ? "decimal" : undefined,
        "aria-invalid": bound(clause, end) === undefined,
      },
    ),
  ];
  return [
    select(
      `Test of ${feature.name}`,
      tests,
      test,
      (to) => change(withTest(clause, to)),
      (option) => NUMBER_TESTS.get(option) ?? option,
    ),
    ENDS[test].map(field),
    test !== "any" && feature.unit && h("span.muted.unit", {}, feature.unit),
  ];
}

/** @param {Clause} clause @param {(clause: Clause) => void} change */
function values(clause, change) {
  const isAny = clause.test === "any";
  const option = (/** @type {Value} */ value) =>
    toggle(String(value), !isAny && clause.values.includes(value), () =>
      change(withValue(clause, value)),
    );
  return [
    h("span.muted", {}, "is"),
    clause.feature.type !== "vector" && levels(clause.feature).map(option),
    clause.orUnknown && toggle("anything", isAny, () => change(withTest(clause, "any"))),
  ];
}
