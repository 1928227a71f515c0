// What a newcomer needs to know before the first answer.

/** @import { Session } from "../../model/session.js" */

import { prefer, preference } from "../../model/preferences.js";
import { h } from "../../ui/dom.js";

const HOW = "Robots ask when they are unsure, and remember your answers. Any answer can be undone.";

/** @param {Session} session */
export function introduction({ task }) {
  const ontoggle = (/** @type {{target: HTMLDetailsElement}} */ { target }) =>
    prefer("introduction", target.open ? "shown" : "hidden");
  return h(
    "details.panel.introduction",
    { open: preference("introduction") === "shown", ontoggle },
    h("summary", {}, "The task"),
    task.description && h("p", {}, task.description),
    h("p.muted", {}, HOW),
  );
}
