// The live lessons, newest first, with search and undo.

/** @import { Session } from "../../model/session.js" */
/** @import { Lesson, LessonUsage } from "../../types.js" */
/** @import { Child } from "../../ui/dom.js" */

import { withQuery } from "../../hub/api.js";
import { every, Remote } from "../../model/remote.js";
import { undoMany } from "../../model/undo-many.js";
import { practising } from "../../logic/practice.js";
import { namedIn } from "../../logic/state.js";
import { count, either, uses } from "../../logic/words.js";
import { absent, button, panel, select, textField } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { byline } from "../../ui/lesson.js";
import { Listing } from "../../ui/listing.js";
import { stateOnALine } from "../../ui/state.js";
import { lessonPictures } from "./pictures.js";

/** @typedef {{lessons: Lesson[], total: number, usage: Record<string, LessonUsage>, deciding: Record<string, string[]>, pictures_full?: boolean}} LessonPage */

const PAGE = 50;
const USAGE_POLL_MS = 5000;

/** @param {Session} session */
export function lessonList(session) {
  const pictures = lessonPictures(session);
  const listing = new Listing("lessons", ["search", "role"]);
  /** @type {Remote<Record<string, string | undefined>, LessonPage>} */
  const page = new Remote((query) => {
    const extras = { order: "newest", limit: PAGE + 1, usage: true, deciding: true };
    return session.api.get(withQuery("lessons", { ...query, ...extras }));
  });

  return () => {
    const filter = listing.filters;
    const { value, latest, error } = page.read(
      { ...filter, before: listing.cursor },
      `${session.status.revision} ${every(USAGE_POLL_MS)}`,
    );
    const roles = Object.keys(session.task.roles);
    const lessons = latest?.lessons ?? [];
    pictures.keepOnly(lessons);
    const narrowed = listing.isNarrowed;
    const hasOtherSources = session.status.rules > 0 || practising(session.task).length > 0;
    const none = hasOtherSources ? "There are no lessons." : "Nothing has been taught yet.";
    const hint = { type: "search", placeholder: "Any words of a row, or feature=value" };
    const newest = !narrowed && !listing.cursor ? lessons[0] : undefined;
    const first = (/** @type {Lesson} */ { id, state }) => [
      ...(latest?.deciding[id] ?? []),
      ...namedIn(filter.search, state),
    ];
    return panel(
      "Live lessons",
      latest && count(latest.total, "lesson"),
      h(
        "div.row.fields",
        {},
        h(
          "div.grow",
          {},
          textField("Search", filter.search, (search) => listing.narrow({ search }), hint),
        ),
        roles.length > 1 &&
          select(
            "Role",
            ["", ...roles],
            filter.role,
            (role) => listing.narrow({ role }),
            (role) => role || "all",
          ),
      ),
      !latest && absent(error),
      latest?.pictures_full &&
        h("p.muted", {}, "The room for pictures is used up, so new lessons keep none."),
      latest?.lessons.length === 0 && h("p.muted", {}, narrowed ? "No lesson matches." : none),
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
              first(lesson),
            ),
          ),
      ),
      listing.pager(
        ["Newer", "Older"],
        lessons.length > PAGE ? String(lessons[PAGE - 1].revision) : undefined,
        Boolean(value),
      ),
    );
  };
}

/** @param {Session} session @param {Lesson} lesson @param {LessonUsage | undefined} usage @param {boolean} newest @param {Child} picture @param {string[]} first The features to show first. */
function row(session, lesson, usage, newest, picture, first) {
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
      h(
        "p",
        {},
        stateOnALine(state, session.role(role), first),
        " → ",
        h("strong", {}, either(lesson)),
      ),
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
