// Who did what, and when, with the means to undo it.

/** @import { Session } from "../model/session.js" */
/** @import { HistoryEvent } from "../types.js" */
/** @import { View } from "./view.js" */

import { withQuery } from "../hub/api.js";
import { Remote } from "../model/remote.js";
import { undoEvent } from "../model/undo-many.js";
import { either, number, when } from "../logic/words.js";
import { absent, button, panel, viewHeading } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { stateOnALine } from "../ui/state.js";

const PAGE = 50;

/** @type {View} */
export const history = {
  path: "history",
  title: "History",
  open(session) {
    /** @type {Remote<number | null, {events: HistoryEvent[]}>} */
    const remote = new Remote((before) =>
      session.api.get(withQuery("history", { before, limit: PAGE })),
    );
    /** The revision that each page so far came before. @type {number[]} */
    const cursors = [];
    return () => {
      const { value, latest, error } = remote.read(cursors.at(-1) ?? null, session.status.revision);
      const oldest = latest?.events.at(-1)?.revision ?? 0;
      return h(
        "div.stack",
        {},
        viewHeading("History", "What every teacher has done. Any undo can be taken back, exactly."),
        panel(
          "Newest first",
          null,
          latest
            ? h(
                "ul.divided",
                { "aria-busy": !value },
                latest.events.map((event) => row(session, event)),
              )
            : absent(error),
          (oldest > 0 || cursors.length > 0) &&
            h(
              "div.row",
              {},
              button("Newer", () => cursors.pop(), { off: cursors.length === 0 }),
              button("Older", () => cursors.push(oldest), { off: oldest === 0 || !value }),
            ),
        ),
      );
    };
  },
};

/** @param {Session} session @param {HistoryEvent} event */
function row(session, event) {
  const { revision, teacher, at, kind, summary, lesson, sentence, undoable } = event;
  const subject = lesson
    ? [stateOnALine(lesson.state, session.role(lesson.role)), " → ", either(lesson)]
    : sentence;
  const whose = lesson && (lesson.robot ?? `role ${lesson.role}`);
  const about = [teacher, when(at), whose, `revision ${revision}`];
  const since = reversal(event);
  return h(
    "li.lesson",
    { key: revision },
    h(
      "div.grow",
      {},
      h("p", {}, h("strong", {}, summary), " ", subject),
      h(
        "small.muted",
        {},
        since && [h("span.tag", {}, since), " "],
        about.filter(Boolean).join(" · "),
      ),
    ),
    h(
      "div.row",
      {},
      session.mayTeach &&
        undoable > 0 &&
        button(kind === "undo" ? "Bring back" : "Undo", () => undoEvent(session, revision)),
    ),
  );
}

/** How much of an event has been undone since, if any. @param {HistoryEvent} event */
function reversal({ kind, count, undoable }) {
  const word = kind === "undo" ? "brought back" : "undone";
  if (undoable === count) return null;
  return undoable === 0 ? `Since ${word}` : `${number(count - undoable)} ${word}`;
}
