// Numbers, times and values, as a person says them.

/** @import { Doubt, Feature, Reason, Stage, Value } from "../types.js" */

import { reading } from "./reading.js";

const whole = new Intl.NumberFormat("en");
const list = new Intl.ListFormat("en-GB");
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Why a robot asks: in a word, and in a sentence. @type {Record<Reason, [string, string]>} */
export const REASONS = {
  new: ["New", "Nothing like this has been taught."],
  unsure: ["Unsure", "Similar lessons point different ways."],
  missing: ["Missing reading", "A value is unknown, and no lesson covers that."],
  disputed: ["Disputed", "The lessons for this state contradict each other."],
  not_allowed: ["Not allowed", "What was taught here is not allowed now."],
  failed: ["Failed", "What was taught here keeps failing."],
  check: ["Check", "No robot waits. What it chose is shown once you have answered."],
  confirm: ["Second look", "No robot waits. This was taught before, and anyone can slip."],
};

/** Why a lesson deserves a second look. @type {Record<Doubt, string>} */
export const DOUBTS = {
  overrules_confirmed: "It overrules a confirmed lesson",
  against_rule: "It goes against a rule",
  halts: "It leaves a robot standing, which few lessons do",
  repeated: "A robot does it over and over",
  overturns_many: "It replaces many lessons",
  surprising: "A robot was sure of another action",
  neighbours: "Similar lessons teach another action",
  wavered: "It was answered both ways, and drives many decisions",
  much_used: "It drives many decisions",
};

/** What the robots of a `q` role do: in a word, and in a sentence. @type {Record<Stage, [string, string]>} */
export const STAGES = {
  imitate: ["Imitate", "Guide a robot through a few trials. It learns when each one ends."],
  practise: ["Practise", "The robots choose for themselves, now and then at random, and learn."],
  perform: ["Perform", "The robots do the best that they know, and learn nothing."],
};

/** @param {number} n */
export function number(n) {
  return whole.format(n);
}

/** As in "1 robot" and "1,000 robots". @param {number} n @param {string} noun */
export function count(n, noun) {
  return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** A lesson's use, which is an estimate. @param {number} decisions */
export function uses(decisions) {
  if (decisions === 0) return "no use seen";
  return `used about ${count(Number(decisions.toPrecision(2)), "time")}`;
}

/** As in "3 lessons and 1 rule". @param {number} lessons @param {number} rules */
export function lessonsAndRules(lessons, rules) {
  if (rules === 0) return count(lessons, "lesson");
  return `${lessons > 0 ? `${count(lessons, "lesson")} and ` : ""}${count(rules, "rule")}`;
}

/** As in "r1, r2 and ball". @param {string[]} names */
export function listed(names) {
  return list.format(names);
}

/** As in "3 lessons, 1 rule and 2 confirmations", or "" for none. @param {Record<string, number>} counts */
export function tally(counts) {
  const kinds = ["lesson", "rule", "confirmation", "trial"];
  const nouns = kinds.filter((noun) => counts[`${noun}s`] > 0);
  return list.format(nouns.map((noun) => count(counts[`${noun}s`], noun)));
}

/** Never rounds to all or nothing. @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${Number((share * 100).toFixed(share < 0.1 || share > 0.9 ? 1 : 0))}%`;
}

/** @param {number} ms */
export function duration(ms) {
  const seconds = ms / 1000;
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return count(Math.round(seconds / 86_400), "day");
}

/** To a tenth of a second, where that matters. @param {number} ms */
export function fineDuration(ms) {
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)} s` : duration(ms);
}

/** @param {string} at In RFC 3339. */
export function when(at) {
  return moment.format(new Date(at));
}

/** @param {Value} value @param {Feature} [feature] */
export function valueWords(value, feature) {
  if (value === null) return "unknown";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "string") return value;
  if (Array.isArray(value))
    return count(value.length, feature?.type === "scan" ? "beam" : "number");
  if (value === Infinity) return "nothing in range";
  return [reading(value, feature), feature?.unit]
    .filter(Boolean)
    .join(feature?.unit === "°" ? "" : " ");
}

/** As in "a-1, a-7 and 410 more". @param {string[]} names @param {number} total */
export function some(names, total) {
  const shown = names.slice(0, 3);
  const more = total - shown.length;
  return shown.join(", ") + (more > 0 ? ` and ${number(more)} more` : "");
}

/** The actions of an answer. @param {{action: string, also?: string[]}} answer */
export function either({ action, also = [] }) {
  return [action, ...also].join(" or ");
}
