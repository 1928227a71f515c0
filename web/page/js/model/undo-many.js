// Undoing many lessons at once, and bringing them back.

/** @import { Lesson } from "../types.js" */
/** @import { Session } from "./session.js" */

import { count } from "../rules/words.js";

/**
 * Undoes an import, or every lesson after a revision. The page first takes a copy of them, so
 * that this too needs no confirming.
 * @param {Session} session
 * @param {{import: string} | {since: number}} which
 */
export function undoMany(session, which) {
  const { api } = session;
  const goes = (/** @type {Lesson} */ lesson) =>
    "since" in which ? lesson.revision > which.since : lesson.import === which.import;
  return session.attempt(async () => {
    const lines = (await (await api.download("export?format=jsonl")).text()).split("\n");
    const copy = new Blob([lines.filter((line) => line && goes(JSON.parse(line))).join("\n")]);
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
