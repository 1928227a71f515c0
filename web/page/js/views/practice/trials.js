// A robot's recorded trials, a page at a time: replay one, undo or redo it, or go back to its table.

/** @import { Session } from "../../model/session.js" */
/** @import { Stage, Trial } from "../../types.js" */

import { withQuery } from "../../hub/api.js";
import { Remote } from "../../model/remote.js";
import { rewardWords } from "../../logic/practice.js";
import { number, STAGES } from "../../logic/words.js";
import { absent, button, panel, select, table } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { heldNote, holdsStill } from "../../ui/hold-still.js";

/** @typedef {{trials: Trial[], more: boolean}} TrialPage */

const PAGE = 100;
/** @type {Record<Stage | "", string>} */
const KINDS = { "": "all", imitate: "guided", practise: "practice", perform: "performed" };

/** @param {Session} session @param {string} role @param {string} robot @param {(trial: Trial) => void} replay */
export function trialList(session, role, robot, replay) {
  /** @type {Remote<Record<string, string | number | undefined>, TrialPage>} */
  const remote = new Remote((page) => {
    const query = { robot, role, ...page, limit: PAGE, q: false, undone: true };
    return session.api.get(withQuery("trials", query));
  });
  /** `cursors` has the last trial of each page before this one. */
  let place = { stage: "", order: "newest", cursors: /** @type {number[]} */ ([]) };
  /** @type {TrialPage | undefined} */
  let shown;

  /** New trials would push the rows down, so a list that holds still starts where it did. @param {boolean} isHeld */
  function query(isHeld) {
    const { stage, order, cursors } = place;
    if (order === "oldest") return { stage, order, after: cursors.at(-1) };
    const top = isHeld ? shown?.trials[0] : undefined;
    return { stage, order, before: top ? top.number + 1 : cursors.at(-1) };
  }

  function filters() {
    const narrow = (/** @type {object} */ change) => (place = { ...place, ...change, cursors: [] });
    const kind = (/** @type {string} */ stage) => KINDS[/** @type {Stage} */ (stage)];
    return [
      select("Show", Object.keys(KINDS), place.stage, (stage) => narrow({ stage }), kind, true),
      select(
        "First",
        ["newest", "oldest"],
        place.order,
        (order) => narrow({ order }),
        String,
        true,
      ),
    ];
  }

  /** @param {TrialPage} page @param {boolean} isLoaded */
  function pager({ trials, more }, isLoaded) {
    const { cursors, order } = place;
    if (!more && cursors.length === 0) return null;
    const [back, forward] = order === "newest" ? ["Newer", "Older"] : ["Older", "Newer"];
    const next = () => cursors.push(trials[trials.length - 1].number);
    return h(
      "div.row",
      {},
      button(back, () => cursors.pop(), { off: cursors.length === 0 }),
      button(forward, next, { off: !more || !isLoaded }),
      h("small.muted", {}, `Page ${cursors.length + 1}`),
    );
  }

  /** @param {unknown} version Changes when the robot ends a trial. */
  return (version) => {
    const isHeld = holdsStill(".trials");
    const { value, error } = remote.read(query(isHeld), `${session.status.revision} ${version}`);
    shown = value ?? shown;
    if (!shown) return panel("Trials", null, absent(error));
    const none = h("p.muted", {}, place.stage ? "It has none of these." : "None has ended yet.");
    const headings = ["Trial", "Stage", "Steps", "Reward", h("span.unseen", {}, "Commands")];
    const rows = shown.trials.map((trial) => row(session, trial, replay));
    return panel(
      "Trials",
      (rows.length > 0 || place.stage !== "") && filters(),
      rows.length > 0
        ? h("div.scrolls.trials", { key: JSON.stringify(place) }, table(headings, rows))
        : none,
      pager(shown, Boolean(value)),
      heldNote(isHeld),
    );
  };
}

/** @param {Session} session @param {Trial} trial @param {(trial: Trial) => void} replay */
function row(session, trial, replay) {
  const { id, stage, steps, ending, goal, undone, rolled_back } = trial;
  const standing = undone ? "Undone" : rolled_back && "Rolled back";
  const quiet = (/** @type {boolean} */ off) => ({ look: "quiet", off });
  return h(
    "tr",
    { key: id, class: standing && "muted" },
    h("td.muted", {}, trial.number),
    h("td", {}, STAGES[stage][0], standing && h("small.standing", {}, ` ${standing}`)),
    h(
      "td",
      {},
      number(steps),
      h("small.muted", {}, goal ? " goal" : ending === "truncated" && " cut off"),
    ),
    h("td", {}, rewardWords(trial.reward)),
    h(
      "td.commands",
      {},
      button("Replay", () => replay(trial), quiet(!trial.trajectory)),
      session.mayTeach && [
        button("Roll back", () => rollBack(session, trial), quiet(undone)),
        undone
          ? button("Redo", () => redo(session, trial), quiet(false))
          : button("Undo", () => undo(session, trial), quiet(stage === "perform")),
      ],
    ),
  );
}

/** @param {Session} session @param {Trial} trial */
function undo(session, trial) {
  return session.attempt("The trial was not undone", async () => {
    await session.api.send("DELETE", `trials/${trial.id}`);
    const offer = { label: "Redo", run: () => redo(session, trial) };
    return { text: `Trial ${trial.number} is out of every table that held it.`, offer };
  });
}

/** @param {Session} session @param {Trial} trial */
function redo(session, trial) {
  return session.attempt("The trial was not brought back", async () => {
    await session.api.send("POST", `trials/${trial.id}/redo`);
    return { text: `Trial ${trial.number} is back.` };
  });
}

/** @param {Session} session @param {Trial} trial */
function rollBack(session, { id, robot, number }) {
  return session.attempt("The robot was not rolled back", async () => {
    await session.api.send("PUT", `robots/${encodeURIComponent(robot)}/q`, { trial: id });
    return { text: `${robot} has the table that it had after trial ${number}.` };
  });
}
