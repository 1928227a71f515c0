// Why the policy decides as it does in one situation, with the means to teach it otherwise.

/** @import { Session } from "../model/session.js" */
/** @import { Explanation, Situation } from "../types.js" */

import { Remote } from "../model/remote.js";
import { percent, REASONS } from "../logic/words.js";
import { answerButtons } from "./answer-buttons.js";
import { absent } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icon.js";
import { evidence } from "./lesson.js";
import { ruleLink, ruleSentence } from "./rule.js";

/** What the Q table that a robot acts on says to do. @typedef {{robot: string, action: string}} Practised */

/** @param {Session} session */
export function explainer(session) {
  /** @type {Remote<Situation, Explanation & {seen: number}>} */
  const remote = new Remote(async (situation) => {
    const seen = session.status.revision;
    return { ...(await session.api.send("POST", "explain", situation)), seen };
  });

  /** @param {Situation} situation @param {Practised} [practised] */
  return (situation, practised) => {
    const { value, latest, error } = remote.read(situation, session.status.revision);
    const shown = error ? value : latest;
    const teach = (/** @type {string} */ action, /** @type {string[]} */ also) =>
      session.answers.teach({ ...situation, action, also }, value?.seen);
    return h(
      "div.stack.explanation",
      { "aria-busy": !value && !error },
      shown ? verdict(session, shown, practised) : absent(error),
      shown && bars(session, shown.never),
      session.mayTeach &&
        h(
          "div",
          {},
          h("h3.caption", {}, "Teach the right action"),
          answerButtons(session, situation, teach, { off: !value }),
        ),
      shown &&
        shown.lessons.length > 0 &&
        h(
          "div",
          {},
          h("h3.caption", {}, shown.action === null ? "Nearest lessons" : "Lessons behind it"),
          evidence(session, shown.lessons, situation.state),
        ),
    );
  };
}

/** The `never` rules that hold. @param {Session} session @param {string[]} ids */
function bars(session, ids) {
  const rules = session.ruleList.known.filter(({ id }) => ids.includes(id));
  return rules.map((rule) =>
    h("p.rule", {}, "Bound by ", ruleLink(session, rule.id), ": ", ruleSentence(session, rule)),
  );
}

/** @param {Session} session @param {Explanation} explanation @param {Practised} [practised] */
function verdict(session, explanation, practised) {
  const { action: taught, guess, confidence, reason, rule, sentence, never } = explanation;
  // The table's best action may be one that a rule bars.
  const byTable = rule || never.length > 0 ? undefined : practised;
  const action = byTable?.action ?? taught;
  const sure = `${percent(confidence)} sure`;
  const before =
    taught !== action && ` Before practice, it would ${taught === null ? "ask" : `do ${taught}`}.`;
  const ground = rule
    ? ["By ", ruleLink(session, rule), `: ${sentence}`]
    : byTable
      ? [`By the table that ${byTable.robot} acts on.`, before]
      : sure;
  const [sign, lead, rest] =
    action === null
      ? [
          icon("waiting"),
          "Would ask",
          [reason && REASONS[reason][1], guess && ` Best guess: ${guess}, ${sure}.`],
        ]
      : [icon("acting"), `Would do ${action}`, ground];
  return h(
    "div.verdict",
    { class: action === null ? "waiting" : "acting", role: "status" },
    sign,
    h("div", {}, h("strong", {}, lead), h("p", {}, rest)),
  );
}
