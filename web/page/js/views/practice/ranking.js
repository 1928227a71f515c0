// A role's robots by their recent trials, a page at a time.

/** @import { Pool } from "../../model/pool.js" */
/** @import { Session } from "../../model/session.js" */
/** @import { RankedRobot, Results } from "../../types.js" */

import { REWARD, STEPS } from "../../logic/practice.js";
import { count, number } from "../../logic/words.js";
import { button, panel, table, toggle } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { heldNote, holdsStill } from "../../ui/hold-still.js";
import { practiceAddress } from "../../ui/practice.js";

const PAGE = 8;

/** Where the teacher is in the ranking, which outlasts choosing a robot from it. */
let place = { role: "", order: "worst", skip: 0 };

/** @param {Session} session @param {string} role @param {Pool} pool */
export function ranking(session, role, pool) {
  if (place.role !== role) place = { role, order: "worst", skip: 0 };
  /** @type {RankedRobot[]} */
  let shown = [];

  /** @param {RankedRobot} ranked @param {string} chosen */
  function row(ranked, chosen) {
    const { robot, rank, goals, trials } = ranked;
    const link = {
      href: practiceAddress(session, role, robot),
      "aria-current": robot === chosen && "true",
    };
    return h(
      "tr",
      { key: robot, class: robot === chosen && "chosen" },
      h("td.muted", {}, number(rank)),
      h(
        "td",
        {},
        h("a", link, robot),
        " ",
        pool.isTakenOut(robot) && h("span.tag.warn", {}, "Taken out"),
      ),
      h("td", {}, goals === null ? trials : `${goals} of ${trials}`),
      [STEPS, REWARD].map(({ of, words }) => h("td", {}, words(of(ranked)))),
    );
  }

  /** @param {string} label @param {string} order */
  function orderToggle(label, order) {
    return toggle(label, place.order === order, () => (place = { role, order, skip: 0 }));
  }

  /** @param {number} ranked */
  function pager(ranked) {
    const { skip } = place;
    const go = (/** @type {number} */ to) => () => (place = { ...place, skip: to });
    return h(
      "div.row",
      {},
      button("Previous", go(Math.max(0, skip - PAGE)), { off: skip === 0, repeats: true }),
      button("Next", go(skip + PAGE), { off: skip + PAGE >= ranked, repeats: true }),
      h("small.muted", {}, count(ranked, "robot")),
    );
  }

  return {
    query: () => ({ ...place, limit: PAGE }),
    /** @param {Results} results @param {string} chosen */
    draw({ robots, ranked, has_goals }, chosen) {
      if (ranked === 0) {
        const none = "A robot gets a rank once it has ended a trial without a guide.";
        return panel("Ranking", null, h("p.muted", {}, none));
      }
      const isHeld = holdsStill(".ranking");
      if (!isHeld) shown = robots;
      const headings = ["Rank", "Robot", has_goals ? "Goals" : "Trials", "Steps", "Reward"];
      const rows = shown.map((robot) => row(robot, chosen));
      return panel(
        "Ranking",
        [orderToggle("Worst first", "worst"), orderToggle("Best first", "best")],
        h("div.scrolls.ranking", {}, table(headings, rows)),
        (ranked > PAGE || place.skip > 0) && pager(ranked),
        heldNote(isHeld),
      );
    },
  };
}
