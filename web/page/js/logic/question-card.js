// The question card. It changes only when the teacher moves on, so a key always answers the
// question that the teacher has read.

/** @import { Question } from "../types.js" */

/** Nobody reads a card this fast: a key that comes sooner was meant for the one before. */
export const READING_MS = 250;

/**
 * A `closed` question has no robot waiting any more, and can still be taught. A card that the
 * teacher is `done` with stays in view until the next one is known.
 * @typedef {object} Card
 * @property {"open" | "closed" | "done"} phase
 * @property {Question} question
 * @property {number} shownAt
 * @property {string[]} [answer]
 * @property {string} [other] Another teacher who has the question now or, once it has closed, who answered it.
 */

/** How long the teacher is left free for the next robot, before a second look fills the pause. */
export const LULL_MS = 8000;

/** Whether seeing what robots do would give the answer away. @param {Question} [question] */
export function isBlind(question) {
  return question?.reason === "check" || question?.reason === "confirm";
}

/**
 * Whether a second look must wait: it is first only because no robot asks, and one just did.
 * @param {Question} question
 * @param {boolean} isBeforeRobots Whether the hub puts it before robots that wait.
 * @param {number} quietMs Since the teacher last answered a robot.
 */
export function awaitsLull(question, isBeforeRobots, quietMs) {
  return question.reason === "confirm" && !isBeforeRobots && quietMs < LULL_MS;
}

/** @param {Question} question @param {number} now @returns {Card} */
export function show(question, now) {
  return { phase: "open", question, shownAt: now };
}

/** The id of the question that the teacher is at, if any. @param {Card | null} card */
export function inHand(card) {
  return card && card.phase !== "done" ? card.question.id : undefined;
}

/** Whether a key or a tap counts as meant for this card. @param {Card} card @param {number} now */
export function listens(card, now) {
  return card.phase !== "done" && now - card.shownAt >= READING_MS;
}

/**
 * The teacher answers, or with no action moves on.
 * @param {Card} card @param {number} now @param {string[]} [actions]
 * @returns {Card}
 */
export function finish(card, now, actions) {
  const allowed = (actions ?? []).every((action) => card.question.allowed.includes(action));
  return allowed && listens(card, now) ? { ...card, phase: "done", answer: actions } : card;
}

/**
 * The hub offers the next question, or none. A card in hand stays.
 * @param {Card | null} card @param {Question | null} question @param {number} now
 */
export function offer(card, question, now) {
  return inHand(card) === undefined ? question && show(question, now) : card;
}

/**
 * News of question `id`, which is null once it has closed. Only its counts reach the card.
 * @param {Card | null} card @param {string} id @param {Question | null} news @param {string} [other]
 * @returns {Card | null}
 */
export function update(card, id, news, other) {
  if (!card || inHand(card) !== id) return card;
  if (!news) return { ...card, phase: "closed", other };
  const { waiting, similar, waited_ms } = news;
  return {
    ...card,
    phase: "open",
    other,
    question: { ...card.question, waiting, similar, waited_ms },
  };
}

/** Whether a robot was unsure here and has moved on. @param {Question} question */
export function isKept({ waiting, reason }) {
  return waiting === 0 && !["check", "confirm"].includes(reason);
}
