// A rule's draft, with no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  clauseFor,
  clauseOf,
  conditionOf,
  holds,
  problemOf,
  withBound,
  withTest,
  withTyped,
} from "../../web/page/js/logic/clause.js";
import { assignKeys, RULE_KEY } from "../../web/page/js/logic/keys.js";
import { RuleDraft } from "../../web/page/js/logic/rule-draft.js";

const number = (min, max) => ({ name: "x", type: "number", min, max });

test("a tapped number starts with a condition that holds on the card, whatever its range", () => {
  for (const feature of [
    number(0, 5),
    number(-180, 180),
    number(0, 1e-4),
    number(null, null),
    number(10, null),
    number(null, -3),
  ]) {
    for (const value of [0, 0.3, 0.1 + 0.2, 0.7 - 0.4, 5, -7.25, 1e-5, 123456.789, null]) {
      const clause = clauseFor(feature, value);
      assert.equal(problemOf(clause), undefined);
      assert.ok(holds(conditionOf(clause), value), JSON.stringify([value, clause]));
      assert.ok(clause.scale.min < clause.scale.max);
    }
  }
});

test("a rule that is opened and saved says what it said", () => {
  const lane = { name: "x", type: "choice", values: ["left", "centre", "right"] };
  for (const [feature, ...tests] of [
    [
      number(0, 5),
      { below: 0.123456789 },
      { from: 0 },
      { from: -2, below: 70 },
      { outside: [1, 2] },
    ],
    [number(0, 5), { below: 0, or_unknown: true }, { or_unknown: true }],
    [lane, { is: "left" }, { in: ["right", "left"] }, { or_unknown: true }],
    [{ name: "x", type: "bool" }, { is: false }],
  ]) {
    for (const condition of tests.map((one) => ({ feature: "x", ...one }))) {
      assert.deepEqual(conditionOf(clauseOf(feature, condition)), condition);
    }
  }
});

test("a dragged bound is round and never passes the other, and a typed one widens the scale", () => {
  const between = withTest(withTyped(clauseFor(number(0, 5), 1), "high", "2"), "between");
  assert.deepEqual(conditionOf(between), { feature: "x", from: 1, below: 2 });
  assert.equal(withBound(between, "low", 0.2987).low, "0.3");
  assert.equal(withBound(between, "low", 4).low, "1.95");
  assert.equal(withBound(between, "high", Infinity).high, "5");
  const atTheEnd = withTest(clauseFor(number(0, 5), 5), "between");
  assert.deepEqual(conditionOf(atTheEnd), { feature: "x", from: 4, below: 5 });
  assert.equal(withTyped(between, "high", "40").scale.max, 40);
});

test("actions that were picked to be done are not forbidden by a switch to never", () => {
  const draft = new RuleDraft({ role: "rover" }, { features: [] });
  draft.toggleAction("turn");
  draft.setNever(true);
  assert.equal(draft.rule(), undefined);
});

test("the editor's key is no action's, and the first nine actions keep the digits", () => {
  const actions = Array.from({ length: 40 }, (_, at) => ({ name: `action ${at}` }));
  const keys = [...assignKeys({ roles: { any: { actions } } }).values()];
  assert.equal(keys.slice(0, 9).join(""), "123456789");
  assert.ok(!keys.includes(RULE_KEY));
});
