// This tab's place among the teachers: it takes a question from the hub, and holds it for as long
// as someone is here to answer.

/** @import { Card } from "../logic/question-card.js" */
/** @import { Question, Rule } from "../types.js" */
/** @import { Session } from "./session.js" */

import { redraw } from "../redraw.js";
import {
  awaitsLull,
  finish,
  inHand,
  isBlind,
  offer,
  READING_MS,
  show,
  update,
} from "../logic/question-card.js";
import { generalises, hearsTeam } from "../logic/progress.js";
import { preference } from "./preferences.js";
import { wait, waitUntil } from "./wait.js";

const SEAT = crypto.randomUUID();
const RENEW_MS = 1000;
const LOOK_MS = 200;
/** A teacher who has not stirred for this long leaves the question to others. */
const AWAY_MS = 60_000;
const SKIPPED_MS = 20_000;
/** How long robots may take to withdraw a question that was answered. */
const ANSWERED_MS = 1500;
/** How long the next card waits to hear which other questions an answer has settled. */
const RIPPLE_MS = 600;
/** How long it waits for a freed robot's move, which may change what its teammates ask. */
const TEAM_MS = 1000;

let stirredAt = performance.now();
for (const type of ["keydown", "pointermove", "pointerdown"]) {
  addEventListener(type, () => (stirredAt = performance.now()));
}

/** Whether it is optional, and the teacher would rather watch. @param {Question} question */
function isUnwanted({ waiting }) {
  return waiting === 0 && preference("optional") === "hidden";
}

export class QuestionHold {
  /** @type {Card | null} */
  card = null;
  /** Questions not to take, and until when. @type {Map<string, number>} */
  #passed = new Map();
  /** The revision at which the card was shown. */
  #seen = 0;
  #askedAt = -Infinity;
  /** When the teacher last answered a robot that waited. */
  #helpedAt = -Infinity;
  #asking = false;
  #saving = false;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** Called whenever the card is drawn, so that a seat which nobody sees holds nothing. */
  attend() {
    const now = performance.now();
    const { live, online } = this.#session;
    const keep = inHand(this.card);
    if (!online || document.hidden || this.#asking || this.#saving) return;
    const looking = keep === undefined && live.questions.length > 0;
    if (now - this.#askedAt >= (looking ? LOOK_MS : RENEW_MS)) this.#ask(keep);
  }

  /** @param {string} action @param {string[]} also */
  async answer(action, also) {
    const question = this.#finish(ANSWERED_MS, [action, ...also]);
    if (!question) return;
    const { id, role, robot, state, allowed, reason } = question;
    const lesson = { role, robot, state, allowed, action, also, question: id };
    const answer = this.#session.answers.teach(lesson, reason === "disputed" ? this.#seen : 0);
    if (!isBlind(question)) this.#helpedAt = performance.now();
    this.#saving = true;
    await this.#session.deeds.sent(answer);
    const described = this.#session.role(role);
    // The teacher first chooses between the two answers, which ends this second look.
    if (reason === "confirm" && answer.status === "conflict") {
      answer.isSecondLook = true;
      this.#passed.set(id, performance.now() + SKIPPED_MS);
    }
    if (answer.status === "saved" && !isBlind(question) && described) {
      if (generalises(described)) await waitUntil(() => answer.freed !== undefined, RIPPLE_MS);
      if (question.waiting > 0 && Object.values(this.#session.task.roles).some(hearsTeam))
        await this.#letTeamSettle();
    }
    this.#saving = false;
    redraw();
  }

  /** Waits a little for a new question, which shows that the freed robots have moved. */
  #letTeamSettle() {
    const ids = () => this.#session.live.questions.map(({ id }) => id);
    const known = ids();
    return waitUntil(() => ids().some((id) => !known.includes(id)), TEAM_MS);
  }

  /** Teaches a rule that was written on the card, and moves on. @param {Rule} rule */
  async answerByRule(rule) {
    // A question that no robot waits on may outlive the rule, and should not come straight back.
    this.#finish(this.card?.question.waiting ? ANSWERED_MS : SKIPPED_MS);
    const edit = this.#session.ruleEdits.teach(rule);
    if (!isBlind(this.card?.question)) this.#helpedAt = performance.now();
    this.#saving = true;
    await this.#session.deeds.sent(edit);
    if (edit.status === "saved") await wait(RIPPLE_MS);
    this.#saving = false;
    redraw();
  }

  /** Moves on without answering. */
  next() {
    this.#finish(this.card?.phase === "open" ? SKIPPED_MS : 0);
  }

  /** The teacher chooses a question from the queue. @param {Question} question */
  pick(question) {
    if (inHand(this.card) === question.id) return;
    this.#put(show(question, performance.now()));
    this.#askedAt = -Infinity;
  }

  /** @param {number} passMs @param {string[]} [actions] @returns The question, if the card listened. */
  #finish(passMs, actions) {
    const now = performance.now();
    const before = this.card;
    this.card = before && finish(before, now, actions);
    if (!before || this.card === before) return undefined;
    this.#passed.set(before.question.id, now + passMs);
    this.#askedAt = -Infinity;
    return before.question;
  }

  /** @param {string} [keep] */
  async #ask(keep) {
    const now = (this.#askedAt = performance.now());
    for (const [id, until] of this.#passed) if (until <= now) this.#passed.delete(id);
    const unwanted = this.#session.live.questions.filter(isUnwanted).map(({ id }) => id);
    const request = {
      seat: SEAT,
      keep,
      away: now - stirredAt > AWAY_MS,
      skip: [...this.#passed.keys(), ...unwanted],
    };
    this.#asking = true;
    // A failure needs no word here: the page says when the hub is gone, and this is asked again.
    const reply = await this.#session.api.send("POST", "questions/next", request).catch(() => null);
    this.#asking = false;
    if (!reply) return;
    if (keep === undefined)
      this.#put(offer(this.card, this.#timely(reply.question), performance.now()));
    else this.card = update(this.card, keep, reply.question, reply.taken_by ?? reply.answered_by);
    redraw();
  }

  /** The question, unless it is too soon for it. @param {Question | null} question */
  #timely(question) {
    if (!question || isUnwanted(question)) return null;
    const open = this.#session.live.questions.filter(({ id }) => !this.#passed.has(id));
    const isBeforeRobots = open[0]?.id === question.id && open.some(({ waiting }) => waiting > 0);
    const quietMs = performance.now() - this.#helpedAt;
    return awaitsLull(question, isBeforeRobots, quietMs) ? null : question;
  }

  /** @param {Card | null} card */
  #put(card) {
    if (card === this.card) return;
    this.card = card;
    this.#seen = this.#session.status.revision;
    setTimeout(redraw, READING_MS + 1);
  }
}
