// A button for each of a role's actions, always in the same place and with the same key.

/** @import { Session } from "../model/session.js" */
/** @import { Action, Situation } from "../types.js" */

import { button } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icon.js";

/**
 * @param {Session} session
 * @param {Omit<Situation, "state"> | Situation} situation
 * @param {(action: string) => unknown} choose
 * @param {{off?: boolean, chosen?: string[], toggles?: boolean, whyBarred?: string}} [options]
 */
export function actionButtons(session, { role, allowed }, choose, options = {}) {
  const { off, chosen = [], toggles, whyBarred } = options;
  const one = (/** @type {Action} */ { name, help, message }) => {
    const barred = allowed !== undefined && !allowed.includes(name);
    const whyNot = whyBarred ?? (message ? "Nothing new to tell the team" : "Not allowed now");
    const isChosen = chosen.includes(name);
    const label = [
      h("strong", {}, name, message && icon("message"), isChosen && icon("yes")),
      " ",
      h("small", {}, barred ? whyNot : help),
    ];
    const look = barred ? "action barred" : isChosen ? "action chosen" : "action";
    const manner = {
      look,
      pressed: toggles ? isChosen : undefined,
      shortcut: session.keys.get(name),
      off: off || barred || !session.mayTeach,
    };
    return button(label, () => choose(name), manner);
  };
  return h(
    "div.actions",
    { role: "group", "aria-label": "Actions" },
    session.role(role)?.actions.map(one),
  );
}
