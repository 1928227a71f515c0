// The lessons that deserve a second look.

/** @import { Session } from "../../model/session.js" */
/** @import { DoubtfulLesson } from "../../types.js" */

import { every, Remote } from "../../model/remote.js";
import { count, DOUBTS, either, number, uses } from "../../logic/words.js";
import { button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { stateOnALine } from "../../ui/state.js";

const FEW = 5;
const MOST = 200;
const POLL_MS = 2000;

/** @param {Session} session */
export function doubtList(session) {
  /** @type {Remote<number, {doubts: DoubtfulLesson[], total: number}>} */
  const found = new Remote((limit) => session.api.get(`doubts?limit=${limit}`));
  let limit = FEW;
  let polled = 0;
  let isPointedAt = false;
  const pointer = {
    onpointerenter: () => (isPointedAt = true),
    onpointerleave: () => (isPointedAt = false),
  };
  return () => {
    // The rows keep their order while the teacher reaches for a button.
    if (!isPointedAt) polled = every(POLL_MS);
    const { latest } = found.read(limit, `${session.status.revision} ${polled}`);
    if (!latest || latest.total === 0) return (isPointedAt = false);
    const more = Math.min(latest.total, MOST) - latest.doubts.length;
    return panel(
      "Doubtful lessons",
      count(latest.total, "lesson"),
      h("p.muted", {}, "A slip here would cost most. The Teach view also asks about each, once."),
      h(
        "ul.divided",
        pointer,
        latest.doubts.map((doubt) => row(session, doubt)),
      ),
      more > 0 &&
        h(
          "div.row",
          {},
          button(`Show ${number(more)} more`, () => (limit = MOST), { look: "quiet" }),
        ),
    );
  };
}

/** @param {Session} session @param {DoubtfulLesson} doubt */
function row(session, doubt) {
  const { lesson, why, urgent } = doubt;
  const { id, role, robot, state } = lesson;
  const about = [DOUBTS[why], uses(doubt.uses), robot ?? `role ${role}`];
  return h(
    "li.lesson",
    { key: id },
    h(
      "div.grow",
      {},
      h("p", {}, stateOnALine(state, session.role(role)), " → ", h("strong", {}, either(lesson))),
      h("small.muted", {}, urgent && [h("span.tag.urgent", {}, "Urgent"), " "], about.join(" · ")),
    ),
    session.mayTeach &&
      h(
        "div.row",
        {},
        button("It is right", () => session.answers.confirm(lesson)),
        button("Undo", () => session.answers.undoLesson(lesson)),
      ),
  );
}
