// A Q table as a heat map, with the states where practice has overruled the teacher.

/** @import { QRow, Role, State } from "../types.js" */

import { count, number } from "../logic/words.js";
import { table } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icon.js";
import { stateOnALine } from "./state.js";

const MOST_ROWS = 200;
const digits = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 2,
  roundingPriority: "lessPrecision",
  signDisplay: "negative",
});

/** @param {QRow} row */
export function isOverruled({ taught, best, advice }) {
  return taught !== null && taught !== best && !advice?.also.some((action) => action === best);
}

/** @param {QRow} row */
function verdict(row) {
  if (isOverruled(row)) return h("span.tag.taught", {}, "Overruled");
  if (!row.advice) return null;
  const { correction, from } = row.advice;
  return h("span.tag", {}, `${correction ? "Corrected by" : "From"} a ${from}`);
}

/** @param {QRow[]} all At least one. @param {Role | undefined} role @param {(state: State) => unknown} [choose] */
export function heatMap(all, role, choose) {
  const rows =
    all.length > MOST_ROWS
      ? [...new Set([...all.filter(isOverruled), ...all])].slice(0, MOST_ROWS)
      : all;
  const shown = new Set(rows.flatMap((row) => [...row.tried, row.taught, row.best]));
  const actions = Object.keys(rows[0].values).filter((action) => shown.has(action));
  const largest = Math.max(
    ...rows.map((row) => Math.max(...Object.values(row.values).map(Math.abs))),
  );
  const line = (/** @type {QRow} */ row) => {
    const words = stateOnALine(row.state, role);
    return h(
      "tr",
      {},
      h("td", {}, choose ? h("button.link", { onclick: () => choose(row.state) }, words) : words),
      actions.map((action) => cell(row, action, largest)),
      h("td", {}, verdict(row)),
    );
  };
  return [
    h(
      "div.scrolls.heat",
      { tabindex: 0, role: "group", "aria-label": "Q values" },
      table(["State", ...actions, h("span.unseen", {}, "Verdict")], rows.map(line)),
    ),
    h(
      "ul.legend.muted",
      {},
      h("li", {}, h("span.value.best", {}, "1.0"), "the robot's choice"),
      h("li", {}, icon("lesson"), "its choice by teaching alone"),
      h("li", {}, "– no value"),
      rows.length < all.length &&
        h("li", {}, `${number(rows.length)} of ${count(all.length, "state")}`),
    ),
  ];
}

/** @param {QRow} row @param {string} action @param {number} largest */
function cell({ values, tried, best, taught }, action, largest) {
  const isTried = tried.includes(action);
  if (!isTried && action !== taught && action !== best) {
    return h("td", {}, h("span.value.muted", {}, "–"));
  }
  const value = values[action];
  // By the root, since values fall off steeply with the distance from a goal.
  const heat = `${Math.round(45 * Math.sqrt(Math.abs(value) / (largest || 1)))}%`;
  const look = [action === best && "best", value < 0 && "below"].filter(Boolean).join(" ");
  return h(
    "td",
    {},
    h(
      "span.value",
      { class: look, style: { "--heat": heat } },
      action === taught && [icon("lesson"), h("span.unseen", {}, "taught")],
      isTried ? digits.format(value) : "–",
      action === best && h("span.unseen", {}, "best"),
    ),
  );
}
