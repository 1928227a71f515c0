// Is it done? For each role, the evidence that the teacher can walk away.

/** @import { Session } from "../model/session.js" */
/** @import { Role, RoleStatus, Shadow } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { View } from "./view.js" */

import { DONE, generalises, unfinished } from "../rules/progress.js";
import { count, duration, fineDuration, number, percent } from "../rules/words.js";
import { panel, viewHeading } from "../ui/controls.js";
import { curve } from "../ui/curve.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icon.js";

const RULE = `A role looks done when ${percent(DONE.autonomy)} of its decisions are made alone, nothing new has come up for ${duration(DONE.quietMs)}, and checks put its errors under ${percent(DONE.error)}.`;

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
      ),
    );
  },
};

/** @param {string} name @param {Role} role @param {RoleStatus} status */
function rolePanel(name, role, status) {
  const { lessons, autonomy, since_new_ms, shadow } = status;
  const reasons = unfinished(status, role);
  const done = reasons.length === 0;
  return panel(
    `Role ${name}`,
    count(lessons, "lesson"),
    h(
      "div.verdict",
      { class: done ? "acting" : "waiting" },
      icon(done ? "yes" : "pending"),
      h(
        "div",
        {},
        h("strong", {}, done ? "Looks done" : "Not yet"),
        h(
          "p",
          {},
          done
            ? "You can walk away. Robots still ask if they meet something new."
            : reasons.join(" "),
        ),
      ),
    ),
    h(
      "dl.figures",
      {},
      figure("Decided alone", autonomy === null ? null : percent(autonomy), "of recent decisions"),
      figure(
        "Last new situation",
        since_new_ms === null ? null : duration(since_new_ms),
        since_new_ms === null ? "none so far" : "ago",
      ),
      errorRate(role, status),
    ),
    shadow.seen > 0 && shadowScore(shadow),
  );
}

/** @param {Role} role @param {RoleStatus} status */
function errorRate(role, { checks: { answered, wrong, low, high } }) {
  if (answered === 0) {
    return figure(
      "Error rate",
      null,
      generalises(role) ? "no checks answered" : "it does only what it was taught",
    );
  }
  const interval = `95% interval ${percent(low)} to ${percent(high)}`;
  return figure(
    "Error rate",
    percent(wrong / answered),
    `${interval}; ${number(wrong)} wrong in ${count(answered, "blind check")}`,
  );
}

/** @param {Shadow} shadow */
function shadowScore({ seen, sure, agreed }) {
  return h(
    "div.shadow-score",
    {},
    h("h3.caption", {}, "Shadow mode: scored beside the robots' own program"),
    h(
      "dl.figures",
      {},
      figure("Watched", number(seen), "decisions"),
      figure("Sure", percent(sure / seen), `${number(sure)} of those`),
      figure(
        "Agreed",
        sure > 0 ? percent(agreed / sure) : null,
        `${number(agreed)} of the sure ones`,
      ),
    ),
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

/** @param {string} name @param {string | null} value @param {Child} note */
function figure(name, value, note) {
  return h(
    "div",
    {},
    h("dt", {}, name),
    h("dd", {}, h("strong", {}, value ?? "–"), " ", h("small.muted", {}, note)),
  );
}
