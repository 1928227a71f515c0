// A robot's Q table as a heat map, with the states where practice has overruled the teacher.

/** @import { Session } from "../../model/session.js" */
/** @import { QRow } from "../../types.js" */

import { withQuery } from "../../hub/api.js";
import { Remote } from "../../model/remote.js";
import { count, number } from "../../logic/words.js";
import { absent, panel, table } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icon.js";
import { stateOnALine } from "../../ui/state.js";

const MOST_ROWS = 200;
const digits = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 2,
  roundingPriority: "lessPrecision",
  signDisplay: "negative",
});

/** @param {QRow} row */
function isOverruled({ taught, best }) {
  return taught !== null && taught !== best;
}

/** @param {Session} session @param {string} role @param {string} robot */
export function heatMap(session, role, robot) {
  const path = withQuery(`robots/${encodeURIComponent(robot)}/q`, { role });
  /** @type {Remote<null, {practised: number, q: QRow[]}>} */
  const remote = new Remote(() => session.api.get(path));

  return (/** @type {string} */ version) => {
    const { value, error } = remote.read(null, version);
    if (!value) return panel("Q table", null, absent(error));
    if (value.q.length === 0) {
      return panel(
        "Q table",
        null,
        h("p.muted", {}, "It is empty until the first trial has ended."),
      );
    }
    const overruled = value.q.filter(isOverruled);
    const rows =
      value.q.length > MOST_ROWS
        ? [...new Set([...overruled, ...value.q])].slice(0, MOST_ROWS)
        : value.q;
    const tried = new Set(rows.flatMap((row) => row.tried));
    const actions = Object.keys(rows[0].values).filter((action) => tried.has(action));
    const largest = Math.max(
      ...rows.map((row) => Math.max(...Object.values(row.values).map(Math.abs))),
    );
    const line = (/** @type {QRow} */ row) =>
      h(
        "tr",
        {},
        h("td", {}, stateOnALine(row.state, session.role(role))),
        actions.map((action) => cell(row, action, largest)),
        h("td", {}, isOverruled(row) && h("span.tag.taught", {}, "Overruled")),
      );
    const scroller = { tabindex: 0, role: "group", "aria-label": "Q values" };
    return panel(
      "Q table",
      `${count(value.practised, "practice trial")} · the teacher is overruled in ${count(overruled.length, "state")}`,
      h(
        "div.scrolls.heat",
        scroller,
        table(["State", ...actions, h("span.unseen", {}, "Verdict")], rows.map(line)),
      ),
      h(
        "ul.legend.muted",
        {},
        h("li", {}, h("span.value.best", {}, "1.0"), "the robot's choice"),
        h("li", {}, icon("lesson"), "its choice by guided trials alone"),
        h("li", {}, "– never tried"),
        rows.length < value.q.length &&
          h("li", {}, `${number(rows.length)} of ${count(value.q.length, "state")}`),
      ),
    );
  };
}

/** @param {QRow} row @param {string} action @param {number} largest */
function cell({ values, tried, best, taught }, action, largest) {
  if (!tried.includes(action)) return h("td", {}, h("span.value.muted", {}, "–"));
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
      digits.format(value),
      action === best && h("span.unseen", {}, "best"),
    ),
  );
}
