// A role's pooled practice: the fleet's table, and whose shares are in it.

/** @import { Session } from "./session.js" */
/** @import { PoolState } from "../types.js" */

import { withQuery } from "../hub/api.js";
import { every, Remote } from "./remote.js";

const POLL_MS = 2000;

export class Pool {
  /** @type {Remote<null, PoolState>} */
  #remote;
  #session;
  #role;

  /** @param {Session} session @param {string} role */
  constructor(session, role) {
    this.#session = session;
    this.#role = role;
    this.#remote = new Remote(() => session.api.get(withQuery("pool", { role })));
  }

  get isUsed() {
    return this.#session.role(this.#role)?.q?.pooled === true;
  }

  /** @returns {{value?: PoolState, error?: import("../hub/api.js").HubError}} */
  read() {
    const version = `${this.#session.status.revision} ${document.hidden ? 0 : every(POLL_MS)}`;
    return this.isUsed ? this.#remote.read(null, version) : {};
  }

  /** @param {string} robot */
  isTakenOut(robot) {
    return this.read().value?.taken_out.includes(robot) ?? false;
  }

  /** @param {string} robot @returns {Promise<void>} */
  takeOut(robot) {
    return this.#session.attempt(`The share of ${robot} was not taken out`, async () => {
      await this.#session.api.send("DELETE", share(robot));
      const offer = { label: "Put it back", run: () => this.putBack(robot) };
      return { text: `The share of ${robot} is out of the pool.`, offer };
    });
  }

  /** @param {string} robot @returns {Promise<void>} */
  putBack(robot) {
    return this.#session.attempt(`The share of ${robot} was not put back`, async () => {
      await this.#session.api.send("PUT", share(robot));
      return { text: `The share of ${robot} is back in the pool.` };
    });
  }
}

/** @param {string} robot */
function share(robot) {
  return `robots/${encodeURIComponent(robot)}/share`;
}
