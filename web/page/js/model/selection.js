// Several actions being picked for one answer: while Shift is held, or after "Either is fine".

import { redraw } from "../redraw.js";

/** @typedef {(action: string, also: string[]) => unknown} Choose */

export class Selection {
  #isShiftHeld = false;
  /** @type {{subject: string, actions: string[], choose: Choose, byButton: boolean} | null} */
  #open = null;

  constructor() {
    addEventListener("keydown", (event) => this.#shift(event), { capture: true });
    addEventListener("keyup", (event) => this.#shift(event));
    addEventListener("pointerdown", (event) => this.#shift(event));
    // Shift may be let go in another window, and that is no answer.
    addEventListener("blur", () => {
      this.#isShiftHeld = false;
      if (!this.#open?.byButton) this.cancel();
    });
  }

  /** The actions picked so far, if some are being picked for `subject`. @param {string} subject */
  of(subject) {
    return this.#open?.subject === subject ? this.#open.actions : undefined;
  }

  /** @param {string} subject @param {Choose} choose */
  begin(subject, choose) {
    this.#open = { subject, actions: [], choose, byButton: true };
    redraw();
  }

  /** Answers with `action`, or adds it to those being picked. @param {string} subject @param {string} action @param {Choose} choose */
  press(subject, action, choose) {
    if (this.#open?.subject !== subject) {
      this.#open = this.#isShiftHeld ? { subject, actions: [], choose, byButton: false } : null;
    }
    if (!this.#open) return void choose(action, []);
    const { actions } = this.#open;
    const others = actions.filter((other) => other !== action);
    this.#open.actions = actions.includes(action) ? others : [...others, action];
    redraw();
  }

  finish() {
    const open = this.#open;
    const [action, ...also] = open?.actions ?? [];
    this.cancel();
    if (action !== undefined) open?.choose(action, also);
  }

  cancel() {
    this.#open = null;
    redraw();
  }

  /** @param {KeyboardEvent | PointerEvent} event */
  #shift({ shiftKey }) {
    this.#isShiftHeld = shiftKey;
    if (!shiftKey && this.#open && !this.#open.byButton) this.finish();
  }
}
