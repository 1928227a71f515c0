// What every view shares: who is here, the task, the fleet as last heard of, and the answers.

/** @import { Api } from "../hub/api.js" */
/** @import { Answer } from "./answers.js" */
/** @import { RuleEdit } from "./rule-edits.js" */
/** @import { Me, Role, Snapshot, Task } from "../types.js" */

import { HubError } from "../hub/api.js";
import { redraw } from "../redraw.js";
import { assignKeys } from "../logic/keys.js";
import { Answers } from "./answers.js";
import { RuleEdits } from "./rule-edits.js";
import { RuleList } from "./rule-list.js";
import { Selection } from "./selection.js";

/**
 * The outcome of a command, with what the teacher can do about it.
 * @typedef {{text: string, failed?: boolean, offer?: {label: string, run: () => unknown}}} Notice
 */

/** @typedef {Answer | RuleEdit} Deed */

export class Session {
  online = true;
  selection = new Selection();
  /** @type {Notice | null} */
  notice = null;

  /** @param {Api} api @param {Me} me @param {Task} task @param {Snapshot} live */
  constructor(api, me, task, live) {
    this.api = api;
    this.me = me;
    this.task = task;
    this.live = live;
    this.keys = assignKeys(task);
    this.answers = new Answers(api);
    this.answers.resume();
    this.ruleEdits = new RuleEdits(api);
    this.ruleEdits.resume();
    this.ruleList = new RuleList(this);
  }

  /** What the teacher has done in this tab, newest first. @returns {Deed[]} */
  get history() {
    const deeds = [...this.answers.list, ...this.ruleEdits.list];
    return deeds.sort((one, other) => (other.at ?? 0) - (one.at ?? 0));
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
    this.online = true;
    this.answers.observe(live);
  }

  /** Runs a command, and tells the teacher how it went. @param {() => Promise<Notice | void>} command */
  async attempt(command) {
    try {
      this.notice = (await command()) ?? null;
    } catch (thrown) {
      this.notice = { text: HubError.from(thrown).message, failed: true };
    }
    redraw();
  }

  /** @param {boolean} paused @param {string} [robot] Without one, the whole fleet. */
  pause(paused, robot) {
    return this.attempt(async () => {
      await this.api.send("PUT", "pause", { paused, robot });
    });
  }

  /** @param {string} robot */
  retire(robot) {
    return this.attempt(async () => {
      await this.api.send("DELETE", `robots/${encodeURIComponent(robot)}`);
      return { text: `Retired ${robot}. It rejoins by itself if it is ever heard again.` };
    });
  }
}
