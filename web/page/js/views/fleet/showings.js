// What one robot has been shown: its demonstration's switch, and what each showing taught.

/** @import { Session } from "../../model/session.js" */
/** @import { Lesson, Showing } from "../../types.js" */

import { withQuery } from "../../hub/api.js";
import { Remote } from "../../model/remote.js";
import { undoMany } from "../../model/undo-many.js";
import { count, when } from "../../logic/words.js";
import { absent, button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { stateOnALine } from "../../ui/state.js";

const MOST_SHOWINGS = 20;
const MOST_LESSONS = 20;
const KINDS = { drive: "Drive", demonstration: "Demonstration" };

/** @param {Session} session @param {string} name */
export function showingsPanel(session, name) {
  /** @type {Remote<string, {showings: Showing[]}>} */
  const listed = new Remote((path) => session.api.get(path));
  /** @type {Remote<string, {lessons: Lesson[], total: number}>} */
  const taught = new Remote((path) => session.api.get(path));
  /** The showing whose lessons are unfolded. @type {string | undefined} */
  let unfolded;
  let isSwitching = false;

  /** @param {boolean} on */
  async function demonstrate(on) {
    isSwitching = true;
    await session.attempt(`The demonstration did not ${on ? "start" : "stop"}`, async () => {
      await session.api.send("PUT", `robots/${encodeURIComponent(name)}/demonstration`, { on });
    });
    isSwitching = false;
  }

  /** @param {string} id */
  function lessonsOf(id) {
    const path = withQuery("lessons", { import: id, order: "newest", limit: MOST_LESSONS });
    const { value, error } = taught.read(path, session.status.revision);
    if (!value) return absent(error);
    const item = (/** @type {Lesson} */ { id, action, state, role }) =>
      h("li", { key: id }, h("strong", {}, action), " ", stateOnALine(state, session.role(role)));
    const older = value.total - value.lessons.length;
    return [
      h("ul.evidence", {}, value.lessons.map(item)),
      older > 0 && h("small.muted", {}, `And ${count(older, "older lesson")}.`),
    ];
  }

  /** @param {Showing} showing */
  function row({ import: id, kind, on, teacher, at, lessons }) {
    const isUnfolded = unfolded === id;
    const toggle = () => (unfolded = isUnfolded ? undefined : id);
    return h(
      "li",
      { key: id },
      h(
        "div.lesson",
        {},
        h(
          "div.grow",
          {},
          h(
            "p",
            {},
            h("strong", {}, KINDS[kind]),
            ` · ${count(lessons, "lesson")}`,
            on && " so far",
          ),
          h("small.muted", {}, `${teacher}, ${when(at)}`),
        ),
        lessons > 0 && button(isUnfolded ? "Hide" : "See", toggle, { look: "quiet" }),
        lessons > 0 && session.mayTeach && button("Undo", () => undoMany(session, { import: id })),
      ),
      isUnfolded && lessons > 0 && lessonsOf(id),
    );
  }

  return () => {
    const path = withQuery("showings", { robot: name, limit: MOST_SHOWINGS });
    const { value, error } = listed.read(path, session.status.revision);
    if (!value) return panel("Shown", null, absent(error));
    const isOn = value.showings.some(({ on }) => on);
    const rows = value.showings.filter(({ on, lessons }) => on || lessons > 0).map(row);
    const label = isOn ? "End the demonstration" : "Start a demonstration";
    return panel(
      "Shown",
      isOn && h("span.tag.taught", {}, "Learning from its own program"),
      h(
        "p.muted",
        {},
        "In a demonstration it learns from its own joystick or old controller. ",
        "Its program must send each action as ",
        h("code", {}, "did"),
        ".",
      ),
      session.mayTeach &&
        h(
          "div.row",
          {},
          button(label, () => demonstrate(!isOn), { off: isSwitching }),
        ),
      rows.length > 0 && h("ul.divided.showings", {}, rows),
    );
  };
}
