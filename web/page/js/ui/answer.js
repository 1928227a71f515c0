// One answer: how it fared, and what the teacher can do about it.

/** @import { Answer } from "../logic/deed.js" */
/** @import { Session } from "../model/session.js" */

import { count, either, when } from "../logic/words.js";
import { button } from "./controls.js";
import { deedButtons, deedRow, undoKey } from "./deed.js";
import { h } from "./dom.js";
import { stateOnALine } from "./state.js";

/** @param {Session} session @param {Answer} answer */
export function answerRow(session, answer) {
  const { role, robot, state } = answer.lesson;
  const subject = [
    h("span.muted", {}, robot ?? `Role ${role}`),
    " ",
    stateOnALine(state, session.role(role)),
    " → ",
    h("strong", {}, either(answer.lesson)),
  ];
  return deedRow(session, answer, subject, outcome(answer), choices(session, answer));
}

/** @param {Answer} answer */
function outcome({ status, error, lesson, chose, confirms, freed = 0, drift }) {
  const [rival] = error?.lessons ?? [];
  if (status === "conflict" && error && rival) {
    const others = error.conflicts.length - 1;
    const more = others > 0 ? `, and ${count(others, "other lesson")}` : "";
    return [
      `This contradicts `,
      h("strong", {}, either(rival)),
      `, taught by ${rival.teacher} on ${when(rival.at)}${more}.`,
    ];
  }
  if (status !== "saved" || error) return null;
  if (confirms) return "Confirmed: the lesson says the same.";
  const replaced = lesson.replaces?.length ?? 0;
  return [
    replaced > 0 && `Replaced ${count(replaced, "lesson")}. `,
    chose &&
      (chose === lesson.action || lesson.also?.includes(chose)
        ? "The robot chose the same. "
        : `The robot had chosen ${chose}. `),
    drift
      ? `The robot still waits, because ${drift} has drifted. Give that feature a tolerance in the task file.`
      : freed > 0 && `Freed ${count(freed, "robot")}.`,
  ];
}

/** @param {Session} session @param {Answer} answer */
function choices(session, answer) {
  const { answers, deeds } = session;
  const insist = () => answers.insist(answer);
  if (answer.status !== "conflict") return deedButtons(session, answer, insist);
  const isNewest = deeds.list.find(({ status }) => status === "conflict") === answer;
  const shortcut = undoKey(session, answer);
  const keep = () => answers.giveWay(answer);
  return [
    button("Replace it", insist, { shortcut: isNewest ? "R" : undefined, look: "primary" }),
    // At a second look, keeping the lesson confirms it, which the undo key must not.
    answer.isSecondLook
      ? [
          button("Keep it", keep),
          button("Dismiss", () => deeds.drop(answer), { shortcut, look: "quiet" }),
        ]
      : button("Keep it", keep, { shortcut }),
  ];
}
