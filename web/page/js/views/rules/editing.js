// The one editor that is open in the Rules view, on a new rule or in the place of an old one.

/** @import { Session } from "../../model/session.js" */
/** @import { ListedRule, Rule } from "../../types.js" */
/** @import { Child } from "../../ui/dom.js" */

import { RuleDraft } from "../../logic/rule-draft.js";
import { h } from "../../ui/dom.js";
import { ruleEditor } from "../../ui/rule-editor/index.js";
import { caution } from "../../ui/rule.js";

export class Editing {
  /** @type {{draft: RuleDraft, draw: () => Child, isOrphan?: boolean} | undefined} */
  #open;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  get isOpen() {
    return this.#open !== undefined;
  }

  /** @param {string} role */
  add(role) {
    this.#begin({ role });
  }

  /** @param {ListedRule} rule @param {Rule} [start] What it says at first. */
  change(rule, start = rule) {
    const draft = this.#begin(rule);
    if (!draft) return;
    draft.take(start);
    draft.replaces = rule.id;
  }

  /** If the rule that is being changed has gone, the draft lives on as a new one. @param {ListedRule[]} rules */
  follow(rules) {
    const replaces = this.#open?.draft.replaces;
    if (!this.#open || !replaces || rules.some(({ id }) => id === replaces)) return;
    this.#open.draft.replaces = undefined;
    this.#open.isOrphan = true;
  }

  /** @param {string} role */
  ofNew(role) {
    if (this.#open?.draft.role !== role || this.#open.draft.replaces) return null;
    const gone =
      "Someone has undone or changed this rule meanwhile. Saving adds yours as a new one.";
    return h("div.stack", {}, this.#open.isOrphan && caution(gone), this.#open.draw());
  }

  /** @param {ListedRule} rule */
  of(rule) {
    return this.#open?.draft.replaces === rule.id ? this.#open.draw() : null;
  }

  /** @param {{role: string, robot?: string | null}} whose */
  #begin(whose) {
    const role = this.#session.role(whose.role);
    if (!role) return undefined;
    const draft = new RuleDraft(whose, role);
    const draw = ruleEditor(this.#session, draft, (rule) => {
      if (rule) this.#session.ruleEdits.teach(rule);
      this.#open = undefined;
    });
    this.#open = { draft, draw };
    return draft;
  }
}
