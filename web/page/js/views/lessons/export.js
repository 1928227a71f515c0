// Saving the lessons as a file.

/** @import { Session } from "../../model/session.js" */

import { withQuery } from "../../hub/api.js";
import { count } from "../../logic/words.js";
import { button, panel, select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

/** @param {Session} session */
export function exportPanel(session) {
  let role = "";
  const save = (/** @type {string} */ format) =>
    session.attempt("Nothing was exported", async () => {
      const file = await session.api.download(withQuery("export", { format, role }));
      const link = document.createElement("a");
      link.href = URL.createObjectURL(file);
      link.download = `${[session.task.name, role, "lessons"].filter(Boolean).join("-")}.${format}`;
      link.click();
      URL.revokeObjectURL(link.href);
    });
  return () => {
    const roles = Object.keys(session.task.roles);
    const { rules } = session.status;
    return panel(
      "Export",
      null,
      roles.length > 1 &&
        select(
          "Of role",
          ["", ...roles],
          role,
          (to) => (role = to),
          (name) => name || "all",
        ),
      h(
        "div.row",
        {},
        button("CSV", () => save("csv")),
        button("JSON Lines", () => save("jsonl")),
      ),
      h(
        "small.muted",
        {},
        `CSV leaves rules out${rules > 0 ? `, and you have ${count(rules, "rule")}` : ""}. Only JSON Lines has rules and pictures.`,
      ),
    );
  };
}
