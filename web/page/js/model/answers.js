// The ways to give an answer, and to take one back. Every way of teaching a state ends here.

/** @import { Answer } from "../logic/deed.js" */
/** @import { Draft, Lesson } from "../types.js" */
/** @import { Deeds } from "./deeds.js" */

import { replacing } from "../logic/deed.js";

export class Answers {
  #deeds;

  /** @param {Deeds} deeds */
  constructor(deeds) {
    this.#deeds = deeds;
  }

  /**
   * @param {Draft} lesson
   * @param {number} [seen] The revision up to which the teacher was shown this state's lessons.
   *   Those are replaced at once; any other contradiction is put to the teacher.
   */
  teach(lesson, seen) {
    return this.#start({ lesson, seen });
  }

  /** Says that a lesson is right. @param {Draft & {id: string}} stored */
  confirm(stored) {
    return this.#start({ lesson: contentOf(stored), confirms: stored.id });
  }

  /** Gives up an answer for the lesson that it contradicts. @param {Answer} answer */
  giveWay(answer) {
    this.#deeds.drop(answer);
    const kept = answer.error?.lessons[0];
    if (answer.isSecondLook && kept) this.confirm(kept);
  }

  /** Gives an answer that the hub lacks anew, in place of any that it contradicted. @param {Answer} answer */
  insist(answer) {
    this.#deeds.drop(answer);
    const lesson = replacing(answer.lesson, answer.error?.conflicts ?? []);
    this.#start({ lesson, confirms: answer.status === "conflict" ? undefined : answer.confirms });
  }

  /** Undoes anyone's lesson. @param {Lesson} stored */
  undoLesson(stored) {
    this.#deeds.undoStored({ id: stored.id, lesson: contentOf(stored), status: "saved" });
  }

  /** @param {Pick<Answer, "lesson" | "seen" | "confirms">} given @returns {Answer} */
  #start(given) {
    return this.#deeds.add({ id: crypto.randomUUID(), ...given, status: "pending" });
  }
}

/** @param {Draft} stored @returns {Draft} */
function contentOf({ role, robot, state, allowed, action, also }) {
  return { role, robot, state, allowed, action, also };
}
