// Lessons as evidence: who taught what, and when.

/** @import { Session } from "../model/session.js" */
/** @import { Lesson, State } from "../types.js" */

import { sameState } from "../logic/state.js";
import { either, when } from "../logic/words.js";
import { h } from "./dom.js";
import { stateOnALine } from "./state.js";

/** @param {Pick<Lesson, "teacher" | "at" | "import">} taught */
export function byline({ teacher, at, import: imported }) {
  return `${imported ? "imported" : "taught"} by ${teacher}, ${when(at)}`;
}

/** @param {Session} session @param {Lesson[]} lessons @param {State} [state] The one that they bear on. */
export function evidence(session, lessons, state) {
  const item = (/** @type {Lesson} */ lesson) =>
    h(
      "li",
      { key: lesson.id },
      h("p", {}, h("strong", {}, either(lesson)), " ", h("small.muted", {}, byline(lesson))),
      !(state && sameState(lesson.state, state)) &&
        stateOnALine(lesson.state, session.role(lesson.role)),
    );
  return h("ul.evidence", {}, lessons.map(item));
}
