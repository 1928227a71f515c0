// The question in hand.

/** @import { QuestionHold } from "../../model/question-hold.js" */
/** @import { Session } from "../../model/session.js" */
/** @import { Card } from "../../logic/question-card.js" */
/** @import { Question, Reason, Role } from "../../types.js" */
/** @import { Child } from "../../ui/dom.js" */
/** @import { Whenever } from "./whenever.js" */

import { prefer } from "../../model/preferences.js";
import { neededAnswers } from "../../logic/progress.js";
import { isKept, listens } from "../../logic/question-card.js";
import { count, duration, REASONS, some } from "../../logic/words.js";
import { address } from "../../shell/route.js";
import { answerButtons } from "../../ui/answer-buttons.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

import { evidence } from "../../ui/lesson.js";
import { stateInFull } from "../../ui/state.js";

/** @type {Partial<Record<Reason, string>>} */
const HEADINGS = { check: "What should I have done here?", confirm: "What is right here?" };

/**
 * @param {Session} session @param {Card} card @param {Child} picture
 * @param {QuestionHold} [hold] A viewer has none. @param {Whenever} [whenever] Nor this.
 */
export function questionCard(session, card, picture, hold, whenever) {
  const { question, phase } = card;
  const { id, reason, state, lessons = [] } = question;
  const role = session.role(question.role);
  const off = !listens(card, performance.now());
  const closed = phase === "closed";
  const editor = whenever?.editor(question);
  const onward = {
    shortcut: "N",
    off: off || Boolean(editor),
    look: closed || card.other ? "primary" : "quiet",
  };
  return h(
    "section.panel.card",
    { class: phase, "aria-label": "Question" },
    h(
      "div.head",
      {},
      h("div.asker", {}, asker(card), optionalNote(session, card)),
      hold && driveLink(card),
      hold && isOptional(card) && watchButton(hold, onward.off),
      hold && button(closed ? "Next" : "Skip", () => hold.next(), onward),
    ),
    h(
      "div",
      { "aria-live": "polite" },
      h(
        "div.stack.arrives",
        { key: id },
        h(
          "div",
          {},
          h("h1", {}, HEADINGS[isKept(question) ? "check" : reason] ?? "What should I do now?"),
          why(closed ? closure(card) : REASONS[reason], closed ? "settled" : reason),
          phase === "open" &&
            card.other &&
            why(["Taken", `${card.other} has this question now.`], "settled"),
        ),
        !closed && reach(question),
        !closed && question.silent.length > 0 && silentTeammates(question.silent),
        question.context && h("blockquote.context", {}, question.context),
        h("div", { "aria-live": "off", hidden: !picture }, picture),
        stateInFull(state, role),
        lessons.length > 0 && evidence(session, lessons, state),
        role?.description && h("p.rule", {}, role.description),
      ),
    ),
    hold && !editor && question.either && bothWays(hold, question.either, off),
    editor ??
      answerButtons(session, question, (action, also) => hold?.answer(action, also), {
        off,
        chosen: card.answer,
        beside: whenever?.opener(question, off),
      }),
    role && glossary(role),
  );
}

/** @param {Card} card */
function isOptional({ phase, question }) {
  return phase !== "closed" && question.waiting === 0;
}

/** The card stays while robots begin to wait, so it says that they do. @param {Session} session @param {Card} card */
function optionalNote({ status }, card) {
  if (!isOptional(card)) return null;
  const waiting = neededAnswers(status) > 0 ? status.robots.waiting : 0;
  const others =
    waiting > 0 && h("span.tag.waiting", {}, `${count(waiting, "robot")} waiting elsewhere`);
  return [" ", h("span.tag", {}, "Optional"), " ", others];
}

/** @param {QuestionHold} hold @param {boolean} off */
function watchButton(hold, off) {
  const watch = () => {
    prefer("optional", "hidden");
    hold.next();
  };
  return button("Just watch", watch, { look: "quiet watch", off });
}

/** @param {Card} card */
function driveLink({ phase, question: { robots, waiting } }) {
  const isStuck = phase !== "closed" && waiting > 0 && robots.length > 0;
  const label = waiting === 1 ? "Drive it" : "Drive one";
  return isStuck && h("a.drive", { href: address("fleet", robots[0]) }, label);
}

/** @param {Card} card */
function closure({ other }) {
  const cause = other ? `${other} has answered this.` : "Nobody waits on this any more.";
  return ["Closed", `${cause} An answer still teaches the state shown.`];
}

/** @param {string[]} words A tag and a sentence. @param {string} tone */
function why([tag, sentence], tone) {
  return h("p.why", {}, h("span.tag", { class: tone }, tag), " ", sentence);
}

/** @param {QuestionHold} hold @param {[string, string]} actions @param {boolean} off */
function bothWays(hold, [first, second], off) {
  return h(
    "div.row.both-ways",
    {},
    h(
      "p.grow",
      {},
      "In close calls like this you have answered both ",
      h("strong", {}, first),
      " and ",
      h("strong", {}, second),
      ". Are both fine here?",
    ),
    button("Both are fine", () => hold.answer(first, [second]), { shortcut: "=", off }),
  );
}

/** Whom an answer helps, besides the robots that wait on it. @param {Question} question */
function reach(question) {
  const { waiting, similar } = question;
  const sentences = [
    isKept(question) && "The robot has moved on, so this answer is optional.",
    similar > waiting &&
      `Your answer may free about ${count(similar, "robot")} in states like this.`,
  ].filter(Boolean);
  return sentences.length > 0 && h("p.muted.reach", {}, sentences.join(" "));
}

/** @param {string[]} names */
function silentTeammates(names) {
  const links = names.map((name, at) => [
    at > 0 && ", ",
    h("a", { href: address("fleet", name) }, name),
  ]);
  return h(
    "p",
    {},
    "I cannot hear ",
    links,
    ". If a teammate is gone for good, retire it on its page.",
  );
}

/** @param {Card} card */
function asker({ phase, question: { role, robot, reason, robots, waiting, waited_ms } }) {
  const anyone = reason === "confirm" ? "Any robot" : "A robot";
  const who = robots.length > 0 ? some(robots, waiting) : (robot ?? anyone);
  const waits =
    phase !== "closed" &&
    waiting > 0 &&
    ` · ${count(waiting, "robot")} waiting for ${duration(waited_ms)}`;
  return [h("strong", {}, who), ` · role ${role}`, waits];
}

/** @param {Role} role */
function glossary({ features }) {
  const entries = features
    .filter(({ help }) => help)
    .map(({ name, help }) => [h("dt", {}, name), h("dd", {}, help)]);
  return (
    entries.length > 0 &&
    h("details.glossary", {}, h("summary", {}, "What the features mean"), h("dl", {}, entries))
  );
}
