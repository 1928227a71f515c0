// The inbox: one question, and beside it the queue and the fleet.

/** @import { Session } from "../../model/session.js" */
/** @import { View } from "../view.js" */

import { QuestionHold } from "../../model/question-hold.js";
import { neededAnswers } from "../../logic/progress.js";
import { isBlind, show } from "../../logic/question-card.js";
import { answersOnShow } from "../../shell/status-bar.js";
import { closeCallsPanel } from "../../ui/close-calls.js";
import { panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { deedRows } from "../../ui/deed-rows.js";
import { revealer } from "../../ui/reveal.js";
import { questionCard } from "./card.js";
import { idleCard } from "./idle.js";
import { introduction } from "./introduction.js";
import { livePanel } from "./live.js";
import { pictures } from "./pictures.js";
import { autonomyPanel, fleetPanel, queuePanel } from "./sidebar.js";
import { Whenever } from "./whenever.js";

/** @type {View} */
export const teach = {
  path: "teach",
  title: "Teach",
  count: (session) => neededAnswers(session.status),
  open(session) {
    const hold = session.mayTeach ? new QuestionHold(session) : undefined;
    const whenever = hold && new Whenever(session, hold);
    const picture = pictures(session);
    const live = livePanel(session);
    const reveal = revealer();
    return () => {
      hold?.attend();
      const [first] = session.live.questions;
      const card = hold ? hold.card : first && show(first, 0);
      reveal(card?.question.id);
      return h(
        "div.columns.inbox",
        {},
        introduction(session),
        h(
          "div.stack",
          {},
          card
            ? questionCard(session, card, picture.ofCard(card), hold, whenever)
            : idleCard(session, picture.ofFleet()),
          earlier(session),
        ),
        h(
          "aside.stack",
          { "aria-label": "Queue and fleet" },
          live(Boolean(card)),
          queuePanel(session, card?.question, hold),
          closeCallsPanel(session),
          fleetPanel(session, isBlind(card?.question)),
          autonomyPanel(session),
        ),
      );
    };
  },
};

/** @param {Session} session */
function earlier(session) {
  const latest = answersOnShow(session);
  const rest = session.deeds.list.filter((answer) => !latest.includes(answer));
  const rows = deedRows(session, rest);
  return rows.length > 0 && panel("Earlier answers", null, h("ul.divided", {}, rows));
}
