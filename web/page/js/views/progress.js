// Is it done? For each role, the evidence that the teacher can walk away.

/** @import { Session } from "../model/session.js" */
/** @import { Done, Role, RoleStatus } from "../types.js" */
/** @import { View } from "./view.js" */

import { generalises } from "../logic/progress.js";
import { count, duration, fineDuration, number, percent, STAGES } from "../logic/words.js";
import { address } from "../shell/route.js";
import { figure, panel, viewHeading } from "../ui/controls.js";
import { curve } from "../ui/curve.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icon.js";
import { outcomeList } from "../ui/outcomes.js";
import { shadowScore } from "../ui/shadow-score.js";

const RULE =
  "A role looks done when its robots are all at work, decide alone, have met nothing new for a while, and pass their checks.";

/** @type {View} */
export const progress = {
  path: "progress",
  title: "Is it done?",
  open: (session) => () => {
    const { status } = session;
    const roles = Object.entries(status.roles).map(([name, figures]) => {
      const role = session.role(name);
      return role && rolePanel(name, role, figures);
    });
    const outcomes = outcomeList(status.outcomes);
    return h(
      "div.stack",
      {},
      viewHeading("Is it done?", RULE),
      h("div.cards.wide", {}, roles),
      h(
        "div.cards.wide",
        {},
        panel(
          "Autonomy against lessons",
          null,
          curve(session.live.curve, { width: 520, height: 190 }),
        ),
        cost(session),
        outcomes && panel("Outcomes", null, outcomes),
      ),
    );
  },
};

/** @param {string} name @param {Role} role @param {RoleStatus} status */
function rolePanel(name, role, status) {
  const { lessons, stage, autonomy, waiting_share, since_new_ms, shadow } = status;
  return panel(
    `Role ${name}`,
    stage ? STAGES[stage][0] : count(lessons, "lesson"),
    verdict(status.done),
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
    shadow.seen > 0 && shadowSummary(status),
  );
}

/** @param {Done} done */
function verdict(done) {
  return h(
    "div.verdict",
    { class: done.is ? "acting" : "waiting" },
    icon(done.is ? "yes" : "pending"),
    h(
      "div",
      {},
      h("strong", {}, done.is ? "Looks done" : "Not yet"),
      done.is && h("p", {}, "You can walk away. Robots still ask if they meet something new."),
      done.why.map((reason) => h("p", {}, reason)),
    ),
  );
}

/** @param {Role} role @param {RoleStatus} status */
function errorRate(role, { stage, checks: { answered, wrong, low, high } }) {
  if (answered === 0) {
    if (stage) return figure("Error rate", null, "not measured; Practice shows its rewards");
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
    "div.shadow-score",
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

/** @param {Session} session */
function cost({ status: { lessons, decisions, ms_per_answer, waited_ms } }) {
  return panel(
    "What it has cost",
    null,
    h(
      "dl.figures",
      {},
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
