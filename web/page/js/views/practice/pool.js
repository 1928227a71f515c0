// Whose practice is in a pooled role's table, and who is left out.

/** @import { Pool } from "../../model/pool.js" */
/** @import { Session } from "../../model/session.js" */
/** @import { LeftOut } from "../../types.js" */

import { LEFT_OUT } from "../../logic/practice.js";
import { count } from "../../logic/words.js";
import { absent, button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { practiceAddress } from "../../ui/practice.js";

/** @param {Session} session @param {string} role @param {Pool} pool */
export function poolPanel(session, role, pool) {
  if (!pool.isUsed) return null;
  const { value, error } = pool.read();
  if (!value) return panel("Pool", null, absent(error));
  const { robots, trials, left_out } = value;
  const entry = (/** @type {LeftOut} */ { robot, why }) =>
    h(
      "li.lesson",
      { key: robot },
      h(
        "p.grow",
        {},
        h("a", { href: practiceAddress(session, role, robot) }, robot),
        ` is left out, because ${LEFT_OUT[why]}. It acts on its own table.`,
      ),
      session.mayTeach && why === "taken_out" && button("Put back", () => pool.putBack(robot)),
    );
  return panel(
    "Pool",
    null,
    h(
      "p.muted",
      {},
      `The robots act on one table, which holds ${count(trials, "practice trial")} of ${count(robots, "robot")}. `,
      left_out.length === 0 && "Nobody is left out.",
    ),
    left_out.length > 0 && h("ul.divided.scrolls.left-out", {}, left_out.map(entry)),
  );
}
