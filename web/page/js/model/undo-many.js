// Undoing many lessons at once, and bringing them back.

/** @import { Api } from "../hub/api.js" */
/** @import { Lesson } from "../types.js" */
/** @import { Session } from "./session.js" */

import { count } from "../rules/words.js";

/** @typedef {{import?: string, since?: number}} Which */

const PAGE = 10_000;

/**
 * Undoes an import, or every lesson after a revision. The page first takes a copy of them, so
 * that this too needs no confirming.
 * @param {Session} session
 * @param {Which} which
 */
export function undoMany(session, which) {
  const { api } = session;
  return session.attempt(async () => {
    const copy = await copyOf(api, which);
    const { undone } = await api.send("POST", "undo", which);
    const run = () =>
      session.attempt(async () => {
        const { added } = await api.upload("imports?format=jsonl", copy);
        return { text: `Brought back ${count(added, "lesson")}, as an import.` };
      });
    const offer = undone > 0 ? { label: "Bring them back", run } : undefined;
    return { text: `Undid ${count(undone, "lesson")}.`, offer };
  });
}

/** The lessons as a file to import. @param {Api} api @param {Which} which */
async function copyOf(api, which) {
  const lines = [];
  for (let after = which.since ?? 0; ;) {
    /** @type {{lessons: Lesson[]}} */
    const { lessons } = await api.get(`lessons?after=${after}&limit=${PAGE}`);
    if (lessons.length === 0) return new Blob(lines);
    for (const { role, robot, state, allowed, action, revision, import: from } of lessons) {
      after = revision;
      if (which.import !== undefined && which.import !== from) continue;
      lines.push(`${JSON.stringify({ role, robot, state, allowed, action })}\n`);
    }
  }
}
