// Nobody can type a scan or a vector, so the state to try is taken from a lesson.

/** @import { Session } from "../../model/session.js" */
/** @import { Lesson, PolicyName, Role } from "../../types.js" */
/** @import { StateForm } from "./form.js" */

import { withQuery } from "../../hub/api.js";
import { sameState } from "../../logic/state.js";
import { either } from "../../logic/words.js";
import { Remote } from "../../model/remote.js";
import { absent, panel, toggle } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { stateOnALine } from "../../ui/state.js";

const SHOWN = 8;

/** @param {Session} session */
export function lessonPicker(session) {
  /** @type {Remote<PolicyName, {lessons: Lesson[]}>} */
  const remote = new Remote(({ role, robot }) =>
    session.api.get(
      withQuery("lessons", { role, robot: robot ?? undefined, order: "newest", limit: SHOWN }),
    ),
  );
  return (
    /** @type {PolicyName} */ whose,
    /** @type {Role} */ role,
    /** @type {StateForm} */ form,
  ) => {
    const { latest, error } = remote.read(whose, session.status.revision);
    const tried = form.state(role);
    const option = (/** @type {Lesson} */ lesson) =>
      toggle(
        [stateOnALine(lesson.state, role), h("strong", {}, either(lesson))],
        Boolean(tried && sameState(lesson.state, tried)),
        () => form.enter(lesson.state),
      );
    const hint = latest?.lessons.length ? "Pick one to try its state." : "There are none yet.";
    return panel(
      "Newest lessons",
      null,
      latest
        ? [h("div.lesson-picker", {}, latest.lessons.map(option)), h("small.muted", {}, hint)]
        : absent(error),
    );
  };
}
