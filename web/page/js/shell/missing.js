// The banner for entries that agents hold and the hub lacks, with the owner's choice.

/** @import { Session } from "../model/session.js" */
/** @import { Gap } from "../types.js" */

import { redraw } from "../redraw.js";
import { count, number, some } from "../logic/words.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icon.js";

/** Settling the largest settles every part of it, so a few are enough. */
const MOST_SHOWN = 3;

let isChoosing = false;
/** A discard cannot be undone, so it takes a second press. @type {string | null} */
let aboutToDiscard = null;

/** @param {Session} session */
export function missingBanner(session) {
  const gaps = session.status.missing;
  if (gaps.length === 0) return null;
  const who = session.me.role === "owner" ? "you choose" : "the hub's owner chooses";
  const effect = gaps.some((gap) => gap.stops_robots)
    ? `That part undoes, replaces or pauses something, so robots that lack it wait until ${who}.`
    : `Robots that still have it go on with what they know. They obey a pause, and learn nothing new until ${who}.`;
  return h(
    "div.banner.bad.missing",
    {},
    icon("warning"),
    h(
      "div",
      {},
      h("p", {}, h("strong", {}, "This hub has lost part of its log."), ` ${effect}`),
      gaps.slice(0, MOST_SHOWN).map((gap) => row(session, gap)),
    ),
  );
}

/** @param {Session} session @param {Gap} gap */
function row(session, gap) {
  const others = gap.agents > 1 ? ` and ${number(gap.agents - 1)} more` : "";
  const robots = gap.robots.length > 0 ? ` (${some(gap.robots, gap.robots.length)})` : "";
  const agent = `the agent “${gap.agent}”${others}${robots}`;
  const source = {
    connected: `, held by ${agent}.`,
    away: `, held by ${agent}, now away. Wait for it to return, or discard them.`,
    announced: `, which ${agent} heard of and never got. Wait for an agent that has them, or discard them.`,
  }[gap.source];
  return h(
    "div.gap",
    { key: gap.id },
    h("p", {}, h("b", {}, contents(gap)), source),
    session.me.role === "owner" && choices(session, gap),
  );
}

/** @param {Session} session @param {Gap} gap */
function choices(session, gap) {
  const off = isChoosing || !session.online;
  const consider = (/** @type {string | null} */ id) => {
    aboutToDiscard = id;
    redraw();
  };
  if (aboutToDiscard === gap.id) {
    return h(
      "div.choices",
      {},
      "Robots will go on without these, and this cannot be undone.",
      button("Discard for good", () => choose(session, gap, "discard"), { off }),
      button("Cancel", () => consider(null)),
    );
  }
  return h(
    "div.choices",
    {},
    gap.source === "connected" &&
      button("Take back", () => choose(session, gap, "take_back"), { look: "primary", off }),
    button("Discard…", () => consider(gap.id), { off }),
  );
}

/** @param {Session} session @param {Gap} gap @param {"take_back" | "discard"} choice */
async function choose(session, gap, choice) {
  isChoosing = true;
  redraw();
  await session.attempt("Your choice did not get through", async () => {
    await session.api.sendPatiently("POST", `missing/${gap.id}`, { choice });
    return { text: `${choice === "discard" ? "Discarded" : "Took back"} ${contents(gap)}.` };
  });
  isChoosing = false;
  aboutToDiscard = null;
  redraw();
}

/** As in "12 lessons, 1 undo, 1 revocation". @param {Gap} gap */
function contents(gap) {
  if (gap.source === "announced") return "1 or more undos or replacements";
  /** @type {[number, string][]} */
  const kinds = [
    [gap.lessons, "lesson"],
    [gap.replacements, "replacement"],
    [gap.confirmations, "confirmation"],
    [gap.rules, "rule"],
    [gap.undos, "undo"],
    [gap.trials, "guided trial"],
    [gap.pauses, "pause"],
    [gap.revocations, "revocation"],
  ];
  const parts = kinds.filter(([n]) => n > 0).map(([n, noun]) => count(n, noun));
  return parts.join(", ") || count(gap.entries, "change");
}
