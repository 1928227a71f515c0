// The card when there is nothing to answer.

/** @import { Session } from "../../model/session.js" */
/** @import { Child } from "../../ui/dom.js" */

import { count } from "../../logic/words.js";
import { address } from "../../shell/route.js";
import { h } from "../../ui/dom.js";

/** @param {Session} session @param {Child} picture */
export function idleCard(session, picture) {
  const [title, words] = situation(session);
  return h(
    "section.panel.card.idle",
    { "aria-label": "No question" },
    h("div", {}, h("h1", {}, title), h("p.muted", {}, words)),
    picture,
  );
}

/** @param {Session} session @returns {[string, Child]} */
function situation({ status: { robots, paused, questions, lessons }, live }) {
  if (questions > 0 && live.questions.some(({ reason }) => reason !== "confirm")) {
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
  const looks = questions > 0 && "The second looks in the queue are optional. ";
  return [
    "No questions",
    [`${count(robots.acting, "robot")} at work, on ${count(lessons, "lesson")}. `, looks, done],
  ];
}
