// The rules taught, undone and moved in this tab, each followed until it is saved or refused.

/** @import { Api, HubError } from "../hub/api.js" */
/** @import { ListedRule, Rule } from "../types.js" */

import { redraw } from "../redraw.js";
import { needsAttention } from "./answers.js";
import { deliver } from "./deliver.js";

const KEPT = 30;
const UNSENT = "tutela.unsent-rules";

/**
 * @typedef {object} RuleEdit
 * @property {string} id The rule's. A retry keeps it, and so teaches nothing twice.
 * @property {Rule} rule
 * @property {{from: string | null, to: string | null}} [move] Its places, if it is only moved.
 * @property {"pending" | "saved" | "refused" | "undoing" | "undone"} status
 * @property {number} [at] When the teacher last acted on it.
 * @property {Promise<void>} [sent] Resolves when it is no longer pending.
 * @property {HubError} [error]
 * @property {string[]} [notes] Why it can never apply.
 */

export class RuleEdits {
  /** Newest first. @type {RuleEdit[]} */
  list = [];
  /** The last revision that these edits made. A list of rules read before it is out of date. */
  revision = 0;
  #api;

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
  }

  get isBusy() {
    return this.list.some(({ status }) => status === "pending" || status === "undoing");
  }

  /** Sends again what was still pending when the tab was reloaded. */
  resume() {
    /** @type {Pick<RuleEdit, "id" | "rule" | "move">[]} */
    const unsent = JSON.parse(sessionStorage.getItem(UNSENT) ?? "[]");
    for (const edit of unsent.reverse()) this.#start(edit);
  }

  /** @param {Rule} rule */
  teach(rule) {
    return this.#start({ id: crypto.randomUUID(), rule });
  }

  /** @param {ListedRule} rule @param {string | null} from @param {string | null} to */
  move(rule, from, to) {
    this.#start({ id: rule.id, rule, move: { from, to } });
  }

  /** Makes a refused or undone edit anew. @param {RuleEdit} edit */
  insist(edit) {
    const { id, rule, move } = edit;
    this.drop(edit);
    this.#start({ id: move ? id : crypto.randomUUID(), rule, move });
  }

  /** @param {RuleEdit} edit */
  drop(edit) {
    this.list = this.list.filter((other) => other !== edit);
  }

  /** @param {RuleEdit} edit */
  async undo(edit) {
    await edit.sent;
    if (edit.status !== "saved") return;
    const { id, move } = edit;
    this.#putFirst(edit);
    this.#set(edit, { status: "undoing", error: undefined });
    const { error } = await (move
      ? this.#write("PUT", `rules/${id}/place`, { before: move.from })
      : this.#write("DELETE", `rules/${id}`));
    this.#set(edit, { status: error ? "saved" : "undone", error });
  }

  /** Undoes anyone's rule, and keeps it at hand to be taught again. @param {ListedRule} listed @param {string | null} place */
  undoRule(listed, place) {
    const known = this.list.find(({ id, move }) => id === listed.id && !move);
    const edit = known ?? { id: listed.id, rule: listed, status: "saved" };
    edit.rule = { ...contentOf(listed), replaces: listed.replaces, before: place ?? undefined };
    this.undo(edit);
  }

  /** @param {Pick<RuleEdit, "id" | "rule" | "move">} begun */
  #start(begun) {
    /** @type {RuleEdit} */
    const edit = { ...begun, status: "pending" };
    this.#putFirst(edit);
    this.#set(edit, { sent: this.#send(edit) });
    return edit;
  }

  /** @param {RuleEdit} edit */
  #putFirst(edit) {
    this.drop(edit);
    edit.at = performance.now();
    this.list = [edit, ...this.list.filter((old, at) => at < KEPT || needsAttention(old))];
  }

  /** @param {RuleEdit} edit */
  async #send(edit) {
    const { id, rule, move } = edit;
    const { reply, error } = await (move
      ? this.#write("PUT", `rules/${id}/place`, { before: move.to })
      : this.#write("PUT", `rules/${id}`, rule));
    if (error) this.#set(edit, { status: "refused", error });
    else this.#set(edit, { status: "saved", notes: reply.notes });
  }

  /** @param {string} method @param {string} path @param {object} [body] */
  async #write(method, path, body) {
    const outcome = await deliver(this.#api, method, path, body);
    this.revision = Math.max(this.revision, outcome.reply?.revision ?? 0);
    return outcome;
  }

  /** @param {RuleEdit} edit @param {Partial<RuleEdit>} change */
  #set(edit, change) {
    Object.assign(edit, change);
    const pending = this.list.filter(({ status }) => status === "pending");
    const unsent = pending.map(({ id, rule, move }) => ({ id, rule, move }));
    sessionStorage.setItem(UNSENT, JSON.stringify(unsent));
    redraw();
  }
}

/** What a rule says, without its place, its history or its record. @param {Rule} rule @returns {Rule} */
export function contentOf({ role, robot, when, action, also, never, met }) {
  return { role, robot, when, action, also, never, met };
}
