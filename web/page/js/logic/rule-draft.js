// A rule while it is edited.

/** @import { Feature, Question, Role, Rule } from "../types.js" */
/** @import { Clause } from "./clause.js" */

import { clauseFor, clauseOf, conditionOf, holds, problemOf } from "./clause.js";
import { tested } from "./scan.js";

export class RuleDraft {
  /** @type {Clause[]} */
  clauses = [];
  /** In the order in which robots try them. @type {string[]} */
  actions = [];
  isNever = false;
  /** Whether it goes before the role's other rules. */
  isFirst = false;
  /** The rule that it changes. @type {string | undefined} */
  replaces;
  /** The rule that it must go before, to decide on its card. @type {string | undefined} */
  #before;
  #features;

  /**
   * @param {{role: string, robot?: string | null}} whose
   * @param {Role} role
   * @param {Question} [question] The card that it is written on.
   */
  constructor(whose, role, question) {
    this.role = whose.role;
    this.robot = whose.robot ?? null;
    this.question = question;
    this.#features = role.features;
    // A rule covers no state with an unknown that it does not name.
    for (const feature of role.features) {
      if (this.reading(feature) === null) this.toggleFeature(feature);
    }
  }

  /** The value on the card, if there is a card. @param {Feature} feature */
  reading({ name }) {
    const state = this.question?.state ?? {};
    return Object.hasOwn(state, name) ? state[name] : undefined;
  }

  /** Takes over what another rule says. @param {Rule} rule */
  take({ when, action, also = [], never = [], before }) {
    this.#before = before ?? undefined;
    this.clauses = when.flatMap((condition) => {
      const feature = this.#features.find(({ name }) => name === condition.feature);
      return feature ? [clauseOf(feature, condition, this.reading(feature))] : [];
    });
    this.isNever = action === undefined;
    this.actions = action === undefined ? never : [action, ...also];
  }

  /** @param {Feature} feature */
  tests(feature) {
    return this.clauses.some((clause) => clause.feature.name === feature.name);
  }

  /** @param {Feature} feature */
  toggleFeature(feature) {
    this.clauses = this.tests(feature)
      ? this.clauses.filter((clause) => clause.feature.name !== feature.name)
      : [...this.clauses, clauseFor(feature, this.reading(feature))];
  }

  /** Adds one more condition on a scan. @param {Feature} feature */
  addWedge(feature) {
    this.clauses.push(clauseFor(feature, this.reading(feature)));
  }

  /** @param {string} action */
  toggleAction(action) {
    const others = this.actions.filter((other) => other !== action);
    this.actions = this.actions.includes(action) ? others : [...others, action];
  }

  /** What was picked to be done must not turn into what is forbidden. @param {boolean} isNever */
  setNever(isNever) {
    if (isNever !== this.isNever) this.actions = [];
    this.isNever = isNever;
  }

  /** What the teacher must still do before this is a rule. */
  get problem() {
    const pick = this.isNever ? "Pick what a robot must never do." : "Pick what to do.";
    return this.clauses.map(problemOf).find(Boolean) ?? (this.actions.length ? undefined : pick);
  }

  /** Whether the state on its card is one that the rule says nothing about. */
  get missesCard() {
    const when = this.clauses.map(conditionOf);
    return Object.entries(this.question?.state ?? {}).some(([name, value]) => {
      const conditions = when.filter(({ feature }) => feature === name);
      if (value === null && this.isNever) return false;
      if (value === null && conditions.length === 0) return true;
      const feature = this.#features.find((feature) => feature.name === name);
      return !conditions.every((condition) =>
        holds(condition, (feature ? tested(feature, value, condition.degrees) : value) ?? null),
      );
    });
  }

  /** @param {string} [first] The id of the role's first rule. @returns {Rule | undefined} */
  rule(first) {
    if (this.problem) return undefined;
    const [action, ...also] = this.actions;
    return {
      role: this.role,
      robot: this.robot || null,
      when: this.clauses.map(conditionOf),
      ...(this.isNever ? { never: this.actions } : { action, also }),
      before: this.isFirst && !this.isNever ? first : this.#before,
      replaces: this.replaces ? [this.replaces] : [],
      question: this.question?.id,
    };
  }
}
