// What answers and edits of the rules have in common: a row that follows one to the hub's disk.

/** @import { Deed } from "../logic/deed.js" */
/** @import { Session } from "../model/session.js" */
/** @import { Child } from "./dom.js" */
/** @import { Sign } from "./icon.js" */

import { isTurnedDown, isUndone, moveOf } from "../logic/deed.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icon.js";

/** Each with its sign, its word and its look. @type {Record<Deed["status"], [Sign, string, string]>} */
const STATUSES = {
  pending: ["pending", "Pending", "pending"],
  saved: ["yes", "Saved", "saved"],
  conflict: ["warning", "Not saved", "refused"],
  refused: ["warning", "Refused", "refused"],
  undoing: ["pending", "Undoing", "undoing"],
  undone: ["undo", "Undone", "undone"],
  returning: ["pending", "Pending", "pending"],
  replaced: ["undo", "Replaced", "undone"],
  lost: ["warning", "Lost", "refused"],
};

/** @type {WeakMap<Deed, string>} */
const keys = new WeakMap();

/**
 * @param {Session} session @param {Deed} deed @param {Child} subject
 * @param {Child} outcome What this kind of deed has to say, if anything.
 * @param {Child} buttons
 */
export function deedRow(session, deed, subject, outcome, buttons) {
  const [sign, word, look] = STATUSES[deed.status];
  // Not its id, which the moves of one rule share.
  if (!keys.has(deed)) keys.set(deed, crypto.randomUUID());
  return h(
    "li.answer",
    { key: keys.get(deed), class: deed.error ? "refused" : look },
    h("span.status", {}, icon(sign), word),
    h(
      "div.grow",
      {},
      h("p", {}, subject),
      h("p.outcome", {}, outcome || usualOutcome(session, deed)),
    ),
    h("div.row", {}, buttons),
  );
}

/** @param {Session} session @param {Deed} deed */
function usualOutcome({ me, online }, { status, error, undoneBy }) {
  if (error && status === "saved") return `Not undone: ${error.message}`;
  if (error && status === "undone") return `Not brought back: ${error.message}`;
  if (error) return error.message;
  if (status === "lost") return "The hub no longer has it, as after a restore from a backup.";
  if (status === "undone") return undoneBy && undoneBy !== me.name && `Undone by ${undoneBy}.`;
  const isPending = STATUSES[status][0] === "pending";
  return isPending && !online && "This browser keeps it, and sends it when the hub is back.";
}

/** @param {Session} session @param {Deed} deed */
export function undoKey({ deeds }, deed) {
  return deeds.lastDone === deed ? "U" : undefined;
}

/** @param {Session} session @param {Deed} deed @param {() => void} insist Makes it anew. */
export function deedButtons(session, deed, insist) {
  const { deeds } = session;
  const shortcut = undoKey(session, deed);
  const undo = () => deeds.undo(deed);
  if (isTurnedDown(deed)) {
    return [button("Try again", insist), button("Dismiss", undo, { shortcut, look: "quiet" })];
  }
  const dismiss = deed.error && button("Dismiss", () => deeds.drop(deed), { look: "quiet" });
  if (!isUndone(deed)) return [button("Undo", undo, { shortcut }), dismiss];
  const off = deed.status === "undoing";
  if (moveOf(deed)) return button("Move again", insist, { off });
  const neverArrived = !off && deed.undoneAt === undefined;
  return [
    button("Bring back", neverArrived ? insist : () => deeds.bringBack(deed), { off }),
    dismiss,
  ];
}
