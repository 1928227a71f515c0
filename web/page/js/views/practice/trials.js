// A robot's recorded trials, newest first: replay one, undo it, or go back to its table.

/** @import { Session } from "../../model/session.js" */
/** @import { Trial } from "../../types.js" */

import { count, number, STAGES, valueWords } from "../../logic/words.js";
import { button, panel, table } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

/**
 * @param {Session} session
 * @param {{trials: Trial[], more: boolean}} list
 * @param {(trial: Trial) => void} replay
 */
export function trialList(session, { trials, more }, replay) {
  if (trials.length === 0) return panel("Trials", null, h("p.muted", {}, "None has ended yet."));
  const undo = (/** @type {Trial} */ trial) =>
    session.attempt("The trial was not undone", async () => {
      await session.api.send("DELETE", `trials/${trial.id}`);
      return { text: `Trial ${trial.number} is out of every table that held it.` };
    });
  const rollBack = (/** @type {Trial} */ trial) =>
    session.attempt("The robot was not rolled back", async () => {
      await session.api.send("PUT", `robots/${encodeURIComponent(trial.robot)}/q`, {
        trial: trial.id,
      });
      return { text: `${trial.robot} has the table that it had after trial ${trial.number}.` };
    });
  const row = (/** @type {Trial} */ trial) =>
    h(
      "tr",
      { key: trial.id },
      h("td.muted", {}, trial.number),
      h("td", {}, STAGES[trial.stage][0]),
      h(
        "td",
        {},
        number(trial.steps),
        trial.ending === "truncated" && h("small.muted", {}, " cut off"),
      ),
      h("td", {}, valueWords(Number(trial.reward.toPrecision(3)))),
      h(
        "td.commands",
        {},
        button("Replay", () => replay(trial), { look: "quiet", off: !trial.trajectory }),
        session.mayTeach && [
          button("Roll back", () => rollBack(trial), { look: "quiet" }),
          button("Undo", () => undo(trial), { look: "quiet", off: trial.stage === "perform" }),
        ],
      ),
    );
  const headings = ["Trial", "Stage", "Steps", "Reward", h("span.unseen", {}, "Commands")];
  return panel(
    "Trials",
    `${more ? "The last " : ""}${count(trials.length, "trial")}`,
    h("div.scrolls.trials", {}, table(headings, trials.map(row))),
  );
}
