// The foot of the page: how the last answer or command went, and any that still need the teacher.

/** @import { Session } from "../model/session.js" */

import { needsAttention } from "../logic/deed.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { deedRows } from "../ui/deed-rows.js";
import { icon } from "../ui/icon.js";

/** @param {Session} session */
export function answersOnShow({ deeds }) {
  return deeds.list.filter((answer, at) => at === 0 || needsAttention(answer));
}

/** @param {Session} session */
export function statusBar(session) {
  const rows = deedRows(session, answersOnShow(session));
  return h(
    "section.status-bar",
    { "aria-label": "Latest answer", "aria-live": "polite" },
    h("ul", {}, notice(session), rows),
  );
}

/** @param {Session} session */
function notice(session) {
  if (!session.notice) return null;
  const { text, failed, sign = failed ? "warning" : "yes", offer } = session.notice;
  const dismiss = () => (session.notice = null);
  const accept = () => {
    dismiss();
    offer?.run();
  };
  return h(
    "li.answer",
    { class: failed && "refused" },
    icon(sign),
    h("p.grow", {}, text),
    h(
      "div.row",
      {},
      offer && button(offer.label, accept),
      button("Dismiss", dismiss, { look: "quiet" }),
    ),
  );
}
