// The teacher at the controls of one robot. It moves while something is held, and else stands.

/** @import { Session } from "./session.js" */

import { redraw } from "../redraw.js";

/** A guide lapses in under half a second, so one slow renewal must still leave time. */
const RENEW_MS = 100;
/** If the page stalls or is cut off, the robot stands for this long before it goes on alone. */
const THEN_WAIT_MS = 30_000;

/** @typedef {{action: string, teach: boolean}} Order */

export class Driver {
  /** Set while the teacher has the controls. @type {{teach: boolean, rest: string} | undefined} */
  controls;
  /** The action of each key, finger or gamepad that is down, the latest last. @type {Map<string, string>} */
  #held = new Map();
  /** The guide that the robot was last known to have. @type {Order | undefined} */
  #given;
  /** The request under way. @type {Promise<void> | undefined} */
  #sending;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #renewals;
  #session;
  #robot;

  /** @param {Session} session @param {string} robot */
  constructor(session, robot) {
    this.#session = session;
    this.#robot = robot;
  }

  /** The action that the teacher is holding. */
  get action() {
    return [...this.#held.values()].at(-1);
  }

  /** @param {boolean} teach @param {string} rest What the robot does while nothing is held. */
  take(teach, rest) {
    this.controls = { teach, rest };
    this.#given = undefined;
    this.#renewals ??= setInterval(() => this.#send(), RENEW_MS);
    this.#send();
  }

  /** Notes what an input holds now. @param {string} input @param {string | undefined} action */
  hold(input, action) {
    if (!this.controls || this.#held.get(input) === action) return;
    this.#held.delete(input);
    if (action !== undefined) this.#held.set(input, action);
    this.#send();
    redraw();
  }

  letGo() {
    for (const input of [...this.#held.keys()]) this.hold(input, undefined);
  }

  /** The robot decides for itself again. */
  handBack() {
    const rest = this.#drop();
    if (rest !== undefined)
      this.#session.attempt("The controls were not handed back", () => this.#release(rest));
  }

  /** Nobody is watching the robot any more, so it must not set off by itself. */
  abandon() {
    const rest = this.#drop();
    if (rest === undefined) return;
    const session = this.#session;
    const robot = this.#robot;
    session.attempt(`${robot} was not paused when you left its controls`, async () => {
      await session.api.send("PUT", "pause", { paused: true, robot });
      await this.#release(rest);
      const offer = { label: "Resume it", run: () => session.pause(false, robot) };
      return { text: `Paused ${robot}, because you left while you had its controls.`, offer };
    });
  }

  /** Gives up the controls, and returns the robot's resting action if the teacher had them. */
  #drop() {
    const rest = this.controls?.rest;
    clearInterval(this.#renewals);
    this.#renewals = undefined;
    this.controls = undefined;
    this.#held.clear();
    return rest;
  }

  /** @param {string} action */
  async #release(action) {
    await this.#sending;
    if (!this.controls) await this.#put({ action, teach: false, for_ms: 0 });
  }

  /** @returns {Order | undefined} */
  get #wanted() {
    if (!this.controls) return undefined;
    const { action } = this;
    const { teach, rest } = this.controls;
    return action === undefined ? { action: rest, teach: false } : { action, teach };
  }

  /** Requests go one at a time, and each says what is wanted by then, so none queues up. */
  #send() {
    const wanted = this.#wanted;
    if (!wanted || this.#sending) return;
    this.#sending = this.#guide(wanted).then(() => {
      this.#sending = undefined;
      if (!isSame(wanted, this.#wanted)) this.#send();
    });
  }

  /** @param {Order} order */
  async #guide(order) {
    try {
      const renew = isSame(order, this.#given);
      const { guide } = await this.#put({ ...order, renew, then_wait_ms: THEN_WAIT_MS });
      this.#given = guide === null ? undefined : order;
    } catch (thrown) {
      if (this.#drop() === undefined) return;
      this.#session.fail("You have lost the controls", thrown);
    }
  }

  /** @param {object} body */
  #put(body) {
    return this.#session.api.send("PUT", `robots/${encodeURIComponent(this.#robot)}/guide`, body);
  }
}

/** @param {Order | undefined} one @param {Order | undefined} other */
function isSame(one, other) {
  return one?.action === other?.action && one?.teach === other?.teach;
}
