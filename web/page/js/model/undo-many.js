// Undoing many lessons and rules at once, and bringing them back.

/** @import { Api } from "../hub/api.js" */
/** @import { Lesson, ListedRule } from "../types.js" */
/** @import { Session } from "./session.js" */

import { placesToRestore } from "../logic/rule-order.js";
import { lessonsAndRules } from "../logic/words.js";
import { contentOf } from "./rule-edits.js";

/** @typedef {{import?: string, since?: number}} Which */

const PAGE = 10_000;

/**
 * Undoes an import, or every lesson and rule after a revision. The page first takes a copy of them, so
 * that this too needs no confirming.
 * @param {Session} session
 * @param {Which} which
 */
export function undoMany(session, which) {
  const { api } = session;
  return session.attempt(async () => {
    const ruleLines = await copyOfRules(api, which);
    const lines = [...(await copyOfLessons(api, which)), ...ruleLines];
    // In the order of their ages, since a lesson overrules only an older rule.
    lines.sort((one, other) => one.revision - other.revision);
    const copy = new Blob(lines.map(({ line }) => `${JSON.stringify(line)}\n`));
    const { undone } = await api.send("POST", "undo", which);
    const run = () =>
      session.attempt(async () => {
        const { added, rules } = await api.upload("imports?format=jsonl", copy);
        return { text: `Brought back ${lessonsAndRules(added, rules)}, as an import.` };
      });
    const offer = undone > 0 ? { label: "Bring them back", run } : undefined;
    return {
      text: `Undid ${lessonsAndRules(Math.max(0, undone - ruleLines.length), ruleLines.length)}.`,
      offer,
    };
  });
}

/** The rules as lines of a file to import. @param {Api} api @param {Which} which */
async function copyOfRules(api, which) {
  /** @type {{rules: ListedRule[]}} */
  const { rules } = await api.get("rules");
  const isUndone = (/** @type {ListedRule} */ rule) =>
    which.since === undefined ? rule.import === which.import : rule.revision > which.since;
  return placesToRestore(rules, isUndone).map(({ rule, before }) => ({
    revision: rule.revision,
    line: { ...contentOf(rule), id: rule.id, before },
  }));
}

/** The lessons as lines of a file to import. @param {Api} api @param {Which} which */
async function copyOfLessons(api, which) {
  const lines = [];
  for (let after = which.since ?? 0; ;) {
    /** @type {{lessons: Lesson[]}} */
    const { lessons } = await api.get(`lessons?after=${after}&limit=${PAGE}`);
    if (lessons.length === 0) return lines;
    for (const { role, robot, state, allowed, action, also, revision, import: from } of lessons) {
      after = revision;
      if (which.import !== undefined && which.import !== from) continue;
      lines.push({ revision, line: { role, robot, state, allowed, action, also } });
    }
  }
}
