// "Whenever…": writing a rule, with what it would do always in view.

/** @import { Session } from "../../model/session.js" */
/** @import { RuleDraft } from "../../logic/rule-draft.js" */
/** @import { Role, Rule } from "../../types.js" */

import { count } from "../../logic/words.js";
import { actionButtons } from "../actions.js";
import { button, toggle } from "../controls.js";
import { h } from "../dom.js";
import { caution, neverApplies, ruleSentence } from "../rule.js";
import { conditions } from "./conditions.js";
import { figures, Preview } from "./preview.js";
import { suggestions } from "./suggestions.js";

/**
 * Opens the editor, and gives the function that draws it.
 * @param {Session} session
 * @param {RuleDraft} draft
 * @param {(rule?: Rule) => void} close Gets the rule to save, or none if the teacher cancels.
 */
export function ruleEditor(session, draft, close) {
  const preview = new Preview(session);
  const opener = document.activeElement;
  let isSuggesting = false;
  const suggested = suggestions(session, (rule) => {
    draft.take(rule);
    isSuggesting = false;
    focusEditor();
  });
  setTimeout(focusEditor);

  /** @param {Rule} [rule] */
  function leave(rule) {
    close(rule);
    // Only once the page is drawn again is the opener back on show.
    setTimeout(() => opener instanceof HTMLElement && opener.focus({ preventScroll: true }));
  }

  return () => {
    const role = session.role(draft.role);
    const cancel = button("Cancel", () => leave(), { look: "quiet", shortcut: "Escape" });
    if (!role) return h("div", {}, caution(`The task has lost the role ${draft.role}.`), cancel);
    const [first] = session.ruleList.of(draft.role);
    const rule = draft.rule(first?.id);
    const read = preview.read(rule);
    const { current } = read;
    const missesCard = Boolean(rule) && draft.missesCard;
    const save = () => current && leave(rule);
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      save();
    };
    return h(
      "section.rule-editor",
      { "aria-label": "Rule editor", tabindex: -1, onkeydown },
      h(
        "div.heading",
        {},
        h("h2", {}, "Whenever…"),
        h(
          "div.row",
          {},
          draft.question &&
            toggle("Suggest a rule", isSuggesting, () => (isSuggesting = !isSuggesting)),
          cancel,
        ),
      ),
      isSuggesting && draft.question && suggested(draft.question.id),
      h("div.stack", {}, conditions(draft, role)),
      consequence(session, draft, role),
      h("div.row", {}, scope(draft, Boolean(first))),
      h("p.draft", {}, rule ? ruleSentence(session, rule) : h("span.muted", {}, draft.problem)),
      h(
        "div.outlook",
        {},
        figures(read, missesCard),
        button("Save rule", save, { look: "primary", off: !current }),
      ),
      remarks(session, preview, read, missesCard),
    );
  };
}

/**
 * Those of an earlier draft stay, greyed, so that the page does not jump while a bound is dragged.
 * @param {Session} session @param {Preview} preview @param {ReturnType<Preview["read"]>} read @param {boolean} missesCard
 */
function remarks(session, preview, { current, earlier, isAwaited, error }, missesCard) {
  const shown = current ?? earlier;
  return h(
    "div.remarks",
    { "aria-busy": isAwaited },
    error && h("p.problem", {}, error.message),
    missesCard && caution("This rule does not cover the state on the card."),
    shown && [
      neverApplies(session, shown.covered_by),
      shown.agrees > 0 && h("p.muted", {}, `It agrees with ${count(shown.agrees, "lesson")}.`),
      preview.overruled(shown),
    ],
  );
}

function focusEditor() {
  const editor = document.querySelector(".rule-editor");
  if (!(editor instanceof HTMLElement)) return;
  editor.focus({ preventScroll: true });
  editor.scrollIntoView({ block: "nearest" });
}

/** The "then" of a rule. @param {Session} session @param {RuleDraft} draft @param {Role} role */
function consequence(session, draft, role) {
  const names = role.actions.map(({ name }) => name);
  const allowed = names.filter((name) => !draft.isNever || name !== role.while_waiting);
  const hint = draft.isNever
    ? "This binds guesses, guides and exploration too."
    : "If several are fine, pick them all.";
  return h(
    "div.consequence",
    {},
    h(
      "div.row",
      {},
      h("h2", {}, "…then"),
      toggle("do", !draft.isNever, () => draft.setNever(false)),
      toggle("never do", draft.isNever, () => draft.setNever(true)),
      h("small.muted", {}, hint),
    ),
    actionButtons(session, { role: draft.role, allowed }, (action) => draft.toggleAction(action), {
      chosen: draft.actions,
      toggles: true,
      whyBarred: "A waiting robot needs it",
    }),
  );
}

/** Where the rule goes, and whom it is for. @param {RuleDraft} draft @param {boolean} hasOthers */
function scope(draft, hasOthers) {
  const option = (
    /** @type {string} */ label,
    /** @type {boolean} */ checked,
    /** @type {() => unknown} */ onchange,
  ) => h("label.option", {}, h("input", { type: "checkbox", checked, onchange }), label);
  const isPlaced = hasOthers && !draft.isNever && !draft.replaces;
  const robot = draft.question?.robot;
  return [
    isPlaced &&
      option(
        "Put it before the other rules",
        draft.isFirst,
        () => (draft.isFirst = !draft.isFirst),
      ),
    robot &&
      option(
        `Only for ${robot}`,
        Boolean(draft.robot),
        () => (draft.robot = draft.robot ? null : robot),
      ),
  ];
}
