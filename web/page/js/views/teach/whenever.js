// The rule that the teacher writes on a card, in place of answering it.

/** @import { QuestionHold } from "../../model/question-hold.js" */
/** @import { Session } from "../../model/session.js" */
/** @import { Question } from "../../types.js" */
/** @import { Child } from "../../ui/dom.js" */

import { RULE_KEY } from "../../logic/keys.js";
import { RuleDraft } from "../../logic/rule-draft.js";
import { button } from "../../ui/controls.js";
import { ruleEditor } from "../../ui/rule-editor/index.js";

export class Whenever {
  /** @type {{question: string, draw: () => Child} | undefined} */
  #open;
  #session;
  #hold;

  /** @param {Session} session @param {QuestionHold} hold */
  constructor(session, hold) {
    this.#session = session;
    this.#hold = hold;
  }

  /** The editor, if one is open on this question. @param {Question} question */
  editor({ id }) {
    return this.#open?.question === id ? this.#open.draw() : null;
  }

  /** @param {Question} question @param {boolean} off */
  opener(question, off) {
    const options = { look: "whenever", shortcut: RULE_KEY, off };
    return button("Whenever…", () => this.#begin(question), options);
  }

  /** @param {Question} question */
  #begin(question) {
    const role = this.#session.role(question.role);
    if (!role) return;
    this.#session.selection.cancel();
    const draw = ruleEditor(this.#session, new RuleDraft(question, role, question), (rule) => {
      this.#open = undefined;
      if (rule) this.#hold.answerByRule(rule);
    });
    this.#open = { question: question.id, draw };
  }
}
