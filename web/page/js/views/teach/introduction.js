// What a newcomer needs to know before the first answer.

/** @import { Session } from "../../model/session.js" */

import { prefer, preference } from "../../model/preferences.js";
import { h } from "../../ui/dom.js";

const HOW =
  "A robot asks when it is unsure. Press an action's key to answer: robots remember it, and ask less and less. Any answer can be undone.";

/** @param {Session} session */
export function introduction({ task }) {
  const ontoggle = (/** @type {{target: HTMLDetailsElement}} */ { target }) =>
    prefer("introduction", target.open ? "shown" : "hidden");
  return h(
    "details.introduction",
    { open: preference("introduction") === "shown", ontoggle },
    h("summary", {}, "The task"),
    task.description && h("p", {}, task.description),
    h("p.muted", {}, HOW),
  );
}
