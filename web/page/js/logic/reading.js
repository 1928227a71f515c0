// How many digits of a number a teacher needs.

/** @import { Feature } from "../types.js" */

const LEAST_DIGITS = 4;
/** A number of no more digits was written so by a sensor or a person, and is shown whole. */
const WRITTEN_DIGITS = 10;
/** The digits of a computed number whose feature says nothing of its scale. */
const [SINGLE_DIGITS, DOUBLE_DIGITS] = [7, 9];
/** How many steps a feature's range is shown in, if it has no tolerance. */
const STEPS = 1_000_000;

/** A number with enough digits to tell it from those that the robot tells it from. @param {number} value @param {Feature} [feature] */
export function reading(value, feature) {
  if (value === 0) return "0";
  const whole = Math.floor(Math.log10(Math.abs(value))) + 1;
  const digits = Math.max(LEAST_DIGITS, whole, digitsNeeded(value, whole, feature));
  return String(Number(value.toPrecision(Math.min(digits, 17))));
}

/** @param {number} value @param {number} whole Its digits before the point. @param {Partial<Feature>} [feature] */
function digitsNeeded(value, whole, { tolerance, min, max } = {}) {
  const toShow = (/** @type {number} */ step) => whole - Math.floor(Math.log10(step));
  if (tolerance) return toShow(tolerance) + 1;
  if (Number(value.toPrecision(WRITTEN_DIGITS)) === value) return WRITTEN_DIGITS;
  if (typeof min === "number" && typeof max === "number") return toShow((max - min) / STEPS);
  return Math.fround(value) === value ? SINGLE_DIGITS : DOUBLE_DIGITS;
}
