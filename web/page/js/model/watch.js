// One robot, watched: asking for it keeps its full timeline.

/** @import { Api } from "../hub/api.js" */
/** @import { RobotDetail } from "../types.js" */

import { every, Remote } from "./remote.js";

const POLL_MS = 200;

export class Watch {
  /** @type {Remote<string, RobotDetail>} */
  #remote;

  /** @param {Api} api */
  constructor(api) {
    this.#remote = new Remote((name) => api.get(`robots/${encodeURIComponent(name)}`));
  }

  /** @param {string} name */
  read(name) {
    return this.#remote.read(name, document.hidden ? 0 : every(POLL_MS));
  }
}
