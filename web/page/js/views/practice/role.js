// One role's practice: its stage, its fleet, and the robot that is chosen.

/** @import { Session } from "../../model/session.js" */
/** @import { Results, Stage } from "../../types.js" */
/** @import { Child } from "../../ui/dom.js" */

import { Pool } from "../../model/pool.js";
import { polledResults } from "../../model/results.js";
import { fleetSize } from "../../logic/progress.js";
import { number, STAGES } from "../../logic/words.js";
import { address } from "../../shell/route.js";
import { absent, button, viewHeading } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { practiceAddress } from "../../ui/practice.js";
import { RobotChooser } from "../../ui/robot-chooser.js";
import { poolPanel } from "./pool.js";
import { ranking } from "./ranking.js";
import { resultsPanel } from "./results.js";
import { robotPractice } from "./robot.js";
import { trackedTeams } from "./teams.js";

/** @param {Session} session @param {string} role @param {string | undefined} named The robot in the address. */
export function rolePractice(session, role, named) {
  const chooser = new RobotChooser(session, role);
  const pool = new Pool(session, role);
  const readResults = polledResults(session.api);
  const ranks = ranking(session, role, pool);
  const teams = trackedTeams(session);
  let robot = named ?? "";
  /** @type {ReturnType<typeof robotPractice> | undefined} */
  let page;

  /** @param {string} name */
  function choose(name) {
    location.hash = practiceAddress(session, role, name);
  }

  /** @param {Results | undefined} results */
  function robotHeading(results) {
    const rank = results?.robot?.robot === robot && results.robot.rank;
    const worst = results?.worst?.robot;
    return h(
      "div.heading.of-part",
      {},
      h(
        "div.row",
        {},
        h("h2", {}, robot),
        rank && h("span.muted", {}, `Rank ${number(rank)} of ${number(results.ranked)}`),
      ),
      h(
        "div.row",
        {},
        worst && worst !== robot && link(practiceAddress(session, role, worst), `Worst: ${worst}`),
        link(address("fleet", robot), "Its decisions"),
        named !== undefined && link(practiceAddress(session, role), "All robots"),
      ),
    );
  }

  return {
    release: () => page?.release(),
    /** @param {Child} roleChooser */
    draw(roleChooser) {
      const { stage, robots } = session.status.roles[role];
      const wanted = page?.isGone() ? undefined : robot;
      const { results, error } = readResults({ ...ranks.query(), robot: wanted });
      robot ||= chooser.first() ?? "";
      if (robot) page ??= robotPractice(session, role, robot, pool);
      const isFleet = fleetSize(robots) > 1 || (results?.ranked ?? 0) > (page ? 1 : 0);
      const one = h(
        "div.stack",
        { key: "robot" },
        page ? [isFleet && robotHeading(results), page.draw()] : noRobot(teams()),
      );
      const all =
        isFleet &&
        h(
          "div.stack",
          { key: "fleet" },
          h("div.heading.of-part", {}, h("h2", {}, "The fleet")),
          results
            ? h("div.columns.even.level", {}, resultsPanel(results), ranks.draw(results, robot))
            : absent(error),
          poolPanel(session, role, pool),
        );
      const heading = viewHeading(
        "Practice",
        STAGES[stage ?? "imitate"][1],
        roleChooser,
        chooser.draw(robot, choose),
        stages(session, role, stage),
      );
      // Guiding is of one robot, and the other stages are of them all.
      const isAboutOne = named !== undefined || stage === "imitate";
      return h("div.stack.practice", {}, heading, isAboutOne ? [one, all] : [all, one]);
    },
  };
}

/** @param {string} href @param {string} words */
function link(href, words) {
  return h("a", { href }, words);
}

/** No key changes the stage, so that a stray press never sets robots exploring.
 * @param {Session} session @param {string} role @param {Stage | null} current */
function stages(session, role, current) {
  const one = (/** @type {[string, string[]]} */ [stage, [title]]) => {
    const set = () =>
      session.attempt("The stage was not set", async () => {
        await session.api.send("PUT", "stage", { role, stage });
      });
    const described = button(title, set, { off: !session.mayTeach });
    described.attributes["aria-pressed"] = String(stage === current);
    return described;
  };
  return h("div.stages", { role: "group", "aria-label": "Stage" }, Object.entries(STAGES).map(one));
}

/** @param {Child} map */
function noRobot(map) {
  const start = [
    "No robot of this role is connected. Start ",
    h("code", {}, "tutela agent"),
    " on one.",
  ];
  return h("div.columns.even", {}, map, h("p.panel.muted", {}, start));
}
