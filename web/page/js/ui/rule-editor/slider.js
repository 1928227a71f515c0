// The bounds of a number on a track, to be dragged or stepped with the arrow keys.

/** @import { Clause, End } from "../../logic/clause.js" */
/** @import { Value } from "../../types.js" */

import { bound, ENDS, withBound } from "../../logic/clause.js";
import { along } from "../../logic/scale.js";
import { valueWords } from "../../logic/words.js";
import { h } from "../dom.js";

export const KEY_STEPS = new Map([
  ["ArrowLeft", -1],
  ["ArrowDown", -1],
  ["ArrowRight", 1],
  ["ArrowUp", 1],
  ["PageDown", -10],
  ["PageUp", 10],
  ["Home", -Infinity],
  ["End", Infinity],
]);

/** The bound that each pointer drags, by the pointer's id. @type {Map<number, End>} */
const dragged = new Map();

/** @param {Clause} clause @param {End} end */
export function boundName({ feature }, end) {
  return `${feature.name}, ${end === "low" ? "lower" : "upper"} bound`;
}

/** @param {Clause} clause @param {Value | undefined} reading The card's. @param {(clause: Clause) => void} change */
export function slider(clause, reading, change) {
  const { scale, test, feature } = clause;
  const ends = ENDS[test];
  const valueOf = (/** @type {End} */ end) =>
    bound(clause, end) ?? (end === "low" ? scale.min : scale.max);
  const left = (/** @type {number} */ value) => `${along(scale, value) * 100}%`;

  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  function pointedAt({ clientX, currentTarget }) {
    const box = currentTarget.getBoundingClientRect();
    return scale.min + ((clientX - box.left) / box.width) * (scale.max - scale.min);
  }

  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  function grab(event) {
    const isPastMiddle = pointedAt(event) > (valueOf("low") + valueOf("high")) / 2;
    const at = isPastMiddle ? ends.length - 1 : 0;
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    dragged.set(event.pointerId, ends[at]);
    const thumbs = event.currentTarget.querySelectorAll("[role=slider]");
    /** @type {HTMLElement} */ (thumbs[at]).focus({ preventScroll: true });
    // A finger may only be scrolling the page, which its first move tells.
    if (event.pointerType !== "touch") drag(event);
  }

  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  function drag(event) {
    const end =
      event.currentTarget.hasPointerCapture(event.pointerId) && dragged.get(event.pointerId);
    if (end) change(withBound(clause, end, pointedAt(event)));
  }

  /** @param {End} end */
  function thumb(end) {
    const value = valueOf(end);
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      const steps = KEY_STEPS.get(event.key);
      if (steps === undefined) return;
      event.preventDefault();
      change(withBound(clause, end, value + steps * scale.step));
    };
    return h("span.thumb", {
      key: end,
      role: "slider",
      tabindex: 0,
      "aria-label": boundName(clause, end),
      "aria-valuemin": scale.min,
      "aria-valuemax": scale.max,
      "aria-valuenow": value,
      "aria-valuetext": [value, feature.unit].join(" ").trim(),
      style: { left: left(value) },
      onkeydown,
    });
  }

  const low = ends.includes("low") ? valueOf("low") : scale.min;
  const high = ends.includes("high") ? valueOf("high") : scale.max;
  const stretch = (/** @type {number} */ from, /** @type {number} */ to) =>
    h("span.stretch", { style: { left: left(from), right: `calc(100% - ${left(to)})` } });
  const pointer = {
    onpointerdown: grab,
    onpointermove: drag,
    onpointerup: drag,
    onlostpointercapture: (/** @type {PointerEvent} */ { pointerId }) => dragged.delete(pointerId),
  };
  return h(
    "div.slider",
    {},
    h(
      "div.rail",
      pointer,
      test === "outside" ? [stretch(scale.min, low), stretch(high, scale.max)] : stretch(low, high),
      typeof reading === "number" && h("span.reading", { style: { left: left(reading) } }),
      ends.map(thumb),
    ),
    h(
      "div.ends",
      { "aria-hidden": true },
      h("span", {}, valueWords(scale.min)),
      typeof reading === "number" &&
        h("span", {}, `▲ on the card: ${valueWords(reading, feature)}`),
      h("span", {}, valueWords(scale.max, feature)),
    ),
  );
}
