// The action buttons, with the means to name several actions in one answer.

/** @import { Choose } from "../model/selection.js" */
/** @import { Session } from "../model/session.js" */
/** @import { Situation } from "../types.js" */
/** @import { Child } from "./dom.js" */

import { either } from "../logic/words.js";
import { actionButtons } from "./actions.js";
import { button } from "./controls.js";
import { h } from "./dom.js";

/**
 * @param {Session} session
 * @param {Situation} situation
 * @param {Choose} choose
 * @param {{off?: boolean, chosen?: string[], beside?: Child}} [options] `beside` is another way to answer.
 */
export function answerButtons(session, situation, choose, { off, chosen, beside } = {}) {
  const { selection } = session;
  const subject = JSON.stringify([situation.role, situation.robot, situation.state]);
  const picked = selection.of(subject);
  const press = (/** @type {string} */ action) => selection.press(subject, action, choose);
  const offer = [
    button("Either is fine…", () => selection.begin(subject, choose), { look: "quiet", off }),
    h("small.muted.by-key", {}, "or hold Shift and press several keys"),
    beside,
  ];
  return h(
    "div",
    {},
    actionButtons(session, situation, press, { off, chosen: picked ?? chosen }),
    session.mayTeach && h("div.row.either", {}, picked ? picking(session, picked) : offer),
  );
}

/** @param {Session} session @param {string[]} picked */
function picking({ selection }, [action, ...also]) {
  const label =
    action === undefined ? "Pick every action that is fine" : `Teach ${either({ action, also })}`;
  return [
    button(label, () => selection.finish(), { look: "primary", off: action === undefined }),
    button("Cancel", () => selection.cancel(), { look: "quiet", shortcut: "Escape" }),
  ];
}
