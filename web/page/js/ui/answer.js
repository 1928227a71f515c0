// One answer: how it fared, and what the teacher can do about it.

/** @import { Answer } from "../model/answers.js" */
/** @import { Session } from "../model/session.js" */
/** @import { Sign } from "./icon.js" */

import { count, either, when } from "../rules/words.js";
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
  const [sign, word] = STATUSES[answer.status];
  return h(
    "li.answer",
    { key: answer.id, class: answer.error ? "refused" : answer.status },
    h("span.status", {}, icon(sign), word),
    h(
      "div.grow",
      {},
      h(
        "p",
        {},
        h("span.muted", {}, robot ?? `Role ${role}`),
        " ",
        stateOnALine(state, session.role(role)),
        " → ",
        h("strong", {}, either(answer.lesson)),
      ),
      h("p.outcome", {}, outcome(answer)),
    ),
    h("div.row", {}, choices(session, answer)),
  );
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

/** Each key goes to the newest answer that it applies to. @param {Session} session @param {Answer} answer */
function choices({ answers }, answer) {
  const keyFor = (/** @type {string} */ key, /** @type {string[]} */ ...statuses) =>
    answers.list.find(({ status }) => statuses.includes(status)) === answer ? key : undefined;
  const [insist, drop] = [() => answers.insist(answer), () => answers.drop(answer)];
  switch (answer.status) {
    case "pending":
    case "saved":
      return button("Undo", () => answers.undo(answer), {
        shortcut: keyFor("U", "pending", "saved"),
      });
    case "conflict":
      return [
        button("Replace it", insist, { shortcut: keyFor("R", "conflict"), look: "primary" }),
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
