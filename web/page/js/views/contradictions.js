// States that have been given different answers, side by side, to be settled.

/** @import { Session } from "../model/session.js" */
/** @import { Dispute } from "../types.js" */
/** @import { View } from "./view.js" */

import { Remote } from "../model/remote.js";
import { count, number } from "../logic/words.js";
import { absent, button, viewHeading } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icon.js";
import { byline } from "../ui/lesson.js";
import { stateInFull } from "../ui/state.js";

const SHOWN = 20;

/** @type {View} */
export const contradictions = {
  path: "contradictions",
  title: "Contradictions",
  count: ({ status }) => Object.values(status.roles).reduce((sum, role) => sum + role.disputes, 0),
  open(session) {
    /** @type {Remote<string, {disputes: Dispute[], total: number, seen: number}>} */
    const remote = new Remote(async (path) => {
      const seen = session.status.revision;
      return { ...(await session.api.get(path)), seen };
    });
    return () => {
      const { value, error } = remote.read(`disputes?limit=${SHOWN}`, session.status.revision);
      const more = value ? value.total - value.disputes.length : 0;
      return h(
        "div.stack",
        {},
        viewHeading(
          "Contradictions",
          "One state, different answers. Where under 80% of the lessons agree, robots ask.",
        ),
        value
          ? value.disputes.map((dispute) => sideBySide(session, dispute, value.seen))
          : absent(error),
        value?.total === 0 && h("p.panel.muted", {}, "No lesson contradicts another."),
        more > 0 && h("p.muted", {}, `${number(more)} more will show as you settle these.`),
      );
    };
  },
};

/** @param {Session} session @param {Dispute} dispute @param {number} seen The revision that it was read at. */
function sideBySide(session, { role, robot, state, sides, changes, missing_feature }, seen) {
  const side = (
    /** @type {Dispute["sides"][number]} */ { action, count: lessons, lessons: few },
  ) => {
    const replaces = sides.filter((other) => other.action !== action).flatMap(({ ids }) => ids);
    const lesson = { role, robot, state, action, allowed: few[0]?.allowed, replaces };
    return h(
      "div.side.stack",
      { key: action },
      h("div.heading", {}, h("h3", {}, action), h("span.muted", {}, count(lessons, "lesson"))),
      h(
        "ul.grow",
        {},
        few.map((one) => h("li.muted", {}, h("small", {}, byline(one)))),
      ),
      session.mayTeach &&
        sides.length > 1 &&
        button(`${action} is right`, () => session.answers.teach(lesson, seen)),
    );
  };
  const title = robot ? `Robot ${robot}` : `Role ${role}`;
  return h(
    "section.panel.stack.dispute",
    { key: JSON.stringify([role, robot, state]) },
    h("h2", {}, title),
    stateInFull(state, session.role(role)),
    missing_feature &&
      h(
        "p.banner.warn",
        {},
        icon("warning"),
        h(
          "span",
          {},
          h("strong", {}, "A feature is probably missing."),
          ` The answer here has changed ${count(changes, "time")}. If you go by something that the robot cannot see, add it to the task.`,
        ),
      ),
    h("div.cards", {}, sides.map(side)),
  );
}
