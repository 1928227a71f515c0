// What has been learnt, as a picture, and what it makes of any state that the teacher types.

/** @import { View } from "../view.js" */

import { isArray } from "../../logic/state.js";
import { panel, select, textField, viewHeading } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { explainer } from "../../ui/explainer.js";
import { robotNameWarning } from "../../ui/robot-name.js";
import { lessonPicker } from "./arrays.js";
import { StateForm } from "./form.js";
import { policyMap } from "./map.js";
import { PractisedPolicy } from "./practised.js";
import { policyTable } from "./table.js";

/** @type {View} */
export const policy = {
  path: "policy",
  title: "Policy",
  open(session) {
    const explain = explainer(session);
    const table = policyTable(session);
    const warning = robotNameWarning(session);
    const picker = lessonPicker(session);
    let [name, typedRobot, revision] = ["", /** @type {string | undefined} */ (undefined), -1];
    let [form, map] = [new StateForm(), policyMap(session)];
    /** @type {PractisedPolicy | undefined} */
    let practised;

    /** @param {string} role */
    function start(role) {
      [name, typedRobot, revision] = [role, undefined, session.task.revision];
      [form, map] = [new StateForm(), policyMap(session)];
      const isPractised = session.role(role)?.learner === "q";
      practised = isPractised ? new PractisedPolicy(session, role) : undefined;
    }

    return () => {
      const roles = Object.keys(session.task.roles);
      if (revision !== session.task.revision) start(roles.includes(name) ? name : roles[0]);
      const role = session.task.roles[name];
      const robots = session.live.robots
        .filter((robot) => robot.role === name)
        .map((robot) => robot.name);
      const robot =
        role.policy === "own" ? practised?.robot || (typedRobot ?? robots[0] ?? "") : null;
      const heading = viewHeading(
        "Policy",
        "What a robot would do in any state, and why.",
        roles.length > 1 && select("Role", roles, name, start),
        practised?.chooser(),
        robot !== null &&
          !practised?.robot && [
            textField("Robot", robot, (to) => (typedRobot = to), { list: "robots" }),
            h(
              "datalist",
              { id: "robots" },
              robots.map((name) => h("option", {}, name)),
            ),
          ],
      );
      if (robot === "") {
        return h(
          "div.stack",
          {},
          heading,
          h("p.muted", {}, "Each robot of this role has its own policy. Name one."),
        );
      }
      const whose = { role: name, robot };
      const continuous = role.features.some(({ type }) => type === "number");
      const picture = role.features.some(isArray)
        ? h(
            "div.stack",
            {},
            picker(whose, role, form),
            !role.features.every(isArray) && map(whose, role, form),
          )
        : (continuous ? map : table)(whose, role, form);
      const state = form.state(role);
      return h(
        "div.stack",
        {},
        heading,
        robot !== null && warning(robot, name),
        practised?.table((state) => form.enter(state)),
        h(
          "div.columns.even",
          {},
          picture,
          panel(
            "Try a state",
            null,
            form.draw(role),
            state
              ? explain({ ...whose, state }, practised?.choice(state))
              : h("p.muted", {}, "Mend the marked value to see what the robot would do."),
          ),
        ),
      );
    };
  },
};
