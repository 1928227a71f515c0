// The rules in order, with the means to add, move, change and undo them.

/** @import { Session } from "../../model/session.js" */
/** @import { ListedRule } from "../../types.js" */
/** @import { View } from "../view.js" */

import { count, number } from "../../logic/words.js";
import { absent, button, panel, viewHeading } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { Editing } from "./editing.js";
import { ruleRow } from "./row.js";

const PAGE = 50;

/** @type {View} */
export const rules = {
  path: "rules",
  title: "Rules",
  count: ({ ruleList }) => ruleList.known.filter(({ contested }) => contested).length,
  open(session, wanted) {
    const editing = new Editing(session);
    let shown = PAGE;
    let hasScrolled = false;

    /** @param {string} role @param {ListedRule[]} rules @param {boolean} isSettled */
    function rolePanel(role, rules, isSettled) {
      const rows = rules.flatMap((rule, at) => {
        const isWanted = rule.id === wanted;
        const isShown = at < shown || rule.contested || isWanted;
        return isShown ? [ruleRow(session, editing, { rules, at, isSettled, isWanted })] : [];
      });
      const hidden = rules.length - rows.length;
      const add = button("Add a rule", () => editing.add(role), { off: editing.isOpen });
      return panel(
        `Role ${role}`,
        [count(rules.length, "rule"), session.mayTeach && add],
        editing.ofNew(role),
        rules.length === 0 && !editing.isOpen && noRules(session),
        rows.length > 0 && h("ol.rules.divided", { "aria-busy": !isSettled }, rows),
        hidden > 0 &&
          h(
            "div.row",
            {},
            button(`Show more of the other ${number(hidden)}`, () => (shown += PAGE)),
          ),
      );
    }

    return () => {
      const { rules, error, isSettled } = session.ruleList.watch();
      if (!hasScrolled && rules?.some(({ id }) => id === wanted)) {
        hasScrolled = true;
        setTimeout(() => document.querySelector(".wanted")?.scrollIntoView({ block: "center" }));
      }
      if (rules) editing.follow(rules);
      const ofRole = (/** @type {string} */ name) =>
        rules?.filter(({ role }) => role === name) ?? [];
      return h(
        "div.stack.rules-view",
        {},
        viewHeading(
          "Rules",
          "The first rule that covers a state decides, unless a newer lesson matches it. A “never” holds wherever it stands.",
        ),
        rules
          ? Object.keys(session.task.roles).map((role) => rolePanel(role, ofRole(role), isSettled))
          : absent(error),
      );
    };
  },
};

/** @param {Session} session */
function noRules({ mayTeach }) {
  return h(
    "p.muted",
    {},
    "A rule teaches many states at once, such as every one in which a wall is near.",
    mayTeach && " Add one here, or choose “Whenever…” on any question.",
  );
}
