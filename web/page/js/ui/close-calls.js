// The switch that lets robots act on close calls, beside the evidence for it.

/** @import { Session } from "../model/session.js" */

import { generalises } from "../logic/progress.js";
import { count, number, percent } from "../logic/words.js";
import { button, panel } from "./controls.js";
import { h } from "./dom.js";

/** @param {Session} session */
export function closeCallsPanel(session) {
  const roles = Object.entries(session.task.roles).filter(([, role]) => generalises(role));
  const rows = roles.map(([name]) => roleRow(session, name, roles.length > 1));
  return rows.length > 0 && panel("Close calls", null, rows);
}

/** @param {Session} session @param {string} role @param {boolean} isNamed */
function roleRow(session, role, isNamed) {
  const status = session.status.roles[role];
  if (!status) return null;
  const { guess, answered, agreed } = status.close_calls;
  const flip = () =>
    session.attempt("Close calls were not switched", async () => {
      await session.api.send("PUT", "close-calls", { role, guess: !guess });
    });
  const evidence =
    answered === 0
      ? "You have answered no close call lately."
      : `The guess matched ${number(agreed)} of your last ${count(answered, "answer")} (${percent(agreed / answered)}).`;
  return h(
    "div.stack.close-calls",
    { key: role },
    h(
      "p",
      {},
      isNamed && h("strong", {}, `Role ${role}: `),
      guess
        ? "Unsure robots go ahead on their best guess. They still wait where the state is new."
        : "Unsure robots wait for you.",
    ),
    h("p.muted", {}, evidence),
    session.mayTeach &&
      h("div.row", {}, button(guess ? "Make them wait" : "Let them go ahead", flip)),
  );
}
