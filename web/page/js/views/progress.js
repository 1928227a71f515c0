// Is it done? For each role, the evidence that the teacher can walk away.

/** @import { Session } from "../model/session.js" */
/** @import { Results, Role, RoleStatus } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { View } from "./view.js" */

import { polledResults } from "../model/results.js";
import { measures, practising } from "../logic/practice.js";
import { generalises } from "../logic/progress.js";
import { count, duration, fineDuration, number, percent, STAGES } from "../logic/words.js";
import { address } from "../shell/route.js";
import { figure, panel, viewHeading } from "../ui/controls.js";
import { curve } from "../ui/curve.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icon.js";
import { outcomeList } from "../ui/outcomes.js";
import { learnedFrom, practiceAddress, recentFigure } from "../ui/practice.js";
import { shadowScore } from "../ui/shadow-score.js";

const RULE =
  "A role looks done when its robots are all at work, decide alone, have met nothing new for a while, and pass their checks.";
const PRACTICE_RULE =
  "A role that learns from rewards looks done when it performs, and its robots are all at work and need no help.";

/** @type {View} */
export const progress = {
  path: "progress",
  title: "Is it done?",
  open(session) {
    const readResults = polledResults(session.api);
    return () => {
      const { status } = session;
      const practised = new Map(
        practising(session.task).map((role) => [role, readResults({ role, limit: 0 }).results]),
      );
      const roles = Object.entries(status.roles).map(([name, figures]) => {
        const [role, results] = [session.role(name), practised.get(name)];
        return (
          role && rolePanel(name, role, figures, results && practiceSummary(session, name, results))
        );
      });
      const learnsFromLessons = status.lessons > 0 || practised.size < roles.length;
      const outcomes = outcomeList(status.outcomes);
      return h(
        "div.stack",
        {},
        viewHeading("Is it done?", practised.size < roles.length ? RULE : PRACTICE_RULE),
        h("div.cards.wide", {}, roles),
        h(
          "div.cards.wide",
          {},
          learnsFromLessons &&
            panel(
              "Autonomy against lessons",
              null,
              curve(session.live.curve, { width: 520, height: 190 }),
            ),
          cost(session, [...practised.values()]),
          outcomes && panel("Outcomes", null, outcomes),
        ),
      );
    };
  },
};

/** @param {string} name @param {Role} role @param {RoleStatus} status @param {Child} practice */
function rolePanel(name, role, status, practice) {
  const { lessons, stage, autonomy, waiting_share, since_new_ms, shadow } = status;
  return panel(
    `Role ${name}`,
    stage ? STAGES[stage][0] : count(lessons, "lesson"),
    verdict(status),
    h(
      "dl.figures",
      {},
      figure("Decided alone", autonomy === null ? null : percent(autonomy), "of recent replies"),
      figure("Waiting", percent(waiting_share), "of robots' recent time"),
      figure(
        "Last new situation",
        since_new_ms === null ? null : duration(since_new_ms),
        since_new_ms === null ? "none so far" : "ago",
      ),
      errorRate(role, status),
    ),
    practice,
    shadow.seen > 0 && shadowSummary(status),
  );
}

/** @param {Session} session @param {string} role @param {Results} results */
function practiceSummary(session, role, results) {
  const { worst, ranked, has_goals } = results;
  const link = (/** @type {string} */ words, /** @type {string} */ robot = "") =>
    h("a.caption", { href: practiceAddress(session, role, robot || undefined) }, words);
  return h(
    "div.role-part",
    {},
    h(
      "div.heading",
      {},
      h("h3.caption", {}, `It has learned from ${learnedFrom(results)}`),
      worst && ranked > 1 ? link(`Worst: ${worst.robot}`, worst.robot) : link("See more"),
    ),
    h(
      "dl.figures",
      {},
      measures(has_goals).map((measure) => recentFigure(results, measure)),
    ),
  );
}

/** @param {RoleStatus} status */
function verdict({ done, stage }) {
  const ifDone = stage
    ? "Its robots need no help. Whether they do well enough is yours to judge, by their trials."
    : "You can walk away. Robots still ask if they meet something new.";
  return h(
    "div.verdict",
    { class: done.is ? "acting" : "waiting" },
    icon(done.is ? "yes" : "pending"),
    h(
      "div",
      {},
      h("strong", {}, done.is ? "Looks done" : "Not yet"),
      done.is && h("p", {}, ifDone),
      done.why.map((reason) => h("p", {}, reason)),
    ),
  );
}

/** @param {Role} role @param {RoleStatus} status */
function errorRate(role, { stage, checks: { answered, wrong, low, high } }) {
  if (answered === 0) {
    if (stage) return figure("Error rate", null, "not measured; it learns from rewards");
    const cause = generalises(role) ? "no checks of the present policy" : "it repeats its lessons";
    return figure("Error rate", null, cause);
  }
  const interval = `95% interval ${percent(low)} to ${percent(high)}`;
  return figure(
    "Error rate",
    percent(wrong / answered),
    `${interval}; ${number(wrong)} wrong in ${count(answered, "blind check")}`,
  );
}

/** @param {RoleStatus} status */
function shadowSummary({ shadow, disagreements }) {
  const link = disagreements > 0 ? `Settle ${count(disagreements, "disagreement")}` : "See more";
  return h(
    "div.role-part",
    {},
    h(
      "div.heading",
      {},
      h("h3.caption", {}, "Shadow mode: scored beside the robots' own program"),
      h("a.caption", { href: address("shadow") }, link),
    ),
    shadowScore(shadow),
  );
}

/** @param {Session} session @param {(Results | undefined)[]} practised Of each role that learns from rewards. */
function cost({ status: { lessons, decisions, ms_per_answer, waited_ms } }, practised) {
  const guided = practised.reduce((sum, results) => sum + (results?.trials.imitate ?? 0), 0);
  return panel(
    "What it has cost",
    null,
    h(
      "dl.figures",
      {},
      practised.length > 0 &&
        figure(
          "Guided trials",
          practised.includes(undefined) ? null : number(guided),
          "that are not undone",
        ),
      figure("Lessons", number(lessons), `for ${count(decisions, "decision")}`),
      figure(
        "Time per answer",
        ms_per_answer === null ? null : fineDuration(ms_per_answer),
        "median of recent answers",
      ),
      figure("Robots' waiting", duration(waited_ms), "summed over the fleet"),
    ),
  );
}
