// The disagreements, grouped by the two choices.

/** @import { Disagreements } from "../../model/disagreements.js" */
/** @import { Session } from "../../model/session.js" */
/** @import { Disagreement, DisagreementGroup } from "../../types.js" */

import { disagreementsOf } from "../../model/disagreements.js";
import { count, number } from "../../logic/words.js";
import { button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { stateOnALine } from "../../ui/state.js";

/**
 * @param {Session} session @param {Disagreements} model
 * @param {string} title @param {string | null} note @param {DisagreementGroup[]} groups
 */
export function groupsPanel(session, model, title, note, groups) {
  const row = (/** @type {Disagreement} */ disagreement) => {
    const { key, role, state, decisions } = disagreement;
    const onclick = () => {
      model.pick(disagreement);
      scrollTo(0, 0);
    };
    return h(
      "li",
      { key },
      h(
        "button.queued",
        { onclick, "aria-current": key === model.current?.key },
        h("span.grow", {}, stateOnALine(state, session.role(role))),
        h("small.muted", {}, `×${number(decisions)}`),
      ),
    );
  };
  const group = (/** @type {DisagreementGroup} */ group) => {
    const { role, did, action, decisions, total, states } = group;
    const more = total - states.length;
    return h(
      "li.disagreements",
      { key: JSON.stringify([role, did, action]) },
      h(
        "div.heading",
        {},
        h(
          "p",
          {},
          "The program did ",
          h("strong", {}, did),
          ", Tutela would do ",
          h("strong", {}, action),
        ),
        h(
          "small.muted",
          {},
          `Role ${role} · ${count(decisions, "decision")} in ${count(total, "state")}`,
        ),
      ),
      h("ul.queue", {}, disagreementsOf(group).map(row)),
      more > 0 &&
        h(
          "div.row",
          {},
          h("small.muted", {}, `and ${count(more, "rarer state")}`),
          model.listsFew && button("Show more", () => model.listMore(), { look: "quiet" }),
        ),
    );
  };
  return (
    groups.length > 0 &&
    panel(title, null, note && h("p.muted", {}, note), h("ul.divided", {}, groups.map(group)))
  );
}
