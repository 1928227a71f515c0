// One robot's steps and reward, trial by trial.

/** @import { Measure } from "../../logic/practice.js" */
/** @import { Trial } from "../../types.js" */

import { REWARD, STEPS } from "../../logic/practice.js";
import { count } from "../../logic/words.js";
import { panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { chart, stageLegend } from "./chart.js";

/** The line is the mean of this many trials. */
const WINDOW = 5;

/** @param {{trials: Trial[], more: boolean}} latest Newest first. */
export function learningCurves({ trials, more }) {
  if (trials.length === 0) {
    return panel("Learning curves", null, h("p.muted", {}, "Each trial that ends adds a point."));
  }
  const inOrder = [...trials].reverse();
  const span = `${more ? "Its last " : ""}${count(trials.length, "trial")}`;
  return panel(
    "Learning curves",
    stageLegend(trials.some(({ rolled_back }) => rolled_back)),
    [STEPS, REWARD].map((measure) => curve(measure, inOrder)),
    h("small.muted", {}, `${span}. The line is the mean of ${WINDOW} in a row.`),
  );
}

/** @param {Measure} measure @param {Trial[]} trials */
function curve(measure, trials) {
  const marks = trials.map(({ number, stage, steps, reward, rolled_back }, at) => ({
    along: (at + 0.5) / trials.length,
    value: measure.of({ trials: 1, goals: null, steps, reward }),
    stage,
    hint: `Trial ${number}`,
    isHollow: rolled_back,
  }));
  const line = marks.map(({ along }, at) => {
    const recent = marks.slice(Math.max(0, at + 1 - WINDOW), at + 1);
    return { along, value: recent.reduce((sum, { value }) => sum + value / recent.length, 0) };
  });
  const lately = measure.words(line[line.length - 1].value);
  const label = `${measure.title} over ${count(trials.length, "trial")}: lately ${lately}`;
  return h(
    "div",
    {},
    h("p.caption", {}, measure.title),
    chart(measure, { marks, lines: [line], label, height: 130 }),
  );
}
