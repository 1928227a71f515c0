// The question in hand.

/** @import { Seat } from "../../model/seat.js" */
/** @import { Session } from "../../model/session.js" */
/** @import { Card } from "../../rules/card.js" */
/** @import { Role } from "../../types.js" */
/** @import { Child } from "../../ui/dom.js" */

import { listens } from "../../rules/card.js";
import { count, duration, REASONS, some } from "../../rules/words.js";
import { actionButtons } from "../../ui/actions.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icon.js";
import { evidence } from "../../ui/lesson.js";
import { stateInFull } from "../../ui/state.js";

/** @param {Session} session @param {Card} card @param {Child} picture @param {Seat} [seat] A viewer has none. */
export function questionCard(session, card, picture, seat) {
  const { question, phase } = card;
  const { id, reason, robots, state, lessons = [] } = question;
  const role = session.role(question.role);
  const off = !listens(card, performance.now());
  const asker = robots[0] ?? question.robot ?? "A robot";
  return h(
    "section.panel.card",
    { class: phase, "aria-label": "Question", "data-question": id },
    h(
      "div.stack",
      { "aria-live": "polite" },
      h(
        "div.stack.arrives",
        { key: id },
        h(
          "div",
          {},
          h("p.asker", {}, h("strong", {}, asker), ` (role ${question.role}) asks`),
          h(
            "h1",
            {},
            reason === "check" ? "What should I have done here?" : "What should I do now?",
          ),
          h(
            "p.why",
            {},
            h("span.tag", { class: reason }, REASONS[reason][0]),
            " ",
            REASONS[reason][1],
          ),
        ),
        question.context && h("blockquote.context", {}, question.context),
        picture,
        stateInFull(state, role),
        lessons.length > 0 && evidence(session, lessons, state),
        role?.description && h("p.rule", {}, role.description),
      ),
    ),
    actionButtons(session, question, (action) => seat?.answer(action), {
      off,
      chosen: card.answer,
    }),
    h(
      "div.foot",
      {},
      h("div.grow", { role: "status" }, phase === "closed" && settled()),
      phase !== "closed" && waiting(card),
      seat &&
        button(phase === "closed" ? "Next question" : "Skip", () => seat.next(), {
          shortcut: "N",
          off,
          look: phase === "closed" ? "primary" : "quiet",
        }),
    ),
    role && glossary(role),
  );
}

function settled() {
  return h(
    "p.settled",
    {},
    icon("yes"),
    h(
      "span",
      {},
      h("strong", {}, "Nobody waits on this any more."),
      " Another lesson settled it, or the robot moved on. An answer still teaches the state shown.",
    ),
  );
}

/** @param {Card} card */
function waiting({ question: { waiting, robots, waited_ms } }) {
  if (waiting === 0) return null;
  const who = waiting > 1 && `: ${some(robots, waiting)}`;
  return h(
    "p.muted.who-waits",
    {},
    h("strong", {}, count(waiting, "robot")),
    ` waiting for ${duration(waited_ms)}`,
    who,
  );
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
