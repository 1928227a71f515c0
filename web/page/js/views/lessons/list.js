// The live lessons, newest first, with search and undo.

/** @import { Session } from "../../model/session.js" */
/** @import { Lesson, LessonUsage } from "../../types.js" */
/** @import { Child } from "../../ui/dom.js" */

import { withQuery } from "../../hub/api.js";
import { every, Remote } from "../../model/remote.js";
import { undoMany } from "../../model/undo-many.js";
import { count, either, uses } from "../../logic/words.js";
import { absent, button, panel, select, textField } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { byline } from "../../ui/lesson.js";
import { stateOnALine } from "../../ui/state.js";
import { lessonPictures } from "./pictures.js";

const PAGE = 50;
const USAGE_POLL_MS = 5000;

/** @param {Session} session */
export function lessonList(session) {
  /** @type {Remote<Record<string, string | number | undefined>, {lessons: Lesson[], total: number, usage: Record<string, LessonUsage>, pictures_full?: boolean}>} */
  const page = new Remote((query) =>
    session.api.get(
      withQuery("lessons", { ...query, order: "newest", limit: PAGE + 1, usage: true }),
    ),
  );
  const pictures = lessonPictures(session);
  let filter = { search: "", role: "" };
  /** The revision that each page so far came before. @type {number[]} */
  let cursors = [];

  /** @param {Partial<typeof filter>} change */
  function narrow(change) {
    filter = { ...filter, ...change };
    cursors = [];
  }

  return () => {
    const { value, latest, error } = page.read(
      { ...filter, before: cursors.at(-1) },
      `${session.status.revision} ${every(USAGE_POLL_MS)}`,
    );
    const roles = Object.keys(session.task.roles);
    const lessons = latest?.lessons ?? [];
    pictures.keepOnly(lessons);
    const more = lessons.length > PAGE;
    const narrowed = filter.search !== "" || filter.role !== "";
    const hint = { type: "search", placeholder: "Action, teacher or feature=value" };
    const newest = !narrowed && cursors.length === 0 ? lessons[0] : undefined;
    return panel(
      "Live lessons",
      latest && count(latest.total, "lesson"),
      h(
        "div.row.fields",
        {},
        h(
          "div.grow",
          {},
          textField("Search", filter.search, (search) => narrow({ search }), hint),
        ),
        roles.length > 1 &&
          select(
            "Role",
            ["", ...roles],
            filter.role,
            (role) => narrow({ role }),
            (role) => role || "all",
          ),
      ),
      !latest && absent(error),
      latest?.pictures_full &&
        h("p.muted", {}, "The room for pictures is used up, so new lessons keep none."),
      latest?.lessons.length === 0 &&
        h("p.muted", {}, narrowed ? "No lesson matches." : "Nothing has been taught yet."),
      h(
        "ul.divided",
        { "aria-busy": !value },
        lessons
          .slice(0, PAGE)
          .map((lesson) =>
            row(
              session,
              lesson,
              latest?.usage[lesson.id],
              lesson === newest,
              pictures.thumbnail(lesson),
            ),
          ),
      ),
      (more || cursors.length > 0) &&
        h(
          "div.row",
          {},
          button("Newer", () => cursors.pop(), { off: cursors.length === 0 }),
          button("Older", () => cursors.push(lessons[PAGE - 1].revision), { off: !more || !value }),
        ),
    );
  };
}

/** @param {Session} session @param {Lesson} lesson @param {LessonUsage | undefined} usage @param {boolean} newest @param {Child} picture */
function row(session, lesson, usage, newest, picture) {
  const { id, revision, role, robot, state, allowed } = lesson;
  const about = [
    lesson.context,
    usage && uses(usage.uses),
    usage?.confirmed && "confirmed",
    `revision ${revision}`,
    robot ?? `role ${role}`,
    byline(lesson),
    allowed && `chosen among ${allowed.join(", ")}`,
  ];
  return h(
    "li.lesson",
    { key: id },
    picture,
    h(
      "div.grow",
      {},
      h("p", {}, stateOnALine(state, session.role(role)), " → ", h("strong", {}, either(lesson))),
      h("small.muted", {}, about.filter(Boolean).join(" · ")),
    ),
    session.mayTeach &&
      h(
        "div.row",
        {},
        !newest &&
          button("Undo all newer", () => undoMany(session, { since: revision }), { look: "quiet" }),
        button("Undo", () => session.answers.undoLesson(lesson)),
      ),
  );
}
