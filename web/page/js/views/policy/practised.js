// The policy of a role that learns from rewards: the table that one of its robots acts on.

/** @import { Session } from "../../model/session.js" */
/** @import { State } from "../../types.js" */

import { Pool } from "../../model/pool.js";
import { every } from "../../model/remote.js";
import { QTable } from "../../ui/q-table.js";
import { RobotChooser } from "../../ui/robot-chooser.js";

const POLL_MS = 2000;

export class PractisedPolicy {
  /** @type {{robot: string, table: QTable} | undefined} */
  #chosen;
  #session;
  #role;
  #chooser;
  #pool;

  /** @param {Session} session @param {string} role */
  constructor(session, role) {
    this.#session = session;
    this.#role = role;
    this.#chooser = new RobotChooser(session, role);
    this.#pool = new Pool(session, role);
  }

  /** Empty until a robot has connected. */
  get robot() {
    const first = !this.#chosen && this.#chooser.first();
    if (first) this.#choose(first);
    return this.#chosen?.robot ?? "";
  }

  /** @param {string} robot */
  #choose(robot) {
    this.#chosen = { robot, table: new QTable(this.#session, this.#role, robot, this.#pool) };
  }

  chooser() {
    return this.#chooser.draw(this.robot, (robot) => this.#choose(robot));
  }

  /** @param {(state: State) => unknown} choose */
  table(choose) {
    return this.#chosen?.table.draw(version(), choose);
  }

  /** @param {State} state */
  choice(state) {
    return this.#chosen?.table.choice({ state }, version());
  }
}

function version() {
  return document.hidden ? 0 : every(POLL_MS);
}
