// One thing that the teacher has done: an answer, a confirmation, a rule or the move of one. Its
// status says which request is due, and each reply or news from the hub gives the next status.

/** @import { HubError } from "../hub/api.js" */
/** @import { Draft, Fate, Rule } from "../types.js" */

/**
 * @typedef {object} Progress
 * @property {string} id Of the lesson, confirmation or rule. A retry keeps it, and so teaches nothing twice.
 * @property {"pending" | "saved" | "conflict" | "refused" | "undoing" | "undone" | "returning" | "replaced" | "lost"} status
 * @property {HubError} [error]
 * @property {number} [revision]
 * @property {number} [undoneAt] The undo by which it can be brought back.
 * @property {string} [undoneBy]
 * @property {number} [freed]
 */

/**
 * @typedef {object} AnswerParts
 * @property {Draft} lesson
 * @property {number} [seen] The revision up to which the teacher was shown this state's lessons.
 * @property {string} [chose] What the robot had chosen, if this answered a check.
 * @property {string} [confirms] The lesson that this confirms, if it only says that again.
 * @property {boolean} [isSecondLook] Whether it is another answer than its second look's lesson.
 * @property {string} [drift] The feature whose drift keeps the robot waiting.
 */

/**
 * @typedef {object} RuleParts
 * @property {Rule} rule
 * @property {{from: string | null, to: string | null}} [move] Its places, if it is only moved.
 * @property {string[]} [notes] Why it can never apply.
 */

/** @typedef {Progress & AnswerParts} Answer */
/** @typedef {Progress & RuleParts} RuleEdit */
/** @typedef {Answer | RuleEdit} Deed */

/** Whether the hub has yet to hear of it. @param {Deed} deed */
export function isUnsent({ status }) {
  return ["pending", "undoing", "returning"].includes(status);
}

/** Whether it must stay in view, as it has not ended well yet. @param {Deed} deed */
export function needsAttention(deed) {
  return deed.error !== undefined || deed.status === "lost" || isUnsent(deed);
}

/** Whether the hub has turned it down, so that to undo it is only to drop it. @param {Deed} deed */
export function isTurnedDown({ status }) {
  return ["conflict", "refused", "lost"].includes(status);
}

/** @param {Deed} deed */
export function isUndone({ status }) {
  return status === "undoing" || status === "undone";
}

/** @param {Deed} deed */
export function moveOf(deed) {
  return "rule" in deed ? deed.move : undefined;
}

/** The request that is due. @param {Deed} deed @returns {[string, string, object?]} */
export function request(deed) {
  const { id, status, undoneAt } = deed;
  const move = moveOf(deed);
  if (move)
    return ["PUT", `rules/${id}/place`, { before: status === "undoing" ? move.from : move.to }];
  if (status === "returning") return ["POST", `history/${undoneAt}/undo?only=${id}`];
  if (status === "undoing") return ["DELETE", `${"rule" in deed ? "rules" : "lessons"}/${id}`];
  if ("rule" in deed) return ["PUT", `rules/${id}`, deed.rule];
  if (deed.confirms) return ["PUT", `confirmations/${id}`, { lesson: deed.confirms }];
  return ["PUT", `lessons/${id}`, deed.lesson];
}

/** What changes when the hub grants that request. @param {Deed} deed @param {any} reply @returns {Partial<Deed>} */
export function granted(deed, { revision, chose, confirms, notes }) {
  if (deed.status === "undoing")
    return { status: "undone", undoneAt: moveOf(deed) ? undefined : revision };
  if (deed.status === "returning") return { status: "saved", revision, freed: undefined };
  return { status: "saved", revision, chose, confirms, notes };
}

/** What changes when the hub refuses it. @param {Deed} deed @param {HubError} error @returns {Partial<Deed>} */
export function refused(deed, error) {
  if (deed.status === "returning") return { status: "undone", error };
  if (deed.status === "undoing") {
    const neverArrived = error.code === "not_found";
    return neverArrived ? { status: "undone", undoneAt: undefined } : { status: "saved", error };
  }
  if ("rule" in deed || error.conflicts.length === 0) return { status: "refused", error };
  const { lesson, seen } = deed;
  // Lessons that the teacher has seen are replaced at once. Any other is put to the teacher.
  if (seen && error.lessons.every(({ revision }) => revision <= seen)) {
    return { lesson: replacing(lesson, error.conflicts), seen: 0 };
  }
  return { status: "conflict", error };
}

/** Whether it has reached the hub, where any teacher may change what becomes of it. @param {Deed} deed */
export function hasFate(deed) {
  return !moveOf(deed) && ["saved", "replaced", "undone", "lost"].includes(deed.status);
}

/** What changes with the hub's word on it. @param {Deed} deed @param {Fate} [fate] @returns {Partial<Deed>} */
export function fated(deed, fate) {
  const unknown = deed.status === "undone" ? "undone" : "lost";
  const known = fate?.standing === "live" ? "saved" : fate?.standing;
  const status = known ?? unknown;
  const error = status === deed.status ? deed.error : undefined;
  return {
    status,
    error,
    undoneAt: fate?.undone_at ?? undefined,
    undoneBy: fate?.undone_by ?? undefined,
  };
}

/** @param {Draft} lesson @param {string[]} ids @returns {Draft} */
export function replacing(lesson, ids) {
  return { ...lesson, replaces: [...new Set([...(lesson.replaces ?? []), ...ids])] };
}
