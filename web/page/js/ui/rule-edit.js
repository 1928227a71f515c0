// One edit of the rules: how it fared, and what the teacher can do about it.

/** @import { RuleEdit } from "../model/rule-edits.js" */
/** @import { Session } from "../model/session.js" */

import { progressRow, undoKey } from "./answer.js";
import { button } from "./controls.js";
import { ruleSentence } from "./rule.js";

/** @param {Session} session @param {RuleEdit} edit */
export function ruleEditRow(session, edit) {
  const subject = [edit.move && "Move: ", ruleSentence(session, edit.rule)];
  const key = edit.move ? `${edit.id} ${edit.at}` : edit.id;
  return progressRow(key, edit, subject, outcome(edit), choices(session, edit));
}

/** @param {RuleEdit} edit */
function outcome({ status, error, rule, move, notes = [] }) {
  if (error) return status === "saved" ? `Not undone: ${error.message}` : error.message;
  if (move) return null;
  const isChange = Boolean(rule.replaces?.length);
  if (status === "undone") return isChange && "The rule that it replaced is back.";
  return (
    status === "saved" && [
      isChange && "It replaces the rule as it was. ",
      notes.map((note) => `Note: ${note}. `),
    ]
  );
}

/** @param {Session} session @param {RuleEdit} edit */
function choices(session, edit) {
  const { ruleEdits } = session;
  const insist = () => ruleEdits.insist(edit);
  const putLast = () => {
    ruleEdits.drop(edit);
    ruleEdits.teach({ ...edit.rule, before: undefined });
  };
  switch (edit.status) {
    case "pending":
    case "saved":
      return button("Undo", () => ruleEdits.undo(edit), { shortcut: undoKey(session, edit) });
    case "refused":
      return [
        button("Try again", insist),
        // The rule that it was to go before may have gone.
        !edit.move && edit.rule.before && button("Put it last", putLast),
        button("Dismiss", () => ruleEdits.drop(edit), { look: "quiet" }),
      ];
    default:
      return button(edit.move ? "Move again" : "Teach again", insist, {
        off: edit.status === "undoing",
      });
  }
}
