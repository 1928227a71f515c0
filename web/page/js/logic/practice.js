// What several views need to know of roles that learn from rewards.

/** @import { Figures, Task, Trial } from "../types.js" */

import { count, number, percent, valueWords } from "./words.js";

/** The names of the roles that learn from rewards. @param {Task} task */
export function practising({ roles }) {
  return Object.keys(roles).filter((name) => roles[name].learner === "q");
}

/** @param {number} reward */
export function rewardWords(reward) {
  return valueWords(Number(reward.toPrecision(3)));
}

/**
 * One way to judge trials. `most` is the greatest value that it can have.
 * @typedef {{title: string, note: string, of: (figures: Figures) => number, words: (value: number) => string, most?: number}} Measure
 */

/** @type {Measure} */
const GOALS = {
  title: "Goals",
  note: "of recent trials",
  of: ({ goals, trials }) => (goals ?? 0) / trials,
  words: percent,
  most: 1,
};
/** @type {Measure} */
export const STEPS = {
  title: "Steps",
  note: "in a recent trial",
  of: ({ steps }) => steps,
  words: (steps) => number(Number(steps.toFixed(steps < 10 ? 1 : 0))),
};
/** @type {Measure} */
export const REWARD = {
  title: "Reward",
  note: "in a recent trial",
  of: ({ reward }) => reward,
  words: rewardWords,
};

/** @param {boolean} hasGoals */
export function measures(hasGoals) {
  return hasGoals ? [GOALS, STEPS, REWARD] : [STEPS, REWARD];
}

/** How a trial ended: in a word, and in a sentence. @param {Trial} trial */
export function endingWords({ number: at, goal, ending, steps, reward }) {
  const lead = goal ? "Goal!" : ending === "truncated" ? "Cut off." : "Ended.";
  return [
    lead,
    `Trial ${at} took ${count(steps, "step")}, for a reward of ${rewardWords(reward)}.`,
  ];
}
