// What every view shares: who is here, the task, the fleet as last heard of, and the answers.

/** @import { Api } from "../hub/api.js" */
/** @import { Me, Role, Snapshot, Task } from "../types.js" */
/** @import { Sign } from "../ui/icon.js" */
/** @import { Unsent } from "./unsent.js" */

import { HubError } from "../hub/api.js";
import { redraw } from "../redraw.js";
import { assignKeys } from "../logic/keys.js";
import { Answers } from "./answers.js";
import { Deeds } from "./deeds.js";
import { RuleEdits } from "./rule-edits.js";
import { RuleList } from "./rule-list.js";
import { Selection } from "./selection.js";

/**
 * The outcome of a command, with what the teacher can do about it.
 * @typedef {object} Notice
 * @property {string} text
 * @property {boolean} [failed]
 * @property {Sign} [sign]
 * @property {{label: string, run: () => unknown}} [offer]
 * @property {boolean} [stays] Whether it outlasts a command that has nothing to say.
 * @property {string} [onReturn] What it says once the hub is back.
 * @property {() => boolean} [isOver] Whether it has stopped being true.
 */

export class Session {
  online = true;
  selection = new Selection();
  /** @type {Notice | null} */
  notice = null;

  /** @param {Api} api @param {Unsent} unsent @param {Me} me @param {Task} task @param {Snapshot} live */
  constructor(api, unsent, me, task, live) {
    this.api = api;
    this.me = me;
    this.task = task;
    this.live = live;
    this.keys = assignKeys(task);
    this.deeds = new Deeds(api, unsent);
    this.answers = new Answers(this.deeds);
    this.ruleEdits = new RuleEdits(this.deeds);
    this.ruleList = new RuleList(this);
  }

  get status() {
    return this.live.status;
  }

  get mayTeach() {
    return this.me.role !== "viewer";
  }

  /** @param {string} name @returns {Role | undefined} */
  role(name) {
    return Object.hasOwn(this.task.roles, name) ? this.task.roles[name] : undefined;
  }

  /** @param {Task} task @param {Snapshot} live */
  hear(task, live) {
    if (task !== this.task) this.keys = assignKeys(task, this.keys);
    this.task = task;
    this.live = live;
    this.deeds.observe(live, !this.online);
    if (this.notice?.isOver?.()) this.notice = null;
    if (this.notice?.onReturn && !this.online) this.notice.text = this.notice.onReturn;
    this.online = true;
  }

  /**
   * Runs a command, and tells the teacher how it went.
   * @param {string} failure What to say if it fails, before the cause.
   * @param {() => Promise<Notice | void>} command
   * @param {Partial<Notice>} [ifFailed] More for the notice of a failure.
   */
  async attempt(failure, command, ifFailed) {
    try {
      this.notice = (await command()) ?? (this.notice?.stays ? this.notice : null);
      redraw();
    } catch (thrown) {
      this.fail(failure, thrown, ifFailed);
    }
  }

  /** Tells the teacher what failed, and why. @param {string} failure @param {unknown} thrown @param {Partial<Notice>} [more] */
  fail(failure, thrown, more) {
    const { passing, message } = HubError.from(thrown);
    const text = `${failure}: ${passing ? "the hub could not be reached." : message}`;
    const onReturn = passing ? `${failure} while the hub was away. The hub is back.` : undefined;
    this.notice = { text, onReturn, failed: true, ...more };
    redraw();
  }

  /** @param {boolean} paused @param {string} [robot] Without one, the whole fleet. @returns {Promise<void>} */
  pause(paused, robot) {
    const failure = `${robot ?? "The fleet"} was not ${paused ? "paused" : "resumed"}`;
    const send = async () => void (await this.api.send("PUT", "pause", { paused, robot }));
    return this.attempt(failure, send, {
      offer: { label: "Try again", run: () => this.pause(paused, robot) },
      isOver: () => this.isPaused(robot) === paused,
    });
  }

  /** @param {string} [robot] Without one, the whole fleet. */
  isPaused(robot) {
    return robot === undefined ? this.status.paused : this.status.paused_robots.includes(robot);
  }

  /** @param {string} robot */
  retire(robot) {
    return this.attempt(`${robot} was not retired`, async () => {
      await this.api.send("DELETE", `robots/${encodeURIComponent(robot)}`);
      return { text: `Retired ${robot}. It rejoins by itself if it is ever heard again.` };
    });
  }
}
