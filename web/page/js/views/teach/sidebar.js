// What stands beside the card.

/** @import { QuestionHold } from "../../model/question-hold.js" */
/** @import { Session } from "../../model/session.js" */
/** @import { Question, Robot } from "../../types.js" */

import { fleetSize, neededAnswers } from "../../logic/progress.js";
import { isKept } from "../../logic/question-card.js";
import { count, number, percent, REASONS } from "../../logic/words.js";
import { address } from "../../shell/route.js";
import { panel } from "../../ui/controls.js";
import { curve } from "../../ui/curve.js";
import { h } from "../../ui/dom.js";
import { fleetBar, robotTiles } from "../../ui/fleet.js";
import { stateOnALine } from "../../ui/state.js";

const QUEUE_ROWS = 3;
const FEW_ROBOTS = 6;

/** @param {Session} session @param {Question} [current] @param {QuestionHold} [hold] */
export function queuePanel(session, current, hold) {
  const { questions, status } = session.live;
  const others = questions.filter(({ id }) => id !== current?.id);
  const total = status.questions - (questions.length - others.length);
  const isAtNeeded = questions.some(({ id, waiting }) => id === current?.id && waiting > 0);
  const needed = neededAnswers(status) - Number(isAtNeeded);
  const row = (/** @type {Question} */ question) => {
    const { id, role, robot, state, reason, waiting, similar, held_by } = question;
    const about = [
      robot ?? `Role ${role}`,
      REASONS[reason][0].toLowerCase(),
      isKept(question) && "kept for later",
      similar > waiting && `may free about ${number(similar)}`,
      held_by && `with ${held_by}`,
    ];
    const content = [
      h(
        "span.grow",
        {},
        stateOnALine(state, session.role(role)),
        h("small.muted", {}, about.filter(Boolean).join(" · ")),
      ),
      waiting > 0 && h("small.muted", {}, count(waiting, "robot")),
    ];
    return h(
      "li",
      { key: id },
      hold
        ? h("button.queued", { onclick: () => hold.pick(question) }, content)
        : h("div.queued", {}, content),
    );
  };
  return panel(
    "Queue",
    [
      needed > 0 && count(needed, "question"),
      total > needed && `${number(total - needed)} optional`,
    ]
      .filter(Boolean)
      .join(" · "),
    others.length === 0
      ? h("p.muted", {}, current ? "Nothing else waits." : "Empty.")
      : h("ul.queue", {}, others.slice(0, QUEUE_ROWS).map(row)),
    total > QUEUE_ROWS && h("small.muted", {}, `and ${number(total - QUEUE_ROWS)} more`),
  );
}

/** @param {Session} session @param {boolean} blind During a check, what robots do would give their choice away. */
export function fleetPanel({ live: { robots, status } }, blind) {
  const size = fleetSize(status.robots);
  const named = size <= FEW_ROBOTS ? robots : robots.filter(({ status }) => status === "offline");
  const shown = (/** @type {Robot} */ robot) => (blind ? { ...robot, action: "acting" } : robot);
  return panel(
    "Fleet",
    h("a", { href: address("fleet") }, count(size, "robot")),
    fleetBar(status.robots),
    named.length > 0 && robotTiles(named.slice(0, FEW_ROBOTS).map(shown)),
  );
}

/** @param {Session} session */
export function autonomyPanel({ live }) {
  const last = live.curve.at(-1);
  return panel(
    "Autonomy",
    last && `${percent(last.autonomy)} alone`,
    curve(live.curve, { width: 300, height: 130 }),
  );
}
