// One edit of the rules: how it fared, and what the teacher can do about it.

/** @import { RuleEdit } from "../logic/deed.js" */
/** @import { Session } from "../model/session.js" */

import { count } from "../logic/words.js";
import { button } from "./controls.js";
import { deedButtons, deedRow } from "./deed.js";
import { ruleSentence } from "./rule.js";

/** @param {Session} session @param {RuleEdit} edit */
export function ruleEditRow(session, edit) {
  const subject = [edit.move && "Move: ", ruleSentence(session, edit.rule)];
  return deedRow(session, edit, subject, outcome(edit), choices(session, edit));
}

/** @param {RuleEdit} edit */
function outcome({ status, error, rule, move, freed = 0, notes = [] }) {
  if (status !== "saved" || error || move) return null;
  return [
    Boolean(rule.replaces?.length) && "It replaces the rule as it was. ",
    freed > 0 && `Freed ${count(freed, "robot")}. `,
    notes.map((note) => `Note: ${note}. `),
  ];
}

/** @param {Session} session @param {RuleEdit} edit */
function choices(session, edit) {
  const { deeds, ruleEdits } = session;
  const putLast = () => {
    deeds.drop(edit);
    ruleEdits.teach({ ...edit.rule, before: undefined });
  };
  // The rule that it was to go before may have gone.
  const lacksPlace = edit.status === "refused" && !edit.move && edit.rule.before;
  return [
    lacksPlace && button("Put it last", putLast),
    deedButtons(session, edit, () => ruleEdits.insist(edit)),
  ];
}
