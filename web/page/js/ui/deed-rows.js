// What the teacher has done in this tab: answers and edits of the rules, in one list.

/** @import { Deed } from "../logic/deed.js" */
/** @import { Session } from "../model/session.js" */

import { answerRow } from "./answer.js";
import { ruleEditRow } from "./rule-edit.js";

/** @param {Session} session @param {Deed[]} deeds */
export function deedRows(session, deeds) {
  return deeds.map((deed) =>
    "rule" in deed ? ruleEditRow(session, deed) : answerRow(session, deed),
  );
}
