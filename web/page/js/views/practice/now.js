// What a robot sees and does, how its last trial ended, and the teacher's keys.

/** @import { Guide } from "../../model/guide.js" */
/** @import { Session } from "../../model/session.js" */
/** @import { RobotDetail, Trial } from "../../types.js" */

import { endingWords } from "../../logic/practice.js";
import { count, valueWords } from "../../logic/words.js";
import { actionButtons } from "../../ui/actions.js";
import { button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { activity } from "../../ui/fleet.js";
import { icon } from "../../ui/icon.js";
import { stateInFull } from "../../ui/state.js";

/**
 * @param {Session} session @param {RobotDetail} detail @param {Trial | undefined} last
 * @param {Pick<Guide, "press" | "release">} guide
 */
export function nowPanel(session, detail, last, guide) {
  const { robot, trial, tracking } = detail;
  const role = session.role(robot.role);
  const stage = session.status.roles[robot.role]?.stage;
  const isUntracked = robot.team !== null && role?.rewards.length && tracking?.silent !== false;
  const soFar =
    trial && `${count(trial.steps, "step")}, reward ${valueWords(Number(trial.reward.toFixed(1)))}`;
  return panel(
    stage === "imitate" ? "Guide" : "Now",
    soFar,
    h("p", {}, h("strong", {}, robot.name), " · ", activity(robot)),
    stage === "practise" &&
      Boolean(isUntracked) &&
      h("p.problem", {}, "It waits for the tracker, which brings its rewards."),
    stateInFull(robot.state, role),
    stage === "imitate" && h("div.stack", {}, keys(session, detail, guide)),
    // Always there, since a screen reader announces only changes to a region that it knows.
    h("div", { key: "ending", role: "status", "aria-label": "Last trial" }, last && ending(last)),
  );
}

/** @param {Trial} trial */
function ending(trial) {
  const [lead, rest] = endingWords(trial);
  return h(
    "p.verdict.ending",
    { key: trial.id, class: trial.goal ? "acting" : "paused" },
    icon(trial.goal ? "yes" : "no"),
    h("span", {}, h("strong", {}, lead), " ", rest),
  );
}

/** @param {Session} session @param {RobotDetail} detail @param {Pick<Guide, "press" | "release">} guide */
function keys(session, { robot: { role, state }, trial, timeline }, guide) {
  const held = trial?.guide ?? undefined;
  const situation = { role, state, allowed: timeline.at(-1)?.allowed };
  return [
    actionButtons(session, situation, guide.press, { chosen: held ? [held] : [] }),
    h(
      "div.row",
      {},
      h("small.muted.grow", {}, "It runs an action until you press another, or the trial ends."),
      button("Stop", () => guide.release(held), {
        shortcut: "Escape",
        off: !held || !session.mayTeach,
      }),
    ),
  ];
}
