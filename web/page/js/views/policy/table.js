// The policy of a task with no numbers: a row for each state.

/** @import { Session } from "../../model/session.js" */
/** @import { PolicyRow, PolicyName, Role, Value } from "../../types.js" */
/** @import { StateForm } from "./form.js" */

import { Remote } from "../../model/remote.js";
import { sameState } from "../../logic/state.js";
import { count, number, REASONS, valueWords } from "../../logic/words.js";
import { absent, panel, table } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icon.js";

/** @param {Session} session */
export function policyTable(session) {
  /** @type {Remote<PolicyName, {rows: PolicyRow[], total: number}>} */
  const remote = new Remote((whose) => session.api.send("POST", "policy", whose));
  let withUntaught = false;

  return (
    /** @type {PolicyName} */ whose,
    /** @type {Role} */ role,
    /** @type {StateForm} */ form,
  ) => {
    const { value, error } = remote.read(whose, session.status.revision);
    const title = role.learner === "q" ? "Before practice" : "Table";
    if (!value) return panel(title, null, absent(error));
    const taught = value.rows.filter(
      ({ action, reason }) => action !== null || reason === "disputed",
    );
    const rows = withUntaught || taught.length === 0 ? value.rows : taught;
    const tried = form.state(role);
    const row = (/** @type {PolicyRow} */ { state, action, reason }) => {
      const chosen = tried !== undefined && sameState(state, tried);
      const asks = reason === "disputed" ? `asks: ${REASONS[reason][0].toLowerCase()}` : "asks";
      return h(
        "tr",
        { class: chosen && "chosen", onclick: () => form.enter(state) },
        role.features.map(({ name }) => cell(state[name] ?? null)),
        h(
          "td",
          {},
          h(
            "button.link",
            { "aria-pressed": chosen, class: action === null && "asks" },
            action ?? asks,
          ),
        ),
      );
    };
    const toggle = {
      type: "checkbox",
      checked: rows === value.rows,
      disabled: taught.length === 0,
      onchange: () => (withUntaught = !withUntaught),
    };
    return panel(
      title,
      h("label.row", {}, h("input", toggle), "Untaught states too"),
      h(
        "div.scrolls",
        {},
        table([...role.features.map(({ name }) => name), "does"], rows.map(row)),
      ),
      h(
        "small.muted",
        {},
        value.total > value.rows.length
          ? `Only ${number(value.rows.length)} of ${count(value.total, "state")} fit here. Type in any other.`
          : `${number(taught.length)} of ${count(value.total, "state")} taught. Some may never occur.`,
      ),
    );
  };
}

/** @param {Value} value */
function cell(value) {
  if (typeof value !== "boolean") return h("td", {}, valueWords(value));
  return h(
    "td",
    { class: value ? "yes" : "muted" },
    icon(value ? "yes" : "no"),
    h("span.unseen", {}, valueWords(value)),
  );
}
