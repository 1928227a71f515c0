// The page around a view.

/** @import { Session } from "../model/session.js" */
/** @import { Child } from "../ui/dom.js" */

import { h } from "../ui/dom.js";
import { VIEWS } from "../views/index.js";
import { banners } from "./banners.js";
import { header } from "./header.js";
import { currentRoute } from "./route.js";
import { statusBar } from "./status-bar.js";

/** @type {{hash: string, draw: () => Child, left: AbortController} | undefined} */
let opened;

/** @param {Session} session */
export function frame(session) {
  const route = currentRoute();
  const views = VIEWS.filter((view) => view.offered?.(session) ?? true);
  const view = views.find(({ path }) => path === route.view) ?? views[0];
  const hash = `${view.path}/${route.argument ?? ""}`;
  if (opened?.hash !== hash) {
    opened?.left.abort();
    const left = new AbortController();
    opened = { hash, draw: view.open(session, route.argument, left.signal), left };
    scrollTo(0, 0);
    requestAnimationFrame(revealTab);
  }
  return [
    header(session, views, view),
    banners(session),
    h("main.view", { key: hash, class: !session.online && "stale" }, opened.draw()),
    statusBar(session),
  ];
}

/** On a narrow screen the tabs scroll sideways. */
function revealTab() {
  document
    .querySelector("nav [aria-current]")
    ?.scrollIntoView({ block: "nearest", inline: "center" });
}
