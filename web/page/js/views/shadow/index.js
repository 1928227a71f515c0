// Shadow mode: the policy's score beside robots' own programs, and where the two disagree.

/** @import { Session } from "../../model/session.js" */
/** @import { View } from "../view.js" */

import { Disagreements } from "../../model/disagreements.js";
import { currentRoute } from "../../shell/route.js";
import { absent, button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { revealer } from "../../ui/reveal.js";
import { shadowScore } from "../../ui/shadow-score.js";
import { disagreementCard, nothingToSettle } from "./card.js";
import { groupsPanel } from "./groups.js";

const SETTLED = "A teacher has sided with Tutela here, so it is the robot's program that is wrong.";

/** @type {View} */
export const shadow = {
  path: "shadow",
  title: "Shadow",
  offered: ({ status }) => status.shadow.seen > 0 || currentRoute().view === "shadow",
  count: ({ status }) =>
    Object.values(status.roles).reduce((sum, role) => sum + role.disagreements, 0),
  open(session) {
    const model = new Disagreements(session);
    const reveal = revealer();
    const restart = restartPanel(session, model);
    return () => {
      const { groups, error } = model.read();
      const { current } = model;
      reveal(current?.key);
      const those = (/** @type {boolean} */ settled) =>
        groups?.filter((group) => group.settled === settled) ?? [];
      const roles = Object.entries(session.status.roles).filter(([, role]) => role.shadow.seen > 0);
      const scores = roles.map(([name, role]) =>
        panel(`Role ${name}`, "with today's lessons and rules", shadowScore(role.shadow)),
      );
      return h(
        "div.columns",
        {},
        h(
          "div.stack",
          {},
          current ? disagreementCard(session, model, current) : groups && nothingToSettle(),
          !groups && absent(error),
          groupsPanel(session, model, "To settle", null, those(false)),
          groupsPanel(session, model, "Settled for Tutela", SETTLED, those(true)),
        ),
        h("aside.stack.scores", { "aria-label": "Score" }, scores, restart()),
      );
    };
  },
};

/** Forgetting cannot be undone, so it takes a second press. @param {Session} session @param {Disagreements} model */
function restartPanel(session, model) {
  let isConsidered = false;
  const forget = () => {
    isConsidered = false;
    return session.attempt("The score was not cleared", async () => {
      await session.api.send("DELETE", "shadow");
      model.refresh();
      return { text: "The score of shadow mode starts afresh." };
    });
  };
  return () =>
    panel(
      "Shadow mode",
      null,
      h(
        "p.muted",
        {},
        "Robots' own programs drive, and the hub keeps what they chose. ",
        "If you change a program, start the score afresh. That changes no lesson.",
      ),
      session.mayTeach &&
        h(
          "div.row",
          {},
          isConsidered
            ? [button("Cancel", () => (isConsidered = false)), button("Forget for good", forget)]
            : button("Start afresh…", () => (isConsidered = true)),
        ),
    );
}
