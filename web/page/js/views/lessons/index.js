// Everything that has been taught.

/** @import { View } from "../view.js" */

import { practising } from "../../logic/practice.js";
import { count } from "../../logic/words.js";
import { viewHeading } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { doubtList } from "./doubts.js";
import { exportPanel } from "./export.js";
import { importPanel, pastImports } from "./import.js";
import { lessonList } from "./list.js";
import { trialCounts } from "./trials.js";

/** @type {View} */
export const lessons = {
  path: "lessons",
  title: "Lessons",
  open(session) {
    const [list, importer, imports] = [
      lessonList(session),
      importPanel(session),
      pastImports(session),
    ];
    const doubts = doubtList(session);
    const exporter = exportPanel(session);
    const trials = trialCounts(session);
    const known = () =>
      practising(session.task).length > 0
        ? "these, the rules, and what their trials have taught them"
        : "these and the rules, and nothing else";
    return () =>
      h(
        "div.stack",
        {},
        viewHeading(
          "Lessons",
          `${count(session.status.lessons, "live lesson")}. The robots know ${known()}.`,
        ),
        h(
          "div.columns",
          {},
          h(
            "div.stack",
            {},
            trials(),
            h("div", { key: "doubts", class: "unless-empty" }, doubts()),
            list(),
          ),
          h(
            "aside.stack",
            { "aria-label": "Files" },
            session.mayTeach && importer(),
            imports(),
            exporter(),
          ),
        ),
      );
  },
};
