// States: comparing them, and reading one that a teacher types.

/** @import { Feature, Role, State, Value } from "../types.js" */

/** @param {State} one @param {State} other */
export function sameState(one, other) {
  return Object.entries(one).every(([name, value]) => sameValue(value, other[name]));
}

/** @param {Value} one @param {Value} other */
function sameValue(one, other) {
  if (!Array.isArray(one) || !Array.isArray(other)) return one === other;
  return one.length === other.length && one.every((value, at) => value === other[at]);
}

/** @param {Feature} feature */
export function isArray({ type }) {
  return type === "scan" || type === "vector";
}

/**
 * A state's values in the task's order. One from before a change of task keeps what it had.
 * @param {State} state @param {Role} [role]
 * @returns {{name: string, value: Value, feature?: Feature}[]}
 */
export function readings(state, role) {
  const features = new Map(role?.features.map((feature) => [feature.name, feature]));
  const names = new Set([...features.keys(), ...Object.keys(state)]);
  return [...names]
    .filter((name) => Object.hasOwn(state, name))
    .map((name) => ({ name, value: state[name], feature: features.get(name) }));
}

/** The values of a feature that is a bool or a choice. @param {Feature} feature @returns {Value[]} */
export function levels(feature) {
  return feature.values ?? [false, true];
}

/** A value to start typing from. @param {Feature} feature @returns {Value} */
export function blankValue(feature) {
  if (isArray(feature)) return null;
  return feature.type === "number" ? (feature.min ?? 0) : levels(feature)[0];
}

/**
 * A typed number: null for nothing, and undefined for what is no number or could be two.
 * @param {string} typed
 */
export function typedNumber(typed) {
  const text = typed.trim().replace("−", "-");
  if (text === "") return null;
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) return undefined;
  if (!/^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text)) return undefined;
  const number = Number(text.replace(",", "."));
  return Number.isFinite(number) ? number : undefined;
}

/** The features of a state that a search names. @param {string} search @param {State} state */
export function namedIn(search, state) {
  const spaced = (/** @type {string} */ text) => ` ${text.toLowerCase().replace(/[\s="]+/g, " ")} `;
  return Object.keys(state).filter((name) => spaced(search).includes(spaced(name)));
}
