// Teach, then practise: one robot's map, its guide, its Q table and its trials.

/** @import { Session } from "../../model/session.js" */
/** @import { Stage } from "../../types.js" */
/** @import { View } from "../view.js" */

import { every, Remote } from "../../model/remote.js";
import { STAGES } from "../../logic/words.js";
import { button, select, textField, viewHeading } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { robotPractice } from "./robot.js";
import { trackedTeams } from "./teams.js";

/** @param {Session} session */
function practising({ task }) {
  return Object.keys(task.roles).filter((name) => task.roles[name].learner === "q");
}

/** @type {View} */
export const practice = {
  path: "practice",
  title: "Practice",
  offered: (session) => practising(session).length > 0,
  open(session) {
    /** @type {Remote<null, {robots: import("../../types.js").Robot[]}>} */
    const listed = new Remote(() => session.api.get("robots?limit=200"));
    const teams = trackedTeams(session);
    let [role, robot] = ["", ""];
    /** @type {ReturnType<typeof robotPractice> | undefined} */
    let page;

    /** @param {string} name */
    function choose(name) {
      page?.leave();
      robot = name;
      page = name ? robotPractice(session, role, name) : undefined;
    }

    /** @param {string} name */
    function chooseRole(name) {
      role = name;
      choose("");
    }

    return () => {
      const roles = practising(session);
      if (!roles.includes(role)) chooseRole(roles[0]);
      const all = [...session.live.robots, ...(listed.read(null, every(5000)).value?.robots ?? [])];
      const names = [...new Set(all.filter((it) => it.role === role).map(({ name }) => name))];
      names.sort(new Intl.Collator("en", { numeric: true }).compare);
      if (!robot && names.length > 0) choose(names[0]);
      const { stage, robots } = session.status.roles[role];
      const unlisted = Object.values(robots).reduce((sum, some) => sum + some) > names.length;
      const heading = viewHeading(
        "Practice",
        STAGES[stage ?? "imitate"][1],
        roles.length > 1 && select("Role", roles, role, chooseRole),
        names.length > 1 && select("Robot", [...new Set([...names, robot])], robot, choose),
        unlisted && names.length > 1 && otherRobot(choose),
        stages(session, role, stage),
      );
      return h("div.stack.practice", {}, heading, page ? page.draw(teams) : noRobot(teams()));
    };
  },
};

/** For a fleet too large to list. @param {(name: string) => void} choose */
function otherRobot(choose) {
  const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    if (target.value) choose(target.value);
  };
  return textField("Any other", "", () => {}, {
    value: undefined,
    placeholder: "Its name",
    onchange,
  });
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

/** @param {import("../../ui/dom.js").Child} map */
function noRobot(map) {
  const start = [
    "No robot of this role is connected. Start ",
    h("code", {}, "tutela agent"),
    " on one.",
  ];
  return h("div.columns.even", {}, map, h("p.panel.muted", {}, start));
}
