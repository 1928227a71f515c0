// One answer: how it fared, and what the teacher can do about it.

/** @import { Answer } from "../model/answers.js" */
/** @import { Deed, Session } from "../model/session.js" */
/** @import { Child } from "./dom.js" */
/** @import { Sign } from "./icon.js" */

import { count, either, when } from "../logic/words.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icon.js";
import { stateOnALine } from "./state.js";

/** @type {Record<Answer["status"], [Sign, string]>} */
const STATUSES = {
  pending: ["pending", "Pending"],
  saved: ["yes", "Saved"],
  conflict: ["warning", "Not saved"],
  refused: ["warning", "Refused"],
  undoing: ["pending", "Undoing"],
  undone: ["undo", "Undone"],
};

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
  return progressRow(answer.id, answer, subject, outcome(answer), choices(session, answer));
}

/**
 * A row that follows something on its way to the hub's disk.
 * @param {string} key @param {Deed} deed @param {Child} subject @param {Child} result @param {Child} buttons
 */
export function progressRow(key, { status, error }, subject, result, buttons) {
  const [sign, word] = STATUSES[status];
  return h(
    "li.answer",
    { key, class: error ? "refused" : status },
    h("span.status", {}, icon(sign), word),
    h("div.grow", {}, h("p", {}, subject), h("p.outcome", {}, result)),
    h("div.row", {}, buttons),
  );
}

/** The key goes to the newest answer or rule that can be undone. @param {Session} session @param {Deed} deed */
export function undoKey({ history }, deed) {
  const newest = history.find(({ status }) => status === "pending" || status === "saved");
  return newest === deed ? "U" : undefined;
}

/** @param {Answer} answer */
function outcome({ status, error, lesson, chose, confirms, freed, drift }) {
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
  if (error) return status === "saved" ? `Not undone: ${error.message}` : error.message;
  if (status !== "saved") return null;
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
      : freed !== undefined &&
        (freed > 0 || (lesson.question && !chose)) &&
        `Freed ${count(freed, "robot")}.`,
  ];
}

/** @param {Session} session @param {Answer} answer */
function choices(session, answer) {
  const { answers } = session;
  const isNewestConflict = answers.list.find(({ status }) => status === "conflict") === answer;
  const [insist, drop] = [() => answers.insist(answer), () => answers.drop(answer)];
  switch (answer.status) {
    case "pending":
    case "saved":
      return button("Undo", () => answers.undo(answer), {
        shortcut: undoKey(session, answer),
      });
    case "conflict":
      return [
        button("Replace it", insist, {
          shortcut: isNewestConflict ? "R" : undefined,
          look: "primary",
        }),
        button("Keep it", () => answers.giveWay(answer)),
      ];
    case "refused":
      return [button("Try again", insist), button("Dismiss", drop, { look: "quiet" })];
    default:
      return button(answer.confirms ? "Confirm again" : "Teach again", insist, {
        off: answer.status === "undoing",
      });
  }
}
