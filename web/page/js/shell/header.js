// The bar at the top: the task, the views, the pause and the settings.

/** @import { Session } from "../model/session.js" */
/** @import { View } from "../views/view.js" */

import { forgetToken } from "../hub/token.js";
import { prefer, preference } from "../model/preferences.js";
import { isUnsent } from "../logic/deed.js";
import { count, number } from "../logic/words.js";
import { button, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icon.js";
import { menu } from "../ui/menu.js";
import { sayQuestion } from "./announce.js";
import { notifySetting } from "./notify.js";
import { address } from "./route.js";

/** @param {Session} session @param {View[]} views @param {View} current */
export function header(session, views, current) {
  const tab = (/** @type {View} */ view) => {
    const waiting = view.count?.(session) ?? 0;
    const link = { href: address(view.path), "aria-current": view === current && "page" };
    return h("a", link, view.title, waiting > 0 && h("span.count", {}, number(waiting)));
  };
  return h(
    "header.top",
    {},
    h(
      "div.brand",
      {},
      h("img", { src: "icon.svg", alt: "Tutela", width: 26, height: 26 }),
      h("strong", {}, session.task.name),
    ),
    h("nav", { "aria-label": "Views" }, views.map(tab)),
    h(
      "div.row.tools",
      {},
      session.mayTeach ? pause(session) : h("span.tag", {}, "View only"),
      settings(session),
    ),
  );
}

/** It never turns into the button that resumes, so that no stray press sets robots moving. @param {Session} session */
function pause(session) {
  const { paused } = session.status;
  const label = [icon("paused"), paused ? "Paused" : "Pause all"];
  return button(label, () => session.pause(true), {
    shortcut: paused ? undefined : "P",
    off: paused,
  });
}

/** @param {Session} session */
function settings({ me, deeds }) {
  const unsent = deeds.list.filter(isUnsent).length;
  const speak = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    prefer("speak", target.checked ? "yes" : "no");
    if (target.checked) sayQuestion();
  };
  const logOut = () => {
    forgetToken();
    location.reload();
  };
  return menu(
    "Settings",
    icon("settings"),
    h(
      "div.stack",
      {},
      h("p", {}, "Logged in as ", h("strong", {}, me.name), me.name !== me.role && ` (${me.role})`),
      select("Theme", ["system", "light", "dark"], preference("theme"), (to) =>
        prefer("theme", to),
      ),
      h(
        "label.row",
        {},
        h("input", { type: "checkbox", checked: preference("speak") === "yes", onchange: speak }),
        "Say new questions aloud",
      ),
      notifySetting(),
      unsent > 0 &&
        h(
          "small.muted",
          {},
          `Not sent yet: ${count(unsent, "change")}. If you log out, that waits here for your next login.`,
        ),
      button("Log out", logOut),
    ),
  );
}
