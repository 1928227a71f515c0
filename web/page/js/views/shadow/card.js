// One disagreement, with both choices.

/** @import { Disagreements } from "../../model/disagreements.js" */
/** @import { Session } from "../../model/session.js" */
/** @import { Disagreement } from "../../types.js" */

import { count } from "../../logic/words.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { ruleLink } from "../../ui/rule.js";
import { stateInFull } from "../../ui/state.js";

/** @param {Session} session @param {Disagreements} model @param {Disagreement} disagreement */
export function disagreementCard(session, model, disagreement) {
  const { key, role, state, allowed, did, action, seen_by, decisions } = disagreement;
  const off = !model.listens || !session.mayTeach;
  const isBarred = !allowed.includes(did);
  const choice = (/** @type {string} */ name, /** @type {string} */ whose, barred = false) =>
    button([h("strong", {}, name), " ", h("small", {}, whose)], () => model.settle(name), {
      look: barred ? "action barred" : "action",
      shortcut: session.keys.get(name),
      off: off || barred,
    });
  return h(
    "section.panel.card",
    { "aria-label": "Disagreement" },
    h(
      "div.head",
      {},
      h(
        "div.asker",
        {},
        h("strong", {}, seen_by),
        ` · role ${role} · ${count(decisions, "decision")}`,
      ),
      button("Skip", () => model.skip(), { shortcut: "N", look: "quiet", off: !model.listens }),
    ),
    h(
      "div.stack.arrives",
      { key },
      h(
        "div",
        {},
        h("h1", {}, "Who is right here?"),
        h("p.why", {}, ground(session, disagreement)),
      ),
      stateInFull(state, session.role(role)),
    ),
    h(
      "div.actions",
      { role: "group", "aria-label": "Actions" },
      choice(did, isBarred ? "Its own program; not allowed here" : "Its own program", isBarred),
      choice(action, "Tutela"),
    ),
    session.mayTeach &&
      h(
        "div.row",
        {},
        button("Both are fine", () => model.settle(action, [did]), {
          look: "quiet",
          shortcut: "=",
          off: off || isBarred,
        }),
      ),
  );
}

/** @param {Session} session @param {Disagreement} disagreement */
function ground(session, { rule, lesson, settled }) {
  if (settled) return "A teacher has sided with Tutela here.";
  if (rule) return ["Tutela goes by ", ruleLink(session, rule), "."];
  return `Tutela goes by ${lesson ? "a lesson for this state" : "the lessons for similar states"}.`;
}

export function nothingToSettle() {
  return h(
    "section.panel.card.idle",
    { "aria-label": "No disagreement" },
    h(
      "div",
      {},
      h("h1", {}, "Nothing to settle"),
      h(
        "p.muted",
        {},
        "Where Tutela is sure of another action than a robot's program, it shows here.",
      ),
    ),
  );
}
