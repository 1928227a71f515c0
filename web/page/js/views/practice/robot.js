// One robot's practice: where it is, the teacher's keys, and what it has learnt.

/** @import { Pool } from "../../model/pool.js" */
/** @import { Session } from "../../model/session.js" */
/** @import { RobotDetail, Trial } from "../../types.js" */

import { withQuery } from "../../hub/api.js";
import { Guide } from "../../model/guide.js";
import { every, Remote } from "../../model/remote.js";
import { Watch } from "../../model/watch.js";
import { groundOf } from "../../scenes/index.js";
import { absent, button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { QTable } from "../../ui/q-table.js";
import { liveMap } from "../../ui/tracking.js";
import { learningCurves } from "./curves.js";
import { nowPanel } from "./now.js";
import { replay } from "./replay.js";
import { trackedTeams } from "./teams.js";
import { trialList } from "./trials.js";

const CURVE_TRIALS = 200;
const POLL_MS = 1000;

/** @param {Session} session @param {string} role @param {string} name @param {Pool} pool */
export function robotPractice(session, role, name, pool) {
  const watch = new Watch(session);
  const guide = new Guide(session, name);
  const map = liveMap(session);
  const teamMap = trackedTeams(session);
  const table = new QTable(session, role, name, pool);
  const trials = trialList(session, role, name, startReplay);
  const query = { robot: name, role, order: "newest", limit: CURVE_TRIALS, q: false };
  /** @type {Remote<null, {trials: Trial[], more: boolean}>} */
  const recorded = new Remote(() => session.api.get(withQuery("trials", query)));
  /** @type {ReturnType<typeof replay> | undefined} */
  let replaying;
  let isGone = false;

  /** @param {Trial} trial */
  function startReplay(trial) {
    // The map no longer shows the robot, so nobody is watching it.
    guide.release();
    replaying = replay(session, trial, () => (replaying = undefined));
    requestAnimationFrame(() => document.querySelector(".at-work")?.scrollIntoView());
  }

  /** @param {string} action */
  function press(action) {
    replaying = undefined;
    guide.press(action);
  }

  /** @param {RobotDetail} detail */
  function picture(detail) {
    const { team } = detail.robot;
    if (replaying) return replaying(groundOf(detail));
    if (team === null) {
      return panel("Map", null, h("p.muted", {}, "It is in no team, so no tracker follows it."));
    }
    if (!detail.tracking) return teamMap(team);
    return panel("Map", `Team ${team}`, map(detail.tracking, detail, groundOf(detail)));
  }

  /** @param {boolean} hasTrials */
  function gone(hasTrials) {
    const cause = hasTrials
      ? "It has left. Its trials and its table are kept, and are shown below."
      : "The hub has no trial of it. Check the name.";
    return h(
      "div.stack.at-work",
      {},
      panel(
        `${name} is not connected`,
        button("Look again", () => watch.lookAgain()),
        h("p.muted", {}, cause),
      ),
      replaying && h("div.columns.even", {}, replaying(undefined)),
    );
  }

  return {
    release: () => guide.release(),
    isGone: () => isGone,
    draw() {
      const watched = watch.read(name);
      const { value: detail, error } = watched;
      isGone = watched.isGone;
      const polled = document.hidden || isGone ? 0 : every(POLL_MS);
      const latest = recorded.read(null, `${session.status.revision} ${polled}`).value;
      const last = latest?.trials[0];
      if (detail) guide.hold();
      const keys = { press, release: guide.release.bind(guide) };
      return [
        detail
          ? h(
              "div.columns.even.level.at-work",
              {},
              picture(detail),
              nowPanel(session, detail, last, keys),
            )
          : isGone && latest
            ? gone(last !== undefined)
            : absent(isGone ? undefined : error),
        table.draw(last?.id),
        latest && h("div.columns.even.level", {}, trials(last?.id), learningCurves(latest)),
      ];
    },
  };
}
