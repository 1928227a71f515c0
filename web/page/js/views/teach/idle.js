// The card when there is nothing to answer.

/** @import { Session } from "../../model/session.js" */
/** @import { Child } from "../../ui/dom.js" */

import { prefer, preference } from "../../model/preferences.js";
import { practising } from "../../logic/practice.js";
import { neededAnswers } from "../../logic/progress.js";
import { count } from "../../logic/words.js";
import { address } from "../../shell/route.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

/** @param {Session} session @param {Child} picture */
export function idleCard(session, picture) {
  const [title, words] = situation(session);
  return h(
    "section.panel.card.idle",
    { "aria-label": "No question" },
    h("div", {}, h("h1", {}, title), h("p.muted", {}, words)),
    picture,
    isWatching() && session.mayTeach && optionalWork(session),
  );
}

function isWatching() {
  return preference("optional") === "hidden";
}

/** @param {Session} session */
function optionalWork({ status: { optional } }) {
  return h(
    "div.row.optional",
    {},
    h("span.muted", {}, `You are watching. ${count(optional, "optional question")} on offer.`),
    button("Take optional work", () => prefer("optional", "shown")),
  );
}

/** @param {Session} session @returns {[string, Child]} */
function situation({ status, live, task }) {
  const { robots, paused, questions, lessons } = status;
  const isPassedOver = isWatching()
    ? neededAnswers(status) > 0
    : questions > 0 && live.questions.some(({ reason }) => reason !== "confirm");
  if (isPassedOver) {
    return [
      "Nothing for you just now",
      "Questions that you skipped, or that another teacher has, wait in the queue.",
    ];
  }
  if (paused) return ["No questions", "Paused robots ask nothing."];
  if (robots.acting + robots.waiting + robots.paused === 0) {
    const start = [
      "Start ",
      h("code", {}, "tutela agent"),
      " on a robot, and its questions appear here. ",
    ];
    const ahead = h("a", { href: address("policy") }, "You can also teach ahead.");
    return ["No robot is connected", [start, ahead]];
  }
  const done = h("a", { href: address("progress") }, "Is it done?");
  const looks = questions > 0 && !isWatching() && "The second looks in the queue are optional. ";
  const trials = practising(task).length > 0 ? " and their trials" : "";
  return [
    isWatching() ? "No robot waits" : "No questions",
    [
      `${count(robots.acting, "robot")} at work, on ${count(lessons, "lesson")}${trials}. `,
      looks,
      done,
    ],
  ];
}
