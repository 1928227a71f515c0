// The fleet's goals, steps and reward over time.

/** @import { Measure } from "../../logic/practice.js" */
/** @import { Results } from "../../types.js" */
/** @import { Mark } from "./chart.js" */

import { measures } from "../../logic/practice.js";
import { count, number, when } from "../../logic/words.js";
import { panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { recentFigure } from "../../ui/practice.js";
import { chart, stageLegend } from "./chart.js";

const TITLE = "Results";

/** @param {Results} results */
export function resultsPanel(results) {
  const { curve, has_goals, complete } = results;
  const last = curve.at(-1);
  if (!last) {
    return panel(TITLE, null, h("p.muted", {}, "They appear when the first trial has ended."));
  }
  const span = `${count(last.upto, "trial")} in order, up to ${when(last.at)}`;
  return panel(
    TITLE,
    stageLegend(),
    !complete && h("p.problem", {}, "The hub is still counting its trials."),
    measures(has_goals).map((measure) => overTime(results, measure, last.upto)),
    h("small.muted", {}, `${span}. Recent trials are each robot's last ten that were not guided.`),
  );
}

/** @param {Results} results @param {Measure} measure @param {number} total */
function overTime(results, measure, total) {
  const marks = results.curve.map((point) => ({
    along: point.upto / total,
    value: measure.of(point),
    stage: point.stage,
    hint: `${count(point.trials, "trial")} up to trial ${number(point.upto)}, ${when(point.at)}`,
  }));
  const unguided = marks.filter(({ stage }) => stage !== "imitate");
  const ends = unguided.length > 0 ? unguided : marks;
  const [first, last] = [ends[0], ends[ends.length - 1]].map(({ value }) => measure.words(value));
  const label = `${measure.title} over ${count(total, "trial")}: from ${first} to ${last}`;
  return h(
    "div.measure",
    {},
    h("dl.figures", {}, recentFigure(results, measure)),
    chart(measure, { marks, lines: joined(marks), label, height: 100 }),
  );
}

/** A line for each stretch of one stage. Two stages share a place where one follows the other. @param {Mark[]} marks */
function joined(marks) {
  const places = [...new Set(marks.map(({ along }) => along))];
  /** @type {Mark[][]} */
  const lines = [];
  for (const mark of marks) {
    const before = places[places.indexOf(mark.along) - 1];
    const line = lines.find(
      (line) => line[0].stage === mark.stage && line.at(-1)?.along === before,
    );
    if (line) line.push(mark);
    else lines.push([mark]);
  }
  return lines;
}
