// What other views show of practice, and how they link to it.

/** @import { Session } from "../model/session.js" */
/** @import { Measure } from "../logic/practice.js" */
/** @import { Results } from "../types.js" */

import { practising } from "../logic/practice.js";
import { count } from "../logic/words.js";
import { placeAddress } from "../shell/route.js";
import { figure } from "./controls.js";

/** @param {Session} session @param {string} role @param {string} [robot] */
export function practiceAddress({ task }, role, robot) {
  return placeAddress("practice", { role: practising(task).length > 1 ? role : "" }, robot);
}

/** One measure of the robots' recent trials. @param {Results} results @param {Measure} measure */
export function recentFigure({ recent }, { title, of, words, note }) {
  return recent
    ? figure(title, words(of(recent)), note)
    : figure(title, null, "none without a guide yet");
}

/** The trials that a role has learned from. @param {Results} results */
export function learnedFrom({ trials, complete }) {
  const counts = `${count(trials.imitate, "guided trial")} and ${count(trials.practise, "practice trial")}`;
  return complete ? counts : `at least ${counts}`;
}
