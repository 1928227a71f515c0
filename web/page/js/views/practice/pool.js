// Whose practice is in a pooled role's table, and whose is taken out.

/** @import { Pool } from "../../model/pool.js" */
/** @import { Session } from "../../model/session.js" */

import { count } from "../../logic/words.js";
import { absent, button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { practiceAddress } from "../../ui/practice.js";

/** @param {Session} session @param {string} role @param {Pool} pool */
export function poolPanel(session, role, pool) {
  if (!pool.isUsed) return null;
  const { value, error } = pool.read();
  if (!value) return panel("Pool", null, absent(error));
  const { robots, trials, taken_out } = value;
  const entry = (/** @type {string} */ robot) =>
    h(
      "li.lesson",
      { key: robot },
      h(
        "p.grow",
        {},
        h("a", { href: practiceAddress(session, role, robot) }, robot),
        " is left out, because a teacher took its share out. Its practice counts for nobody else.",
      ),
      session.mayTeach && button("Put back", () => pool.putBack(robot)),
    );
  return panel(
    "Pool",
    null,
    h(
      "p.muted",
      {},
      `The robots choose from the fleet's table, which holds ${count(trials, "practice trial")} of ${count(robots, "robot")}. `,
      taken_out.length === 0 && "Nobody is left out.",
    ),
    taken_out.length > 0 && h("ul.divided.scrolls.left-out", {}, taken_out.map(entry)),
  );
}
