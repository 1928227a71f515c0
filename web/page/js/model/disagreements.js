// The disagreements of shadow mode, and the one that the teacher is at. Like a question's card,
// that one changes only when the teacher moves on.

/** @import { Disagreement, DisagreementGroup } from "../types.js" */
/** @import { Session } from "./session.js" */

import { READING_MS } from "../logic/question-card.js";
import { redraw } from "../redraw.js";
import { every, Remote } from "./remote.js";

const POLL_MS = 3000;
/** The states listed of each group: at first, and when the teacher asks for more. */
const FEW = 6;
const MOST = 200;

/** A group's states, each with what the group says of it. @param {DisagreementGroup} group @returns {Disagreement[]} */
export function disagreementsOf({ role, did, action, settled, states }) {
  return states.map((state) => {
    const key = JSON.stringify([role, did, state.robot, state.state, state.allowed]);
    return { ...state, role, did, action, settled, key };
  });
}

export class Disagreements {
  /** @type {Disagreement | undefined} */
  current;
  #limit = FEW;
  #shownAt = 0;
  #isSaving = false;
  /** Whether the teacher has moved on. The current one stays in view until the next is known. */
  #isDone = false;
  /** How many changes were made here. A list from before the last is out of date. */
  #changes = 0;
  /** @type {Set<string>} */
  #skipped = new Set();
  /** @type {Remote<number, {groups: DisagreementGroup[], total: number}>} */
  #remote;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#remote = new Remote(() => session.api.get(`shadow?limit=${this.#limit}`));
  }

  /** Called at each drawing. */
  read() {
    const version = `${this.#session.status.revision} ${this.#limit} ${document.hidden || every(POLL_MS)}`;
    const { value, latest, error } = this.#remote.read(this.#changes, version);
    if (value && !this.#isSaving) this.#follow(value.groups);
    return { groups: latest?.groups, error };
  }

  get listsFew() {
    return this.#limit === FEW;
  }

  listMore() {
    this.#limit = MOST;
  }

  /** Whether a key or a tap counts as meant for the current one. */
  get listens() {
    return !this.#isSaving && !this.#isDone && performance.now() - this.#shownAt >= READING_MS;
  }

  /** @param {Disagreement | undefined} disagreement */
  pick(disagreement) {
    if (this.#isSaving) return;
    this.current = disagreement;
    this.#isDone = false;
    this.#shownAt = performance.now();
    setTimeout(redraw, READING_MS + 1);
  }

  skip() {
    if (this.current) this.#skipped.add(this.current.key);
    this.#isDone = true;
  }

  /** Teaches that these are right in the current state. @param {string} right @param {string[]} [also] */
  async settle(right, also = []) {
    if (!this.current || !this.listens) return;
    const { role, robot, state, allowed, action, lesson } = this.current;
    const draft = { role, robot, state, allowed, action: right, also };
    const { answers } = this.#session;
    const answer =
      lesson && right === action && also.length === 0
        ? answers.confirm({ ...draft, id: lesson })
        : answers.teach({ ...draft, replaces: lesson ? [lesson] : [] });
    this.#isSaving = true;
    await this.#session.deeds.sent(answer);
    this.#isSaving = false;
    this.refresh();
  }

  /** Moves on, once the list has been read again. */
  refresh() {
    this.#changes += 1;
    this.#isDone = true;
    redraw();
  }

  /** Takes the next one, once the teacher is done with the last. @param {DisagreementGroup[]} groups */
  #follow(groups) {
    if (this.current && !this.#isDone) return;
    const open = groups.filter(({ settled }) => !settled).flatMap(disagreementsOf);
    if (open.every(({ key }) => this.#skipped.has(key))) this.#skipped.clear();
    const next = open.find(({ key }) => !this.#skipped.has(key));
    if (next || this.current) this.pick(next);
  }
}
