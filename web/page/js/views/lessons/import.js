// Importing a lesson file, and undoing an import.

/** @import { Session } from "../../model/session.js" */
/** @import { Child } from "../../ui/dom.js" */

import { HubError, withQuery } from "../../hub/api.js";
import { Remote } from "../../model/remote.js";
import { undoMany } from "../../model/undo-many.js";
import { redraw } from "../../redraw.js";
import { count, lessonsAndRules, number, when } from "../../logic/words.js";
import { button, panel, select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

/** @typedef {{added: number, rules: number, skipped: number, contradictions: number, notes: string[]}} Imported */
/** @typedef {{import: string, teacher: string, at: string, lessons: number}} Import */

/** @param {Session} session */
export function importPanel(session) {
  /** @type {File | undefined} */
  let file;
  let role = "";
  let busy = false;
  /** @type {Child} */
  let outcome;

  /** @param {boolean} dryRun */
  async function send(dryRun) {
    if (!file) return;
    busy = true;
    outcome = h("progress", { "aria-label": `Reading ${file.name}` });
    outcome = await session.api.upload(withQuery("imports", { role, dry_run: dryRun }), file).then(
      (imported) => report(imported, dryRun),
      (thrown) => failure(HubError.from(thrown)),
    );
    busy = false;
    redraw();
  }

  const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    file = target.files?.[0];
    outcome = null;
  };

  // A browser cannot read a file that has changed since it was chosen, and reports no change if
  // the same one is chosen again.
  const onclick = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    target.value = "";
    file = undefined;
  };

  return () => {
    const roles = Object.keys(session.task.roles);
    const off = !file || busy;
    return panel(
      "Import",
      null,
      h(
        "label.field",
        {},
        "A CSV or JSON Lines file",
        h("input", { type: "file", onclick, onchange }),
      ),
      roles.length > 1 &&
        select(
          "For role",
          ["", ...roles],
          role,
          (to) => (role = to),
          (name) => name || "as the file says",
        ),
      h(
        "div.row",
        {},
        button("Import", () => send(false), { off, look: "primary" }),
        button("Dry run", () => send(true), { off }),
      ),
      h("div", { role: "status" }, outcome),
    );
  };
}

/** @param {Imported} imported @param {boolean} dryRun */
function report({ added, rules, skipped, contradictions, notes }, dryRun) {
  return [
    h(
      "p",
      {},
      h("strong", {}, `${dryRun ? "Would add" : "Added"} ${lessonsAndRules(added, rules)}.`),
      skipped > 0 && ` ${number(skipped)} already known.`,
      contradictions > 0 && ` ${count(contradictions, "contradiction")}.`,
    ),
    notes.map((note) => h("p.muted", {}, note)),
  ];
}

/** @param {HubError} error */
function failure({ status, message }) {
  // A browser reports a file that changed on disk as it does a dead network.
  const unsent =
    "The file could not be sent. If you have changed it, choose it again. Importing twice adds nothing.";
  return h("p.problem", {}, status === 0 ? unsent : `Nothing was imported: ${message}`);
}

/** @param {Session} session */
export function pastImports(session) {
  /** @type {Remote<string, {imports: Import[]}>} */
  const remote = new Remote((path) => session.api.get(path));
  const rulesOf = (/** @type {string} */ id) =>
    session.ruleList.known.filter((rule) => rule.import === id).length;
  const row = (/** @type {Import} */ { import: id, teacher, at, lessons }) =>
    h(
      "li.lesson",
      { key: id },
      h(
        "div.grow",
        {},
        h("p", {}, lessonsAndRules(lessons, rulesOf(id))),
        h("small.muted", {}, `${teacher}, ${when(at)}`),
      ),
      session.mayTeach && button("Undo import", () => undoMany(session, { import: id })),
    );
  return () => {
    const all = remote.read("imports", session.status.revision).value?.imports ?? [];
    const live = all.filter(({ import: id, lessons }) => lessons + rulesOf(id) > 0);
    return live.length > 0 && panel("Imports", null, h("ul.divided", {}, live.map(row)));
  };
}
