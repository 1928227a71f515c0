// Teach, then practise. The address names the robot, and the role if several learn from rewards.

/** @import { View } from "../view.js" */

import { practising } from "../../logic/practice.js";
import { currentPlace } from "../../shell/route.js";
import { select } from "../../ui/controls.js";
import { practiceAddress } from "../../ui/practice.js";
import { rolePractice } from "./role.js";

/** @type {View} */
export const practice = {
  path: "practice",
  title: "Practice",
  offered: ({ task }) => practising(task).length > 0,
  open(session, robot, signal) {
    /** @type {{role: string, page: ReturnType<typeof rolePractice>} | undefined} */
    let opened;
    // A guided robot stops as soon as nobody is watching it.
    const release = () => opened?.page.release();
    signal.addEventListener("abort", release);
    document.addEventListener("visibilitychange", () => document.hidden && release(), { signal });
    const ownRole = session.live.robots.find(({ name }) => name === robot)?.role;

    return () => {
      const roles = practising(session.task);
      const wanted = currentPlace().get("role") ?? ownRole;
      const role = roles.find((name) => name === wanted) ?? roles[0];
      if (opened?.role !== role) {
        release();
        opened = { role, page: rolePractice(session, role, robot) };
      }
      const choose = (/** @type {string} */ name) =>
        (location.hash = practiceAddress(session, name));
      return opened.page.draw(
        roles.length > 1 && select("Role", roles, role, choose, String, true),
      );
    };
  },
};
