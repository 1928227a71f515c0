// Calls a teacher who is looking elsewhere.

/** @import { Session } from "../model/session.js" */

import { preference } from "../model/preferences.js";
import { neededAnswers } from "../logic/progress.js";
import { number } from "../logic/words.js";

/** The queue must have been empty for this long, or the robot would speak between answers. */
const LULL_MS = 2000;

let askedAt = -Infinity;

/** @param {Session} session */
export function announce({ status, online, task }) {
  const lead = !online
    ? "Offline · "
    : neededAnswers(status) > 0
      ? `(${number(neededAnswers(status))}) `
      : "";
  const title = `${lead}${task.name} · Tutela`;
  if (document.title !== title) document.title = title;
  // A check stops no robot, and is not worth calling anyone for.
  if (status.robots.waiting === 0) return;
  const now = performance.now();
  if (now - askedAt > LULL_MS && online && preference("speak") === "yes") sayQuestion();
  askedAt = now;
}

export function sayQuestion() {
  const words = new SpeechSynthesisUtterance("What should I do now?");
  words.lang = "en";
  speechSynthesis.speak(words);
}
