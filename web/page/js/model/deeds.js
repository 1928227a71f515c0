// What the teacher has done in this tab. Each deed is sent, in order, until the hub says yes or
// no, and then follows what the hub says of it.

/** @import { Api } from "../hub/api.js" */
/** @import { Deed } from "../logic/deed.js" */
/** @import { Fate, Snapshot } from "../types.js" */
/** @import { Unsent } from "./unsent.js" */

import { HubError, withQuery } from "../hub/api.js";
import {
  fated,
  granted,
  hasFate,
  isTurnedDown,
  isUndone,
  isUnsent,
  needsAttention,
  refused,
  request,
} from "../logic/deed.js";
import { redraw } from "../redraw.js";
import { wait, waitUntil } from "./wait.js";

const KEPT = 30;
const RETRY_MS = 1000;

export class Deeds {
  /** The one that the teacher last acted on comes first. @type {Deed[]} */
  list = [];
  /** The last revision that they made. What was read from the hub before it is out of date. */
  revision = 0;
  #isSending = false;
  #isAsking = false;
  /** The hub's revision when their fates were last asked for. @type {number | undefined} */
  #askedAt;
  #api;
  #unsent;

  /** @param {Api} api @param {Unsent} unsent */
  constructor(api, unsent) {
    this.#api = api;
    this.#unsent = unsent;
    unsent.inherit((deeds) => deeds.reverse().forEach((deed) => this.add(deed)));
  }

  /** @template {Deed} D @param {D} deed */
  add(deed) {
    this.#putFirst(deed, {});
    return deed;
  }

  /** Resolves when the deed is no longer pending. @param {Deed} deed */
  sent(deed) {
    return waitUntil(() => deed.status !== "pending");
  }

  /** @param {Deed} deed */
  drop(deed) {
    this.list = this.list.filter((other) => other !== deed);
  }

  /** A pending deed is sent no more, but undone all the same, since it may have arrived. @param {Deed} deed */
  undo(deed) {
    if (isTurnedDown(deed)) this.drop(deed);
    else this.#putFirst(deed, { status: "undoing", error: undefined, undoneBy: undefined });
  }

  /** Undoes anyone's lesson or rule, and keeps it at hand to be brought back. @param {Deed} stored */
  undoStored(stored) {
    const own = this.list.find((deed) => deed.id === stored.id && hasFate(deed));
    this.undo(own ?? stored);
  }

  /** Takes a deed's undo back. @param {Deed} deed */
  bringBack(deed) {
    this.#putFirst(deed, { status: "returning", error: undefined });
  }

  /** The deed that the undo key is for. */
  get lastDone() {
    return this.list.find((deed) => !isUndone(deed));
  }

  /** @param {Snapshot} snapshot @param {boolean} wasAway Whether the hub may be another than before. */
  observe({ status, freed, drift }, wasAway) {
    for (const deed of this.list) {
      const its = (/** @type {{revision: number}} */ entry) => entry.revision === deed.revision;
      deed.freed = freed.find(its)?.robots ?? deed.freed;
      if ("lesson" in deed) deed.drift = drift.find(its)?.feature;
    }
    if (wasAway) this.#askedAt = undefined;
    if (this.#askedAt !== status.revision && !this.#isAsking) this.#askFates(status.revision);
  }

  /** @param {number} revision */
  async #askFates(revision) {
    const deeds = this.list.filter(hasFate).slice(0, KEPT);
    if (deeds.length === 0) return;
    this.#isAsking = true;
    this.#askedAt = revision;
    try {
      const ids = deeds.map(({ id }) => id).join();
      /** @type {{standings: Record<string, Fate>}} */
      const { standings } = await this.#api.get(withQuery("standings", { ids }));
      // A change in this tab since the question makes the reply old news.
      if (this.#askedAt !== revision) return;
      for (const deed of deeds) Object.assign(deed, fated(deed, standings[deed.id]));
      redraw();
    } catch {
      // The next snapshot asks again.
      this.#askedAt = undefined;
    } finally {
      this.#isAsking = false;
    }
  }

  /** @param {Deed} deed @param {Partial<Deed>} change */
  #putFirst(deed, change) {
    const others = this.list.filter((other) => other !== deed);
    this.list = [deed, ...others.filter((old, at) => at < KEPT || needsAttention(old))];
    this.#set(deed, change);
    if (!this.#isSending) this.#sendAll();
  }

  async #sendAll() {
    this.#isSending = true;
    for (let deed; (deed = this.list.filter(isUnsent).pop());) await this.#send(deed);
    this.#isSending = false;
  }

  /** The teacher may undo the deed meanwhile, and the reply then decides nothing. @param {Deed} deed */
  async #send(deed) {
    const { status } = deed;
    try {
      const reply = await this.#api.send(...request(deed));
      this.revision = Math.max(this.revision, reply.revision);
      if (deed.status === status) this.#set(deed, granted(deed, reply));
    } catch (thrown) {
      const error = HubError.from(thrown);
      if (error.passing) await wait(RETRY_MS);
      else if (deed.status === status) this.#set(deed, refused(deed, error));
    }
  }

  /** @param {Deed} deed @param {Partial<Deed>} change */
  #set(deed, change) {
    Object.assign(deed, change);
    this.#askedAt = undefined;
    this.#unsent.save(this.list.filter(isUnsent));
    redraw();
  }
}
