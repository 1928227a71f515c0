// One condition of a rule while it is edited. Its bounds are text, as the teacher types them.

/** @import { Condition, Feature, Value } from "../types.js" */
/** @import { Scale } from "./scale.js" */

import { around, scaleFor, snap, tidy } from "./scale.js";
import { firstWedge, tested, unwrapped } from "./scan.js";
import { levels, typedNumber } from "./state.js";

/** @typedef {"below" | "from" | "between" | "outside" | "in" | "any"} Test */
/** @typedef {"low" | "high"} End */

/**
 * @typedef {object} Clause
 * @property {Feature} feature
 * @property {[number, number]} [degrees] A scan's wedge, unless that is the whole of it.
 * @property {Test} test
 * @property {string} low
 * @property {string} high
 * @property {Scale} scale
 * @property {Value[]} values
 * @property {boolean} orUnknown
 */

/** The bounds that each test has. @type {Record<Test, End[]>} */
export const ENDS = {
  below: ["high"],
  from: ["low"],
  between: ["low", "high"],
  outside: ["low", "high"],
  in: [],
  any: [],
};

/** What a clause tests of a reading. @param {Pick<Clause, "feature" | "degrees">} clause @param {Value} [reading] */
export function testedBy({ feature, degrees }, reading) {
  const value = tested(feature, reading, degrees);
  return value === Infinity ? undefined : value;
}

/** A clause that holds for `reading`, to start from. @param {Feature} feature @param {Value} [reading] @returns {Clause} */
export function clauseFor(feature, reading) {
  const degrees = feature.type === "scan" ? firstWedge(feature) : undefined;
  const value = testedBy({ feature, degrees }, reading);
  const scale = scaleFor(feature, typeof value === "number" ? [value] : []);
  const middle = snap(scale, (scale.min + scale.max) / 2);
  const { from, below } = around(scale, typeof value === "number" ? value : middle - scale.step);
  const isHigh = from >= middle;
  const byNumber = isHigh ? "from" : "below";
  const known = isMeasured(feature) ? byNumber : "in";
  return {
    feature,
    degrees,
    test: value === null || feature.type === "vector" ? "any" : known,
    low: String(from),
    high: String(below),
    scale,
    values: value === null ? [] : [value ?? feature.values?.[0] ?? true],
    orUnknown: value === null || feature.type === "vector",
  };
}

/** Whether its conditions have bounds. @param {Feature} feature */
export function isMeasured({ type }) {
  return type === "number" || type === "scan";
}

/** @param {Feature} feature @param {Condition} condition @param {Value} [reading] The card's. @returns {Clause} */
export function clauseOf(feature, condition, reading) {
  const degrees = condition.degrees && unwrapped(condition.degrees);
  const value = testedBy({ feature, degrees }, reading);
  const low = condition.outside?.[0] ?? condition.from;
  const high = condition.outside?.[1] ?? condition.below;
  const blank = clauseFor(feature, reading);
  const numbers = [low, high, value].filter((number) => typeof number === "number");
  return {
    feature,
    degrees,
    test: testOf(condition),
    low: String(low ?? blank.low),
    high: String(high ?? blank.high),
    scale: scaleFor(feature, numbers),
    values: valuesOf(condition),
    orUnknown: condition.or_unknown ?? false,
  };
}

/** @param {Condition} condition @returns {Test} */
export function testOf(condition) {
  if (condition.outside) return "outside";
  if (condition.from !== undefined) return condition.below === undefined ? "from" : "between";
  if (condition.below !== undefined) return "below";
  return valuesOf(condition).length > 0 ? "in" : "any";
}

/** @param {Condition} condition */
export function valuesOf(condition) {
  return condition.is === undefined ? (condition.in ?? []) : [condition.is];
}

/** A bound, unless its text is no number. @param {Clause} clause @param {End} end */
export function bound(clause, end) {
  return typedNumber(clause[end]) ?? undefined;
}

