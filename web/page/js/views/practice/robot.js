// One robot's practice: where it is, the teacher's keys, and what it has learnt.

/** @import { Session } from "../../model/session.js" */
/** @import { RobotDetail, Trial } from "../../types.js" */
/** @import { Child } from "../../ui/dom.js" */

import { withQuery } from "../../hub/api.js";
import { Guide } from "../../model/guide.js";
import { every, Remote } from "../../model/remote.js";
import { Watch } from "../../model/watch.js";
import { count, valueWords } from "../../logic/words.js";
import { groundOf } from "../../scenes/index.js";
import { actionButtons } from "../../ui/actions.js";
import { absent, button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { activity } from "../../ui/fleet.js";
import { stateInFull } from "../../ui/state.js";
import { liveMap } from "../../ui/tracking.js";
import { learningCurves } from "./curves.js";
import { heatMap } from "./q-table.js";
import { replay } from "./replay.js";
import { trialList } from "./trials.js";

const MOST_TRIALS = 200;
const POLL_MS = 1000;

/** @param {Session} session @param {string} role @param {string} name */
export function robotPractice(session, role, name) {
  const [watch, guide, map] = [new Watch(session.api), new Guide(session, name), liveMap()];
  const heat = heatMap(session, role, name);
  const query = { robot: name, role, order: "newest", limit: MOST_TRIALS, q: false };
  /** @type {Remote<null, {trials: Trial[], more: boolean}>} */
  const recorded = new Remote(() => session.api.get(withQuery("trials", query)));
  /** @type {ReturnType<typeof replay> | undefined} */
  let replaying;

  /** @param {Trial} trial */
  function startReplay(trial) {
    // The map no longer shows the robot, so nobody is watching it.
    guide.release();
    replaying = replay(session, trial, () => (replaying = undefined));
    scrollTo({ top: 0 });
  }

  /** @param {RobotDetail} detail @param {() => Child} teams */
  function picture(detail, teams) {
    if (replaying) return replaying(groundOf(detail));
    if (!detail.tracking) return teams();
    return panel(
      "Map",
      `Team ${detail.robot.team}`,
      map(detail.tracking, detail, groundOf(detail)),
    );
  }

  /** @param {RobotDetail} detail */
  function now({ robot, trial, timeline, tracking }) {
    const { stage } = session.status.roles[role];
    const held = trial?.guide ?? undefined;
    const press = (/** @type {string} */ action) => {
      replaying = undefined;
      guide.press(action);
    };
    const allowed = timeline.at(-1)?.allowed;
    const untracked =
      robot.team !== null && session.role(role)?.rewards.length && tracking?.silent !== false;
    const soFar =
      trial &&
      `${count(trial.steps, "step")}, reward ${valueWords(Number(trial.reward.toFixed(1)))}`;
    return panel(
      stage === "imitate" ? "Guide" : "Now",
      soFar,
      h("p", {}, h("strong", {}, name), " · ", activity(robot)),
      stage === "practise" &&
        Boolean(untracked) &&
        h("p.problem", {}, "It waits for tracking frames, which bring its rewards."),
      stateInFull(robot.state, session.role(role)),
      stage === "imitate" && [
        actionButtons(session, { role, state: robot.state, allowed }, press, {
          chosen: held ? [held] : [],
        }),
        h(
          "div.row",
          {},
          h(
            "small.muted.grow",
            {},
            "It runs an action until you press another, or the trial ends.",
          ),
          button("Stop", () => guide.release(held), {
            shortcut: "Escape",
            off: !held || !session.mayTeach,
          }),
        ),
      ],
    );
  }

  return {
    leave: () => guide.release(),
    /** @param {() => Child} teams */
    draw(teams) {
      const { value: detail, error } = watch.read(name);
      const version = `${session.status.revision} ${document.hidden ? 0 : every(POLL_MS)}`;
      const trials = recorded.read(null, version).value;
      if (detail) guide.hold();
      return [
        detail ? h("div.columns.even", {}, picture(detail, teams), now(detail)) : absent(error),
        heat(`${session.status.revision} ${trials?.trials[0]?.id}`),
        trials &&
          h(
            "div.columns.even",
            {},
            trialList(session, trials, startReplay),
            learningCurves([...trials.trials].reverse()),
          ),
      ];
    },
  };
}
