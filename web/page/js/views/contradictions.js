// States that have been given different answers, side by side, to be settled.

/** @import { Session } from "../model/session.js" */
/** @import { Dispute } from "../types.js" */
/** @import { View } from "./view.js" */

import { Remote } from "../model/remote.js";
import { undoMany } from "../model/undo-many.js";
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
    /** @type {Remote<string, {disputes: Dispute[], total: number}>} */
    const remote = new Remote((path) => session.api.get(path));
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
        value ? value.disputes.map((dispute) => sideBySide(session, dispute)) : absent(error),
        value?.total === 0 && h("p.panel.muted", {}, "No lesson contradicts another."),
        more > 0 && h("p.muted", {}, `${number(more)} more will show as you settle these.`),
      );
    };
  },
};

/** @param {Session} session @param {Dispute} dispute */
function sideBySide(session, { role, robot, state, sides, changes, missing_feature }) {
  const side = (
    /** @type {Dispute["sides"][number]} */ { action, count: lessons, lessons: few, against },
  ) => {
    const settle = () =>
      against.length > 0 ? undoMany(session, { ids: against }) : session.answers.confirm(few[0]);
    return h(
      "div.side.stack",
      { key: action },
      h("div.heading", {}, h("h3", {}, action), h("span.muted", {}, count(lessons, "lesson"))),
      h(
        "ul.grow",
        {},
        few.map((one) => h("li.muted", {}, h("small", {}, byline(one)))),
      ),
      session.mayTeach && button(`${action} is right`, settle),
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
