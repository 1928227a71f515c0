// One rule in the list: what it says, how it has fared, and what can be done with it.

/** @import { Session } from "../../model/session.js" */
/** @import { ListedRule } from "../../types.js" */
/** @import { Editing } from "./editing.js" */

import { contentOf } from "../../model/rule-edits.js";
import { placeAfterStep, placeOf } from "../../logic/rule-order.js";
import { count, number } from "../../logic/words.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icon.js";
import { byline, evidence } from "../../ui/lesson.js";
import { neverApplies, ruleName, ruleSentence } from "../../ui/rule.js";

/** @typedef {{rules: ListedRule[], at: number, isSettled: boolean, isWanted: boolean}} Place */

/** @param {Session} session @param {Editing} editing @param {Place} place */
export function ruleRow(session, editing, place) {
  const { rules, at, isSettled, isWanted } = place;
  const rule = rules[at];
  // A place is named by a neighbour, so the list must show the last edit before the next is made.
  const off = !isSettled || editing.isOpen;
  const editor = editing.of(rule);
  return h(
    "li.listed-rule",
    { key: rule.id, class: isWanted && "wanted" },
    h("span.position", {}, at + 1),
    h("div.says", {}, h("p", {}, ruleSentence(session, rule)), record(rule)),
    session.mayTeach && tools(session, editing, place, off),
    h(
      "div.more",
      {},
      !editor && neverApplies(session, rule.covered_by, remedy(session, place, off)),
      rule.contested && contest(session, editing, rule, off),
      editor,
    ),
  );
}

/** @param {ListedRule} rule */
function record(rule) {
  const use = `${rule.action === undefined ? "Held in" : "Made"} ${count(rule.uses, "decision")}`;
  const facts = [
    rule.uses > 0 ? use : "No use yet",
    `${count(rule.for, "answer")} for, ${number(rule.against)} against`,
    rule.overruled > 0 && `overrules ${count(rule.overruled, "lesson")}`,
    byline(rule),
  ];
  return h("small.muted", {}, facts.filter(Boolean).join(" · "));
}

/** @param {Session} session @param {Editing} editing @param {Place} place @param {boolean} off */
function tools({ ruleEdits }, editing, { rules, at }, off) {
  const rule = rules[at];
  const step = (/** @type {"up" | "down"} */ way) => {
    const to = placeAfterStep(rules, at, way === "up" ? -1 : 1);
    const move = () => to !== undefined && ruleEdits.move(rule, placeOf(rules, at), to);
    const label = [icon(way), h("span.unseen", {}, `Move ${way}`)];
    return button(label, move, { look: "quiet", off: off || to === undefined });
  };
  const undo = () => ruleEdits.undoRule(rule);
  return h(
    "div.row.tools",
    {},
    step("up"),
    step("down"),
    button("Change", () => editing.change(rule), { off }),
    button(rule.replaces?.length ? "Undo change" : "Undo", undo, { off }),
  );
}

/** Offers to put a rule before those that cover it. No place frees it from a `never`. @param {Session} session @param {Place} place @param {boolean} off */
function remedy(session, { rules, at }, off) {
  const rule = rules[at];
  if (!session.mayTeach || rule.covered_by.length === 0) return null;
  const first = rules.find(
    ({ id, action }) => action !== undefined && rule.covered_by.includes(id),
  );
  if (!first) return null;
  const move = () => session.ruleEdits.move(rule, placeOf(rules, at), first.id);
  return button(`Move it before ${ruleName(session, first.id)}`, move, { look: "link", off });
}

/** @param {Session} session @param {Editing} editing @param {ListedRule} rule @param {boolean} off */
function contest(session, editing, rule, off) {
  const { narrower, objections } = rule;
  const offer = narrower && [
    h("h3.caption", {}, "A narrower rule that fits"),
    h("p", {}, ruleSentence(session, narrower)),
    h("small.muted", {}, "Robots then ask about the states that it gives up."),
    session.mayTeach &&
      h(
        "div.row",
        {},
        button(
          "Use the narrower rule",
          () => session.ruleEdits.teach({ ...contentOf(narrower), replaces: [rule.id] }),
          { look: "primary", off },
        ),
        button("Adjust it first", () => editing.change(rule, narrower), { off }),
      ),
  ];
  const none =
    "No simple condition parts these answers from the rest. Change the rule, or undo it.";
  return h(
    "div.contest",
    {},
    h(
      "p.lead",
      {},
      h("span.tag.warn", {}, icon("warning"), " Contested"),
      " Answers have gone against it, and stood on a second look. It still decides.",
    ),
    h("div", {}, h("h3.caption", {}, "Answers against it"), evidence(session, objections)),
    h("div.offer", {}, offer || h("p.muted", {}, none)),
  );
}
