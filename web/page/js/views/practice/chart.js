// One measure of trials, from the first to the last.

/** @import { Measure } from "../../logic/practice.js" */
/** @import { Stage } from "../../types.js" */

import { roundLength } from "../../logic/trajectories.js";
import { STAGES } from "../../logic/words.js";
import { h } from "../../ui/dom.js";

/** `along` goes from 0 to 1. @typedef {{along: number, value: number}} Spot */
/** @typedef {Spot & {stage: Stage, hint: string, isHollow?: boolean}} Mark */

const WIDTH = 460;
const [LEFT, RIGHT, TOP, FOOT] = [44, WIDTH - 10, 10, 8];

/** Each stage has a shape too, so that colour is not the only signal. @type {Record<Stage, string>} */
const SHAPES = {
  imitate: "M0-4.5L4.5 3.5H-4.5z",
  practise: "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  perform: "M-3-3h6v6h-6z",
};

/** @param {boolean} [withHollow] Whether to explain the marks of trials that are rolled back. */
export function stageLegend(withHollow) {
  const key = (/** @type {string} */ look, /** @type {string} */ d, /** @type {string} */ words) =>
    h(
      "li",
      {},
      h(
        "svg.stage-key",
        { viewBox: "-6 -6 12 12", "aria-hidden": true },
        h("path.point", { class: look, d }),
      ),
      words,
    );
  const stages = /** @type {Stage[]} */ (Object.keys(SHAPES));
  return h(
    "ul.legend",
    {},
    stages.map((stage) => key(stage, SHAPES[stage], STAGES[stage][0])),
    withHollow && key("hollow", SHAPES.practise, "Rolled back"),
  );
}

/** @param {Measure} measure @param {{marks: Mark[], lines: Spot[][], label: string, height: number}} content */
export function chart(measure, { marks, lines, label, height }) {
  const values = marks.map(({ value }) => value);
  const [low, most] = [Math.min(0, ...values), Math.max(measure.most ?? 0, ...values)];
  const unit = roundLength(most / 2 - low / 2 || 1);
  const high = Math.min(Number.MAX_VALUE, Math.max(unit, Math.ceil(most / unit) * unit));
  const first = Math.ceil(low / unit);
  const levels = Array.from(
    { length: Math.floor(high / unit + 1e-9) - first + 1 },
    (_, at) => (first + at) * unit,
  );
  const x = (/** @type {number} */ along) => LEFT + (RIGHT - LEFT) * along;
  // In halves, since the rewards of a broken robot may span more than a number holds.
  const y = (/** @type {number} */ value) =>
    TOP + (height - TOP - FOOT) * ((high / 2 - value / 2) / (high / 2 - low / 2));
  const level = (/** @type {number} */ value) => [
    h("line.grid", { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
    h("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, measure.words(value)),
  ];
  const mark = (/** @type {Mark} */ { along, value, stage, hint, isHollow }) =>
    h(
      "path.point",
      {
        class: isHollow ? "hollow" : stage,
        d: SHAPES[stage],
        transform: `translate(${x(along)} ${y(value)})`,
      },
      h("title", {}, `${hint}: ${measure.words(value)}`),
    );
  return h(
    "svg.curve",
    { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label },
    levels.map(level),
    lines.map((line) =>
      h("polyline", {
        points: line.map(({ along, value }) => `${x(along)},${y(value)}`).join(" "),
      }),
    ),
    marks.map(mark),
  );
}
