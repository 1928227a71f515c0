// The inbox: one question, and beside it the queue and the fleet.

/** @import { Session } from "../../model/session.js" */
/** @import { View } from "../index.js" */

import { Seat } from "../../model/seat.js";
import { show } from "../../rules/card.js";
import { inTray } from "../../shell/tray.js";
import { answerRow } from "../../ui/answer.js";
import { panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { questionCard } from "./card.js";
import { idleCard } from "./idle.js";
import { introduction } from "./introduction.js";
import { pictures } from "./pictures.js";
import { autonomyPanel, fleetPanel, queuePanel } from "./side.js";

/** @type {View} */
export const teach = {
  path: "teach",
  title: "Teach",
  count: (session) => session.status.questions,
  open(session) {
    const seat = session.mayTeach ? new Seat(session) : undefined;
    const picture = pictures(session);
    return () => {
      seat?.attend();
      const [first] = session.live.questions;
      const card = seat ? seat.card : first && show(first, 0);
      return h(
        "div.columns.inbox",
        {},
        introduction(session),
        h(
          "div.stack",
          {},
          card
            ? questionCard(session, card, picture.ofCard(card), seat)
            : idleCard(session, picture.ofFleet()),
          earlier(session),
        ),
        h(
          "aside.stack",
          { "aria-label": "Queue and fleet" },
          queuePanel(session, card?.question, seat),
          fleetPanel(session, card?.question.reason === "check"),
          autonomyPanel(session),
        ),
      );
    };
  },
};

/** @param {Session} session */
function earlier(session) {
  const latest = inTray(session.answers);
  const rest = session.answers.list.filter((answer) => !latest.includes(answer));
  const rows = rest.map((answer) => answerRow(session, answer));
  return rows.length > 0 && panel("Earlier answers", null, h("ul.divided", {}, rows));
}
