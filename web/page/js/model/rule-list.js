// The hub's live rules, which several views read.

/** @import { ListedRule } from "../types.js" */
/** @import { Session } from "./session.js" */

import { every, Remote } from "./remote.js";

const POLL_MS = 2000;

export class RuleList {
  /** @type {Remote<string, {rules: ListedRule[], seen: number}>} */
  #remote;
  #session;
  #poll = 0;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#remote = new Remote(async (path) => {
      const seen = this.#revision;
      return { ...(await session.api.get(path)), seen };
    });
  }

  get #revision() {
    return Math.max(this.#session.status.revision, this.#session.deeds.revision);
  }

  /** `isSettled` once the list shows every edit made in this tab. */
  read() {
    const { deeds, ruleEdits } = this.#session;
    const { value, error } = this.#remote.read("rules", `${this.#revision} ${this.#poll}`);
    const isSettled = !ruleEdits.isBusy && (value?.seen ?? -1) >= deeds.revision;
    return { rules: value?.rules, error, isSettled };
  }

  /** As `read`, for a view that shows the rules' use, which grows without a new revision. */
  watch() {
    if (!document.hidden) this.#poll = every(POLL_MS);
    return this.read();
  }

  /** The rules as last read. It asks nothing of a hub that has none. */
  get known() {
    return this.#session.status.rules > 0 ? (this.read().rules ?? []) : [];
  }

  /** @param {string} role */
  of(role) {
    return this.known.filter((rule) => rule.role === role);
  }
}
