// The stretch of numbers that a slider shows, and the round values on it.

/** @import { Feature } from "../types.js" */

/** @typedef {{min: number, max: number, step: number}} Scale */

/** About how many steps a slider has. */
const STEPS = 100;

/**
 * The feature's range, widened to hold `values`. Where it has none, they suggest one.
 * @param {Feature} feature @param {number[]} values @returns {Scale}
 */
export function scaleFor(feature, values) {
  const known = [feature.min, feature.max, ...values].filter((value) => typeof value === "number");
  const reach = 2 * Math.max(0, ...known.map(Math.abs)) || 1;
  const isSigned = known.some((value) => value < 0) || feature.max === 0;
  const min = Math.min(feature.min ?? (isSigned ? -reach : 0), ...known);
  const max = Math.max(feature.max ?? reach, ...known);
  const rough = (max - min || 1) / STEPS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const factor = [5, 2].find((round) => tidy(round * power) <= tidy(rough)) ?? 1;
  return { min, max, step: tidy(factor * power) };
}

/** The round value of the scale that is nearest to `value`. @param {Scale} scale @param {number} value */
export function snap({ min, max, step }, value) {
  return Math.min(max, Math.max(min, tidy(Math.round(value / step) * step)));
}

/** How far along the scale a value lies, from 0 to 1. @param {Scale} scale @param {number} value */
export function along({ min, max }, value) {
  return Math.min(1, Math.max(0, (value - min) / (max - min || 1)));
}

/** The round values on each side of `value`: `from` ≤ `value` < `below`. @param {Scale} scale @param {number} value */
export function around({ step }, value) {
  const nearest = tidy(Math.round(value / step) * step);
  const from = nearest <= value ? nearest : tidy(nearest - step);
  return { from, below: tidy(from + step) };
}

/** Drops the last digits, in which 0.1 + 0.2 differs from 0.3. @param {number} value */
export function tidy(value) {
  return Number(value.toPrecision(14));
}
