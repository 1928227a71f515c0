// The hub's rules for a card. They are shown only when asked for, since suggestions bias teachers.

/** @import { Session } from "../../model/session.js" */
/** @import { Rule } from "../../types.js" */

import { withQuery } from "../../hub/api.js";
import { Remote } from "../../model/remote.js";
import { absent, button } from "../controls.js";
import { h } from "../dom.js";
import { ruleSentence } from "../rule.js";

/** @param {Session} session @param {(rule: Rule) => void} take */
export function suggestions(session, take) {
  /** @type {Remote<string, {rules: Rule[]}>} */
  const remote = new Remote((question) =>
    session.api.get(withQuery("rules/suggested", { question })),
  );
  const offer = (/** @type {Rule} */ rule) =>
    h(
      "li",
      {},
      button(ruleSentence(session, rule), () => take(rule)),
    );

  /** @param {string} question */
  function content(question) {
    const { value, error } = remote.read(question);
    if (error?.status === 404) return none("This question has closed, so it has no suggestions.");
    if (!value) return absent(error);
    if (value.rules.length === 0) return none("No simple rule fits the lessons so far.");
    return [
      h("p.caption", {}, "These agree with the lessons so far. Take one, and adjust it below."),
      h("ul", {}, value.rules.map(offer)),
    ];
  }

  return (/** @type {string} */ question) =>
    h("section.suggestions", { "aria-label": "Suggested rules" }, content(question));
}

/** @param {string} why */
function none(why) {
  return h("p.muted", {}, why);
}
