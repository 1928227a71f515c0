// The answers given in this tab, each followed until it is saved or refused. Every way of
// teaching ends here.

/** @import { Api, HubError } from "../hub/api.js" */
/** @import { Draft, Lesson, Snapshot } from "../types.js" */

import { redraw } from "../redraw.js";
import { deliver } from "./deliver.js";

const KEPT = 30;
const UNSENT = "tutela.unsent";

/**
 * @typedef {object} Answer
 * @property {string} id The lesson's. A retry keeps it, and so teaches nothing twice.
 * @property {Draft} lesson
 * @property {"pending" | "saved" | "conflict" | "refused" | "undoing" | "undone"} status
 * @property {number} [at] When the teacher last acted on it.
 * @property {Promise<void>} [sent] Resolves when it is no longer pending.
 * @property {HubError} [error]
 * @property {number} [revision]
 * @property {string} [chose] What the robot had chosen, if this answered a check.
 * @property {string} [confirms] The lesson that this confirms, if it only says that again.
 * @property {boolean} [isSecondLook] Whether it is another answer than its second look's lesson.
 * @property {number} [freed]
 * @property {string} [drift] The feature whose drift keeps the robot waiting.
 */

export class Answers {
  /** Newest first. @type {Answer[]} */
  list = [];
  #api;

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
  }

  /** Sends again what was still pending when the tab was reloaded. */
  resume() {
    /** @type {{id: string, lesson: Draft, confirms?: string}[]} */
    const unsent = JSON.parse(sessionStorage.getItem(UNSENT) ?? "[]");
    for (const { id, lesson, confirms } of unsent.reverse()) this.#start(id, lesson, 0, confirms);
  }

  /**
   * @param {Draft} lesson
   * @param {number} [seen] The revision up to which the teacher was shown this state's lessons.
   *   Those are replaced at once; any other contradiction is put to the teacher.
   */
  teach(lesson, seen = 0) {
    return this.#start(crypto.randomUUID(), lesson, seen);
  }

  /** Says that a lesson is right. @param {Draft & {id: string}} stored */
  confirm({ id, role, robot, state, allowed, action, also }) {
    return this.#start(crypto.randomUUID(), { role, robot, state, allowed, action, also }, 0, id);
  }

  /** Gives up an answer for the lesson that it contradicts. @param {Answer} answer */
  giveWay(answer) {
    this.drop(answer);
    const kept = answer.error?.lessons[0];
    if (answer.isSecondLook && kept) this.confirm(kept);
  }

  /** Teaches a refused or undone answer anew, in place of any that it contradicted. @param {Answer} answer */
  insist(answer) {
    this.drop(answer);
    const lesson = replacing(answer.lesson, answer.error?.conflicts ?? []);
    const confirms = answer.status === "conflict" ? undefined : answer.confirms;
    this.#start(crypto.randomUUID(), lesson, 0, confirms);
  }

  /** @param {Answer} answer */
  drop(answer) {
    this.list = this.list.filter((other) => other !== answer);
  }

  /** @param {Answer} answer */
  async undo(answer) {
    await answer.sent;
    if (answer.status !== "saved") return;
    this.list = [answer, ...this.list.filter((other) => other !== answer)];
    this.#set(answer, { status: "undoing", error: undefined, at: performance.now() });
    const { error } = await deliver(this.#api, "DELETE", `lessons/${answer.id}`);
    this.#set(answer, { status: error ? "saved" : "undone", error });
  }

  /** Undoes anyone's lesson, and keeps it at hand to be taught again. @param {Lesson} stored */
  undoLesson({ id, role, robot, state, allowed, action, also }) {
    const lesson = { role, robot, state, allowed, action, also };
    this.undo(this.list.find((answer) => answer.id === id) ?? { id, lesson, status: "saved" });
  }

  /** Notes what the saved answers did for the fleet. @param {Snapshot} snapshot */
  observe({ freed, drift }) {
    for (const answer of this.list) {
      const its = (/** @type {{revision: number}} */ entry) => entry.revision === answer.revision;
      answer.freed = freed.find(its)?.robots ?? answer.freed;
      answer.drift = drift.find(its)?.feature;
    }
  }

  /** @param {string} id @param {Draft} lesson @param {number} seen @param {string} [confirms] */
  #start(id, lesson, seen, confirms) {
    /** @type {Answer} */
    const answer = { id, lesson, confirms, status: "pending", at: performance.now() };
    this.list = [answer, ...this.list.filter((old, at) => at < KEPT || needsAttention(old))];
    this.#set(answer, { sent: this.#send(answer, seen) });
    return answer;
  }

  /** @param {Answer} answer @param {number} seen @returns {Promise<void>} */
  async #send(answer, seen) {
    const { reply, error } = await (answer.confirms
      ? deliver(this.#api, "PUT", `confirmations/${answer.id}`, { lesson: answer.confirms })
      : deliver(this.#api, "PUT", `lessons/${answer.id}`, answer.lesson));
    if (!error) {
      const { revision, chose, confirms } = reply;
      this.#set(answer, { status: "saved", revision, chose, confirms });
    } else if (error.conflicts.length === 0) {
      this.#set(answer, { status: "refused", error });
    } else if (seen > 0 && error.lessons.every(({ revision }) => revision <= seen)) {
      this.#set(answer, { lesson: replacing(answer.lesson, error.conflicts) });
      await this.#send(answer, 0);
    } else {
      this.#set(answer, { status: "conflict", error });
    }
  }

  /** @param {Answer} answer @param {Partial<Answer>} change */
  #set(answer, change) {
    Object.assign(answer, change);
    const unsent = this.list.filter(({ status }) => status === "pending");
    sessionStorage.setItem(
      UNSENT,
      JSON.stringify(unsent.map(({ id, lesson, confirms }) => ({ id, lesson, confirms }))),
    );
    redraw();
  }
}

/** Whether an answer must stay in view, as it has not ended well yet. @param {Pick<Answer, "status" | "error">} answer */
export function needsAttention({ status, error }) {
  return error !== undefined || status === "pending" || status === "undoing";
}

/** @param {Draft} lesson @param {string[]} ids @returns {Draft} */
function replacing(lesson, ids) {
  return { ...lesson, replaces: [...new Set([...(lesson.replaces ?? []), ...ids])] };
}
