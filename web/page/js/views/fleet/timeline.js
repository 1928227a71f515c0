// Robots' decisions side by side: states, lessons, own actions and messages.

/** @import { Session } from "../../model/session.js" */
/** @import { Step } from "../../logic/timeline.js" */
/** @import { Moment } from "../../types.js" */
/** @import { Sign } from "../../ui/icon.js" */

import { fineDuration, number } from "../../logic/words.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icon.js";
import { stateOnALine } from "../../ui/state.js";

/** @type {Record<Moment["deed"], [Sign, string]>} */
const DEEDS = {
  asked: ["waiting", "asked"],
  taught: ["lesson", "taught"],
  alone: ["acting", "alone"],
  shadow: ["shadow", "own program"],
  paused: ["paused", "paused"],
};

/**
 * @param {Session} session
 * @param {string[]} names Of the columns' robots.
 * @param {Step[]} steps
 * @param {Step | undefined} chosen
 * @param {(step: Step) => unknown} choose
 */
export function timeline(session, names, steps, chosen, choose) {
  const row = (/** @type {Step} */ step) => {
    const cell = (/** @type {string} */ _, /** @type {number} */ column) =>
      column === step.column
        ? decision(session, step, step === chosen, () => choose(step))
        : heard(step, column);
    return h("li", {}, h("small.muted.age", {}, fineDuration(step.moment.age_ms)), names.map(cell));
  };
  return h(
    "div.timeline",
    { style: { "--robots": String(names.length) } },
    h(
      "div.names",
      {},
      h("small.muted.age", {}, "ago"),
      names.map((name) => h("strong", {}, name)),
    ),
    h("ol", {}, steps.map(row)),
  );
}

/** @param {Session} session @param {Step} step @param {boolean} chosen @param {() => unknown} onclick */
function decision(session, { robot, moment }, chosen, onclick) {
  const { deed, action, count, state, message, differs } = moment;
  const [sign, word] = DEEDS[deed];
  return h(
    "button.moment",
    { class: deed, "aria-pressed": chosen, onclick },
    h("span.unseen", {}, `${robot.name}: `),
    h("span.deed", {}, icon(sign), word),
    " ",
    deed !== "asked" && h("strong", {}, action, message && icon("message")),
    " ",
    count > 1 && deed !== "asked" && h("small.muted", {}, `×${number(count)}`),
    " ",
    differs && h("span.tag.warn", {}, "Tutela disagreed"),
    " ",
    stateOnALine(state, session.role(robot.role)),
  );
}

/** The arrow that a teammate's column shows when something is sent. @param {Step} step @param {number} column */
function heard({ moment, column: from }, column) {
  if (!moment.message && !moment.shared) return h("span.lane");
  return h(
    "small.lane.heard",
    { class: column < from && "leftward" },
    h("span.arrow", { class: moment.message && "solid" }),
    moment.message ? "message" : "shared state",
  );
}
