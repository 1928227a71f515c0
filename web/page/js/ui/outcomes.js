// What the fleet has achieved, as its robots or its world count it.

/** @import { OutcomeCount } from "../types.js" */

import { number } from "../logic/words.js";
import { h } from "./dom.js";

/** A young trend is drawn in at least this many periods, so that its bars stay slim. */
const LEAST_PERIODS = 18;

/** @param {Record<string, OutcomeCount>} outcomes */
export function outcomeList(outcomes) {
  const row = (/** @type {[string, OutcomeCount]} */ [name, { total, last_minute, trend }]) =>
    h(
      "li",
      { key: name },
      h(
        "div.grow",
        {},
        h("p", {}, name, " ", h("strong", {}, number(total))),
        h("small.muted", {}, `${number(last_minute)} in the last minute`),
      ),
      bars(trend),
    );
  const rows = Object.entries(outcomes).map(row);
  return rows.length > 0 && h("ul.outcomes", {}, rows);
}

/** @param {number[]} trend */
function bars(trend) {
  const periods = Math.max(trend.length, LEAST_PERIODS);
  const most = Math.max(...trend, 1);
  const start = periods - trend.length;
  const path = trend.map((count, at) => `M${start + at + 0.5} 1v${-count / most}`).join("");
  const shape = { viewBox: `0 0 ${periods} 1`, preserveAspectRatio: "none", "aria-hidden": true };
  return h(
    "svg.trend",
    shape,
    h("title", {}, "One bar for every ten seconds"),
    h("path", { d: path }),
  );
}
