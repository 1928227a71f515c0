// An axis of the policy's map: a row of cells, each with a value.

/** @import { Value } from "../types.js" */

/**
 * Where a value lies, counted in cells, or undefined if it is off the axis.
 * @param {Value[]} axis @param {Value | undefined} value
 */
export function place(axis, value) {
  const exact = axis.findIndex((other) => other === value);
  if (exact >= 0) return exact + 0.5;
  const [first, last] = [axis[0], axis.at(-1)];
  if (typeof value !== "number" || typeof first !== "number" || typeof last !== "number")
    return undefined;
  const at = ((value - first) / (last - first)) * (axis.length - 1) + 0.5;
  return at >= 0 && at <= axis.length ? at : undefined;
}

/** The value of a cell or the nearest one, with no more digits than tell it from the next. @param {Value[]} axis @param {number} cell */
export function valueAt(axis, cell) {
  const value = axis[Math.min(axis.length - 1, Math.max(0, Math.floor(cell)))];
  const [first, second] = axis;
  if (typeof value !== "number" || typeof first !== "number" || typeof second !== "number")
    return value;
  const digits = 1 - Math.floor(Math.log10(Math.abs(second - first)));
  return Number(value.toFixed(Math.min(20, Math.max(0, digits))));
}

/** The cells that get a label. @param {Value[]} axis */
export function ticks(axis) {
  if (axis.length <= 6) return [...axis.keys()];
  return [0, 1, 2, 3, 4].map((quarter) => Math.round((quarter * (axis.length - 1)) / 4));
}
