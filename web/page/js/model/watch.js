// One robot, watched: asking for it keeps its full timeline.

/** @import { Session } from "./session.js" */
/** @import { RobotDetail } from "../types.js" */

import { fleetSize } from "../logic/progress.js";
import { every, Remote } from "./remote.js";

const POLL_MS = 200;

export class Watch {
  /** @type {Remote<string, RobotDetail>} */
  #remote;
  #session;
  #isGone = false;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    const load = (/** @type {string} */ name) =>
      session.api.get(`robots/${encodeURIComponent(name)}`);
    this.#remote = new Remote(load, ({ status }) => status === 404);
  }

  /** A robot that the hub does not know is asked for again when the fleet changes. @param {string} name */
  read(name) {
    const { live, status } = this.#session;
    const isAwaited = this.#isGone && !live.robots.some((robot) => robot.name === name);
    const polled = document.hidden ? 0 : every(POLL_MS);
    const reply = this.#remote.read(name, isAwaited ? `of ${fleetSize(status.robots)}` : polled);
    this.#isGone = reply.error?.status === 404;
    return { ...reply, isGone: this.#isGone };
  }

  lookAgain() {
    this.#isGone = false;
  }
}
