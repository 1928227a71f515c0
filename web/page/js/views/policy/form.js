// A state that the teacher types in.

/** @import { Feature, Role, State, Value } from "../../types.js" */

import { blankValue, isArray, levels, typedNumber } from "../../logic/state.js";
import { valueWords } from "../../logic/words.js";
import { select, textField } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { stateOnALine } from "../../ui/state.js";

export class StateForm {
  /** What the teacher has set, or was first shown. A number is kept as typed. @type {Map<string, Value>} */
  #entered = new Map();

  /** @param {State} state Some features or all. */
  enter(state) {
    for (const [name, value] of Object.entries(state)) this.#entered.set(name, value);
  }

  /** Fills in the features that have no value yet. One that is on show never changes by itself. @param {State} state */
  suggest(state) {
    this.#entered = new Map([...Object.entries(state), ...this.#entered]);
  }

  /** The features that have a readable value. @param {Role} role @returns {State} */
  entered({ features }) {
    return this.#read(features.filter(({ name }) => this.#entered.has(name)));
  }

  /** The whole state, unless a number is mistyped. @param {Role} role */
  state({ features }) {
    const state = this.#read(features);
    return Object.keys(state).length === features.length ? state : undefined;
  }

  /** @param {Role} role */
  draw(role) {
    const arrays = this.#read(role.features.filter(isArray));
    return [
      Object.keys(arrays).length > 0 && stateOnALine(arrays, role),
      this.#fields(role.features.filter((feature) => !isArray(feature))),
    ];
  }

  /** @param {Feature[]} features */
  #fields(features) {
    return h(
      "div.state-form",
      {},
      features.map((feature) => this.#field(feature)),
    );
  }

  /** @param {Feature} feature */
  #field(feature) {
    const { name, unit, type, help } = feature;
    const set = (/** @type {Value} */ value) => this.#entered.set(name, value);
    const shown = this.#shown(feature);
    if (type !== "number") return select(name, [...levels(feature), null], shown, set, valueWords);
    const mistyped = this.#value(feature) === undefined;
    const more = { placeholder: "unknown", title: help, "aria-invalid": mistyped };
    return h(
      "div",
      {},
      textField(unit ? `${name} (${unit})` : name, String(shown ?? ""), set, more),
      mistyped && h("small.problem", {}, "Type a number, as in 1500 or 1.5"),
    );
  }

  /** @param {Feature} feature */
  #shown(feature) {
    const value = this.#entered.get(feature.name);
    return value === undefined ? blankValue(feature) : value;
  }

  /** @param {Feature} feature */
  #value(feature) {
    const shown = this.#shown(feature);
    return feature.type === "number" && typeof shown === "string" ? typedNumber(shown) : shown;
  }

  /** @param {Feature[]} features @returns {State} */
  #read(features) {
    const entries = features.map((feature) => [feature.name, this.#value(feature)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
}
