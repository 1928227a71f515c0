// The Q table that a robot acts on: its own or, in a pooled role, the fleet's.

/** @import { Pool } from "../model/pool.js" */
/** @import { Session } from "../model/session.js" */
/** @import { QRow, Situation, State } from "../types.js" */

import { withQuery } from "../hub/api.js";
import { every, Remote } from "../model/remote.js";
import { sameState } from "../logic/state.js";
import { count } from "../logic/words.js";
import { absent, button, panel, toggle } from "./controls.js";
import { h } from "./dom.js";
import { heatMap, isOverruled } from "./heat-map.js";

const RELEARNING_POLL_MS = 500;

export class QTable {
  /** @type {Remote<null, {practised: number, relearning: boolean, q: QRow[]}>} */
  #own;
  #isRelearning = false;
  /** Unless the teacher chooses, the fleet's table is on show once it has a state. @type {boolean | undefined} */
  #showsFleet;
  #session;
  #role;
  #robot;
  #pool;

  /** @param {Session} session @param {string} role @param {string} robot @param {Pool} pool */
  constructor(session, role, robot, pool) {
    this.#session = session;
    this.#role = role;
    this.#robot = robot;
    this.#pool = pool;
    const path = withQuery(`robots/${encodeURIComponent(robot)}/q`, { role });
    this.#own = new Remote(
      () => session.api.get(path),
      ({ status }) => status === 404,
    );
  }

  /**
   * What the table that is acted on says to do, if that is known and allowed.
   * @param {Pick<Situation, "state" | "allowed">} situation @param {unknown} version Changes when the robot ends a trial.
   */
  choice({ state, allowed }, version) {
    const rows = [true, false].flatMap((ofFleet) => this.#read(ofFleet, version).rows ?? []);
    const action = rows.find((row) => sameState(row.state, state))?.best;
    return action && allowed?.includes(action) !== false
      ? { robot: this.#robot, action }
      : undefined;
  }

  /** @param {unknown} version As above. @param {(state: State) => unknown} [choose] Takes a row that is clicked. */
  draw(version, choose) {
    const showsFleet =
      this.#pool.isUsed && (this.#showsFleet ?? Boolean(this.#pool.read().value?.q.length));
    const { rows, source, relearning, error } = this.#read(showsFleet, version);
    const overruled = rows && count(rows.filter(isOverruled).length, "state");
    const empty = h(
      "p.muted",
      {},
      showsFleet
        ? "It is empty until a robot has practised."
        : "It is empty until the first trial has ended.",
    );
    return panel(
      "Q table",
      rows && rows.length > 0 && `${source} · the teacher is overruled in ${overruled}`,
      this.#pool.read().value && this.#pooling(showsFleet),
      relearning &&
        h(
          "p.muted",
          { role: "status" },
          "This table is provisional, while the hub relearns after an undo or a redo.",
        ),
      !rows && absent(error),
      rows && (rows.length > 0 ? heatMap(rows, this.#session.role(this.#role), choose) : empty),
    );
  }

  /** @param {boolean} ofFleet @param {unknown} version */
  #read(ofFleet, version) {
    if (ofFleet) {
      const { value, error } = this.#pool.read();
      const source =
        value && `${count(value.trials, "practice trial")} of ${count(value.robots, "robot")}`;
      return { rows: value?.q, source, relearning: value?.relearning, error };
    }
    const again = this.#isRelearning && every(RELEARNING_POLL_MS);
    const { revision } = this.#session.status;
    const { value, error } = this.#own.read(null, `${revision} ${version} ${again}`);
    this.#isRelearning = value?.relearning ?? false;
    return {
      rows: value?.q,
      source: value && count(value.practised, "practice trial"),
      relearning: this.#isRelearning,
      error,
    };
  }

  /** @param {boolean} showsFleet */
  #pooling(showsFleet) {
    const robot = this.#robot;
    const isOut = this.#pool.isTakenOut(robot);
    const actsOn = [
      h("strong", {}, `${robot} chooses from the fleet's table`),
      ", and from its own in states that the fleet's lacks.",
      isOut && " Its share is taken out.",
    ];
    return h(
      "div.row",
      {},
      h("p.grow.acts-on", {}, actsOn),
      toggle("The fleet's table", showsFleet, () => (this.#showsFleet = true)),
      toggle("Its own table", !showsFleet, () => (this.#showsFleet = false)),
      this.#session.mayTeach &&
        (isOut
          ? button("Put its share back", () => this.#pool.putBack(robot))
          : button("Take its share out", () => this.#pool.takeOut(robot))),
    );
  }
}
