// Draws the policy's map. Each region bears its action's key as well as its colour.

/** @import { Session } from "../../model/session.js" */
/** @import { Feature, PolicyMap, Role, Value } from "../../types.js" */
/** @import { Described } from "../../ui/dom.js" */
/** @import { StateForm } from "./form.js" */

import { place, ticks, valueAt } from "../../logic/axis.js";
import { valueWords } from "../../logic/words.js";
import { h } from "../../ui/dom.js";

const [WIDTH, HEIGHT] = [480, 340];
const VIEW = `-72 -8 ${WIDTH + 88} ${HEIGHT + 50}`;
const COLOURS = 8;
const LABELS_ACROSS = 8;
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** A map has thousands of cells, and is described once. @type {WeakMap<PolicyMap, Described>} */
const described = new WeakMap();

/** @param {Session} session @param {Role} role @param {PolicyMap} map @param {Feature[]} axes @param {StateForm} form */
export function plot(session, role, map, [across, up], form) {
  const state = form.state(role);
  const [x, y] = [place(map.x, state?.[across.name]), up ? place(map.y, state?.[up.name]) : 0.5];
  const go = (/** @type {number} */ x, /** @type {number} */ y) =>
    form.enter({ ...(up && { [up.name]: valueAt(map.y, y) }), [across.name]: valueAt(map.x, x) });
  const onclick = (/** @type {MouseEvent & {target: Element}} */ { target, clientX, clientY }) => {
    const { left, bottom, width, height } = target.getBoundingClientRect();
    go(((clientX - left) / width) * map.x.length, ((bottom - clientY) / height) * map.y.length);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    go((x ?? 0) + step[0], (y ?? 0) + step[1]);
  };
  if (!described.has(map))
    described.set(map, h("g", {}, regions(session, role, map), scales(map, across, up)));
  const label = `The action over ${across.name}${up ? ` and ${up.name}` : ""}. Arrow keys move the tried state.`;
  return h(
    "svg.map",
    { viewBox: VIEW, tabindex: 0, role: "application", "aria-label": label, onkeydown },
    described.get(map),
    x !== undefined &&
      y !== undefined &&
      h("path.cursor", { d: `M${left(map, x)} 0V${HEIGHT}M0 ${top(map, y)}H${WIDTH}` }),
    h("rect.surface", { width: WIDTH, height: HEIGHT, onclick }),
  );
}

/** @param {Session} session @param {Role} role */
export function legend({ keys }, role) {
  const entry = (/** @type {string | null} */ action) =>
    h(
      "li",
      {},
      h("span.swatch", { class: colour(role, action) }, action === null ? "?" : keys.get(action)),
      action ?? "asks",
    );
  return h(
    "ul.legend",
    {},
    role.actions.map(({ name }) => entry(name)),
    entry(null),
  );
}

/** @param {Session} session @param {Role} role @param {PolicyMap} map */
function regions({ keys }, role, map) {
  const size = { width: WIDTH / map.x.length, height: HEIGHT / map.y.length };
  const labelled = (/** @type {Value[]} */ axis, /** @type {number} */ at) => {
    const stride = Math.ceil(axis.length / LABELS_ACROSS);
    return at % stride === Math.floor(stride / 2);
  };
  const cells = map.cells.flatMap((row, y) => row.map(({ action }, x) => ({ action, x, y })));
  return [
    cells.map(({ action, x, y }) =>
      h("rect.cell", { class: colour(role, action), x: left(map, x), y: top(map, y + 1), ...size }),
    ),
    cells
      .filter(({ x, y }) => labelled(map.x, x) && labelled(map.y, y))
      .map(({ action, x, y }) =>
        h(
          "text.mark",
          { x: left(map, x + 0.5), y: top(map, y + 0.5) },
          action === null ? "?" : keys.get(action),
        ),
      ),
    map.lessons.map((lesson) => {
      const [x, y] = [place(map.x, lesson.x), place(map.y, lesson.y)];
      return (
        x !== undefined &&
        y !== undefined &&
        h("circle", { class: colour(role, lesson.action), cx: left(map, x), cy: top(map, y), r: 3 })
      );
    }),
  ];
}

/** @param {PolicyMap} map @param {Feature} across @param {Feature} [up] */
function scales(map, across, up) {
  const title = (/** @type {Feature} */ { name, unit }) => (unit ? `${name} (${unit})` : name);
  const words = (/** @type {Value[]} */ axis, /** @type {number} */ at) =>
    valueWords(valueAt(axis, at));
  return [
    ticks(map.x).map((at) =>
      h("text", { x: left(map, at + 0.5), y: HEIGHT + 14 }, words(map.x, at)),
    ),
    up &&
      ticks(map.y).map((at) => h("text.end", { x: -6, y: top(map, at + 0.5) }, words(map.y, at))),
    h("text.title", { x: WIDTH / 2, y: HEIGHT + 33 }, title(across)),
    up && h("text.title", { transform: `translate(-62 ${HEIGHT / 2}) rotate(-90)` }, title(up)),
  ];
}

/** @param {Role} role @param {string | null} action */
function colour({ actions }, action) {
  return action === null
    ? "hue-asks"
    : `hue-${actions.findIndex(({ name }) => name === action) % COLOURS}`;
}

/** @param {PolicyMap} map @param {number} cells */
function left(map, cells) {
  return (cells * WIDTH) / map.x.length;
}

/** @param {PolicyMap} map @param {number} cells */
function top(map, cells) {
  return HEIGHT - (cells * HEIGHT) / map.y.length;
}
