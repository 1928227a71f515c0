// Steps and reward, trial by trial.

/** @import { Stage, Trial } from "../../types.js" */

import { roundLength } from "../../logic/trajectories.js";
import { count, STAGES, valueWords } from "../../logic/words.js";
import { panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

const [WIDTH, HEIGHT] = [460, 140];
const [LEFT, RIGHT, TOP, BOTTOM] = [44, WIDTH - 10, 10, HEIGHT - 22];
/** The line is the mean of this many trials. */
const WINDOW = 5;

/** Each stage has a shape too, so that colour is not the only signal. @type {Record<Stage, string>} */
const MARKS = {
  imitate: "M0-4.5L4.5 3.5H-4.5z",
  practise: "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  perform: "M-3-3h6v6h-6z",
};

/** @param {Trial[]} trials Oldest first. */
export function learningCurves(trials) {
  if (trials.length === 0) {
    return panel("Learning curves", null, h("p.muted", {}, "Each trial that ends adds a point."));
  }
  const key = (/** @type {[string, string]} */ [stage, d]) =>
    h(
      "li",
      {},
      h(
        "svg.stage-key",
        { viewBox: "-6 -6 12 12", "aria-hidden": true },
        h("path.point", { class: stage, d }),
      ),
      STAGES[/** @type {Stage} */ (stage)][0],
    );
  return panel(
    "Learning curves",
    h("ul.legend", {}, Object.entries(MARKS).map(key)),
    curve("Steps", trials, ({ steps }) => steps),
    curve("Reward", trials, ({ reward }) => reward),
    h("small.muted", {}, `The line is the mean of the last ${WINDOW} trials.`),
  );
}

/** @param {string} title @param {Trial[]} trials @param {(trial: Trial) => number} figure */
function curve(title, trials, figure) {
  const values = trials.map(figure);
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const unit = roundLength((most - least) / 2 || 1);
  const [low, high] = [least, Math.max(unit, Math.ceil(most / unit) * unit)];
  const first = Math.ceil(low / unit);
  const levels = Array.from(
    { length: Math.round(high / unit) - first + 1 },
    (_, at) => (first + at) * unit,
  );
  const x = (/** @type {number} */ at) => LEFT + ((RIGHT - LEFT) * (at + 0.5)) / values.length;
  const y = (/** @type {number} */ value) =>
    BOTTOM - ((BOTTOM - TOP) * (value - low)) / (high - low);
  const means = values.map((_, at) => {
    const recent = values.slice(Math.max(0, at + 1 - WINDOW), at + 1);
    return recent.reduce((sum, value) => sum + value / recent.length, 0);
  });
  const words = (/** @type {number} */ value) => valueWords(Number(value.toPrecision(3)));
  const level = (/** @type {number} */ value) => [
    h("line.grid", { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
    h("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, words(value)),
  ];
  const label = `${title} over ${count(values.length, "trial")}: lately ${words(means[means.length - 1])}`;
  return h(
    "div",
    {},
    h("p.caption", {}, title),
    h(
      "svg.curve",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
      levels.map(level),
      h("polyline", { points: means.map((mean, at) => `${x(at)},${y(mean)}`).join(" ") }),
      trials.map(({ stage }, at) =>
        h("path.point", {
          class: stage,
          d: MARKS[stage],
          transform: `translate(${x(at)} ${y(values[at])})`,
        }),
      ),
      h("text", { x: RIGHT, y: HEIGHT - 3, "text-anchor": "end" }, count(values.length, "trial")),
    ),
  );
}
