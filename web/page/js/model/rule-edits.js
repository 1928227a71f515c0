// The ways to teach, move and undo a rule.

/** @import { RuleEdit } from "../logic/deed.js" */
/** @import { ListedRule, Rule } from "../types.js" */
/** @import { Deeds } from "./deeds.js" */

import { isUnsent } from "../logic/deed.js";

export class RuleEdits {
  #deeds;

  /** @param {Deeds} deeds */
  constructor(deeds) {
    this.#deeds = deeds;
  }

  get isBusy() {
    return this.#deeds.list.some((deed) => "rule" in deed && isUnsent(deed));
  }

  /** @param {Rule} rule @returns {RuleEdit} */
  teach(rule) {
    return this.#deeds.add({ id: crypto.randomUUID(), rule, status: "pending" });
  }

  /** @param {ListedRule} rule @param {string | null} from @param {string | null} to */
  move(rule, from, to) {
    this.#deeds.add({ id: rule.id, rule, move: { from, to }, status: "pending" });
  }

  /** Makes an edit that the hub lacks anew. @param {RuleEdit} edit */
  insist(edit) {
    const { id, rule, move } = edit;
    this.#deeds.drop(edit);
    this.#deeds.add({ id: move ? id : crypto.randomUUID(), rule, move, status: "pending" });
  }

  /** Undoes anyone's rule. @param {ListedRule} listed */
  undoRule(listed) {
    const rule = { ...contentOf(listed), replaces: listed.replaces };
    this.#deeds.undoStored({ id: listed.id, rule, status: "saved" });
  }
}

/** What a rule says, without its place, its history or its record. @param {Rule} rule @returns {Rule} */
export function contentOf({ role, robot, when, action, also, never, met }) {
  return { role, robot, when, action, also, never, met };
}
