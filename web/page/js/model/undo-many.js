// Undoing many lessons and rules at once, and bringing them back.

/** @import { Notice, Session } from "./session.js" */

import { lessonsAndRules, tally } from "../logic/words.js";

/** @typedef {{import: string} | {since: number} | {ids: string[]}} Which */

/** @param {{undone: number, rules: number}} reply */
function amount({ undone, rules }) {
  return lessonsAndRules(undone - rules, rules);
}

/**
 * Undoes lessons and rules. The teacher cannot see how many came after a revision, and so is first
 * told that.
 * @param {Session} session @param {Which} which
 */
export function undoMany(session, which) {
  if (!("since" in which)) return undo(session, which);
  return session.attempt("Nothing was undone", async () => {
    const planned = await session.api.sendPatiently("POST", "undo?dry_run=true", which);
    if (planned.undone === 0) return { text: "There is nothing newer to undo." };
    const offer = { label: "Undo them", run: () => undo(session, which) };
    return { text: `This would undo ${amount(planned)}.`, sign: "undo", offer };
  });
}

/** @param {Session} session @param {Which} which */
function undo(session, which) {
  return session.attempt("The undo did not get through", async () => {
    const reply = await session.api.sendPatiently("POST", "undo", which);
    if (reply.undone === 0) return { text: "There was nothing left to undo." };
    return undoneNotice(session, amount(reply), reply.revision);
  });
}

/** Undoes an event of the history, which may be an undo. @param {Session} session @param {number} revision */
export function undoEvent(session, revision) {
  return session.attempt("That did not get through", async () => {
    const reply = await session.api.sendPatiently("POST", `history/${revision}/undo`, {});
    const changed = tally(reply);
    if (!changed) return { text: "Somebody has done that already." };
    if (reply.brought_back) return { text: `Brought back ${changed}.` };
    return undoneNotice(session, changed, reply.revision);
  });
}

/** @param {Session} session @param {string} what @param {number} revision @returns {Notice} */
function undoneNotice(session, what, revision) {
  const offer = { label: "Bring back", run: () => undoEvent(session, revision) };
  return { text: `Undid ${what}.`, offer, stays: true };
}
