// Which key answers with which action.

/** @import { Task } from "../types.js" */

/** Digits, then the letters that the page does not use itself. */
const KEYS = [..."1234567890ABCDEFGHIJKLMOQSTVXYZ"];

/** Opens "Whenever…". */
export const RULE_KEY = "W";

/**
 * A key for each action's name, the same in every role that has it. Actions past the last key
 * get none.
 * @param {Task} task
 * @param {Map<string, string>} [before] Keys that the teacher has learnt, kept when a task changes.
 */
export function assignKeys(task, before = new Map()) {
  const roles = Object.values(task.roles).map((role) => role.actions.map(({ name }) => name));
  const names = [...new Set(roles.flat())];
  /** @type {Map<string, string>} */
  const keys = new Map();
  const known = names.filter((name) => before.has(name));
  for (const name of new Set([...known, ...names])) {
    const beside = roles.filter((actions) => actions.includes(name)).flat();
    const taken = new Set(beside.map((other) => keys.get(other)));
    const key = [before.get(name), ...KEYS].find((key) => key && !taken.has(key));
    if (key) keys.set(name, key);
  }
  return keys;
}
