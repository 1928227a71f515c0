// What roles have learned from rewards, which is in no lesson.

/** @import { Session } from "../../model/session.js" */

import { polledResults } from "../../model/results.js";
import { practising } from "../../logic/practice.js";
import { absent, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { learnedFrom, practiceAddress } from "../../ui/practice.js";

/** @param {Session} session */
export function trialCounts(session) {
  const readResults = polledResults(session.api);

  /** @param {string} role */
  function line(role) {
    const { results, error } = readResults({ role, limit: 0 });
    if (!results) return absent(error);
    const link = h("a", { href: practiceAddress(session, role) }, "See them");
    return h(
      "p",
      {},
      `Role ${role} learns from rewards, and has had ${learnedFrom(results)}. `,
      link,
    );
  }

  return () => {
    const roles = practising(session.task);
    return roles.length > 0 && panel("Trials", null, roles.map(line));
  };
}