/** Moves a bound, but never up to the other. @param {Clause} clause @param {End} end @param {number} to @returns {Clause} */
export function withBound(clause, end, to) {
  const { scale, test } = clause;
  const other = ENDS[test].length > 1 ? bound(clause, end === "low" ? "high" : "low") : undefined;
  const lowest = end === "high" && other !== undefined ? other + scale.step : -Infinity;
  const highest = end === "low" && other !== undefined ? other - scale.step : Infinity;
  return { ...clause, [end]: String(tidy(Math.min(highest, Math.max(lowest, snap(scale, to))))) };
}

/** A typed bound may lie off the scale, which then grows. @param {Clause} clause @param {End} end @param {string} text @param {Value} [value] The card's. @returns {Clause} */
export function withTyped(clause, end, text, value) {
  const typed = { ...clause, [end]: text };
  const numbers = [value, ...ENDS[clause.test].map((each) => bound(typed, each))];
  const shown = numbers.filter((number) => typeof number === "number");
  return { ...typed, scale: scaleFor(clause.feature, shown) };
}

/** Changes the test, and keeps the bound that the teacher has set. @param {Clause} clause @param {Test} test @returns {Clause} */
export function withTest(clause, test) {
  const [before, ...others] = ENDS[clause.test];
  const kept = before && others.length === 0 ? bound(clause, before) : undefined;
  const changed = { ...clause, test, orUnknown: clause.orUnknown || test === "any" };
  if (kept === undefined) return changed;
  if (ENDS[test].length < 2) return { ...changed, low: String(kept), high: String(kept) };
  const { min, max } = clause.scale;
  const width = (max - min) / 5;
  const goesUp = before === "low" ? kept < max : kept <= min;
  if (goesUp) return withBound({ ...changed, low: String(kept) }, "high", kept + width);
  return withBound({ ...changed, high: String(kept) }, "low", kept - width);
}

/** Adds a value of a bool or a choice, or takes it out. @param {Clause} clause @param {Value} value @returns {Clause} */
export function withValue(clause, value) {
  if (clause.feature.type === "bool") return { ...clause, test: "in", values: [value] };
  const had = clause.test === "in" ? clause.values : [];
  const values = levels(clause.feature).filter(
    (level) => had.includes(level) !== (level === value),
  );
  return { ...clause, test: "in", values };
}

/** What the teacher must mend before this is a condition. @param {Clause} clause */
export function problemOf(clause) {
  const { feature, test, values } = clause;
  if (test === "in" && values.length === 0) return `Pick a value of ${feature.name}.`;
  const bounds = ENDS[test].map((end) => bound(clause, end));
  if (bounds.includes(undefined)) return `Type a number for ${feature.name}.`;
  const [low = -Infinity, high = Infinity] = bounds;
  return low < high ? undefined : `The first bound of ${feature.name} must be below the second.`;
}

/** @param {Clause} clause One that has no problem. @returns {Condition} */
export function conditionOf(clause) {
  const { feature, degrees, test, values, orUnknown } = clause;
  const from = bound(clause, "low") ?? 0;
  const below = bound(clause, "high") ?? 0;
  /** @type {Record<Test, Partial<Condition>>} */
  const tests = {
    below: { below },
    from: { from },
    between: { from, below },
    outside: { outside: [from, below] },
    in: values.length === 1 ? { is: values[0] } : { in: values },
    any: {},
  };
  const wedge = degrees && test !== "any" && { degrees };
  return {
    feature: feature.name,
    ...wedge,
    ...tests[test],
    ...(orUnknown && { or_unknown: true }),
  };
}

/** Whether a rule that chooses an action finds this condition true. @param {Condition} condition @param {Value} value */
export function holds(condition, value) {
  const { from = -Infinity, below = Infinity, outside } = condition;
  if (value === null) return condition.or_unknown ?? false;
  if (typeof value !== "number") {
    return testOf(condition) === "any" || valuesOf(condition).includes(value);
  }
  return outside ? value < outside[0] || value >= outside[1] : value >= from && value < below;
}
