// The teacher's hand on one robot: a key press, and its renewal for as long as the page shows it.

/** @import { Session } from "./session.js" */

/** A page that crashes or is cut off leaves the robot running for no longer than this. */
const FOR_MS = 5000;
const RENEW_MS = 1000;

export class Guide {
  /** @type {string | null} */
  #action = null;
  #sentAt = 0;
  #unanswered = 0;
  /** Requests go one at a time, so that keys arrive in the order they were pressed. */
  #last = Promise.resolve();
  #session;
  #robot;

  /** @param {Session} session @param {string} robot */
  constructor(session, robot) {
    this.#session = session;
    this.#robot = robot;
  }

  /** @param {string} action */
  press(action) {
    this.#action = action;
    this.#send({ action, for_ms: FOR_MS });
  }

  /** Ends a guide, whoever gave it. @param {string | null | undefined} [held] */
  release(held) {
    const action = this.#action ?? held;
    this.#action = null;
    if (action) this.#send({ action, for_ms: 0, renew: true });
  }

  /** Call this at each drawing. A guide that its trial has ended is not given again. */
  hold() {
    const due = this.#unanswered === 0 && performance.now() - this.#sentAt > RENEW_MS;
    if (this.#action && due && !document.hidden) {
      this.#send({ action: this.#action, for_ms: FOR_MS, renew: true });
    }
  }

  /** @param {{action: string, for_ms: number, renew?: boolean}} body */
  #send(body) {
    const path = `robots/${encodeURIComponent(this.#robot)}/guide`;
    const request = async () => {
      let holds = false;
      try {
        holds = (await this.#session.api.sendLasting("PUT", path, body)).guide !== null;
      } finally {
        this.#unanswered -= 1;
        if (!holds && this.#unanswered === 0) this.#action = null;
      }
    };
    this.#sentAt = performance.now();
    this.#unanswered += 1;
    // A renewal that fails just lapses, and leaves the last notice standing.
    const run = () =>
      body.renew
        ? request().catch(() => {})
        : this.#session.attempt("The robot was not guided", request);
    this.#last = this.#last.then(run);
  }
}
