// What a rule would do, as the hub reckons it before the rule is saved.

/** @import { Session } from "../../model/session.js" */
/** @import { Lesson, Rule, RulePreview } from "../../types.js" */

import { every, Remote } from "../../model/remote.js";
import { count, number, percent } from "../../logic/words.js";
import { absent, button } from "../controls.js";
import { h } from "../dom.js";
import { icon } from "../icon.js";
import { evidence } from "../lesson.js";

/** Robots come and go without a new revision. */
const POLL_MS = 1000;
const LESSONS_A_PAGE = 5;

export class Preview {
  /** @type {Remote<Rule, RulePreview>} */
  #preview;
  /** @type {Remote<string[], Lesson[]>} */
  #lessons;
  #lessonsShown = LESSONS_A_PAGE;
  #session;

  /** @param {Session} session */
  constructor(session) {
    const { api } = session;
    const path = `rules/${crypto.randomUUID()}?dry_run=true`;
    this.#session = session;
    this.#preview = new Remote((rule) => api.send("PUT", path, rule));
    this.#lessons = new Remote((ids) => Promise.all(ids.map((id) => api.get(`lessons/${id}`))));
  }

  /** `current` is of this very rule. `earlier` is of the last one, while this one's is awaited. @param {Rule} [rule] */
  read(rule) {
    if (!rule) return {};
    const version = `${this.#session.status.revision} ${document.hidden || every(POLL_MS)}`;
    const { value, latest, error } = this.#preview.read(rule, version);
    if (error) return { error };
    return value ? { current: value } : { earlier: latest, isAwaited: true };
  }

  /** @param {RulePreview} preview */
  overruled({ overrules, overrules_total }) {
    if (overrules.length === 0) return null;
    const ids = overrules.slice(0, this.#lessonsShown);
    const { value, latest, error } = this.#lessons.read(ids);
    const more = () => (this.#lessonsShown += 4 * LESSONS_A_PAGE);
    return h(
      "section.overruled",
      { "aria-label": "Lessons that it overrules", "aria-busy": !value },
      h("h3.caption", {}, "Robots would no longer follow these lessons"),
      latest && !error ? evidence(this.#session, latest) : absent(error),
      h(
        "div.row.muted",
        {},
        overrules_total > ids.length &&
          h("small", {}, `and ${number(overrules_total - ids.length)} more`),
        overrules.length > ids.length && button("Show more", more, { look: "quiet" }),
      ),
    );
  }
}

/**
 * The figures of an earlier draft stay in place, marked as out of date.
 * @param {ReturnType<Preview["read"]>} read
 * @param {boolean} missesCard
 */
export function figures({ current, earlier, isAwaited, error }, missesCard) {
  const warning =
    (error && "No preview") ||
    (current?.covered_by.length && "Can never apply") ||
    (current && missesCard && "Misses this card");
  const shown = current ?? earlier;
  const figure = (/** @type {string} */ verb, /** @type {string | undefined} */ amount) =>
    h("p", {}, h("small", {}, verb), " ", h("strong", {}, amount ?? "–"));
  const changes =
    shown && (shown.sampled > 0 ? `${percent(shown.changes)} of decisions` : "no decisions");
  return h(
    "div.preview",
    { role: "status", "aria-label": "Preview", "aria-busy": isAwaited },
    figure("Frees", shown && count(shown.frees, "robot")),
    figure("Changes", changes),
    figure("Overrules", shown && count(shown.overrules_total, "lesson")),
    isAwaited && h("small.flag", {}, "Updating…"),
    warning && h("small.flag.warn", {}, icon("warning"), " ", warning),
  );
}
