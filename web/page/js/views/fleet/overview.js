// Every role's counts, and the robots a page at a time.

/** @import { Session } from "../../model/session.js" */
/** @import { Robot } from "../../types.js" */

import { withQuery } from "../../hub/api.js";
import { every, Remote } from "../../model/remote.js";
import { fleetSize } from "../../logic/progress.js";
import { count, number } from "../../logic/words.js";
import { address } from "../../shell/route.js";
import { absent, button, panel, textField, viewHeading } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { fleetBar, robotTiles } from "../../ui/fleet.js";

const PAGE = 48;

/** @param {Session} session */
export function overview(session) {
  /** @type {Remote<string | undefined, {robots: Robot[]}>} */
  const page = new Remote((after) =>
    session.api.get(withQuery("robots", { after, limit: PAGE + 1 })),
  );
  /** The name that each page so far came after. @type {string[]} */
  const cursors = [];
  let sought = "";

  function search() {
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      location.hash = address("fleet", sought.trim());
    };
    return h(
      "form.row.fields",
      { onsubmit },
      textField("Robot's name", sought, (to) => (sought = to), { required: true }),
      h("button", {}, "Open"),
    );
  }

  function robots() {
    const { latest, value, error } = page.read(cursors.at(-1), every(1000));
    if (!latest) return absent(error);
    if (latest.robots.length === 0 && cursors.length === 0)
      return h("p.muted", {}, "No robot has connected.");
    const more = latest.robots.length > PAGE;
    return [
      robotTiles(latest.robots.slice(0, PAGE)),
      (more || cursors.length > 0) &&
        h(
          "div.row",
          {},
          button("Previous", () => cursors.pop(), { off: cursors.length === 0 }),
          button("Next", () => cursors.push(latest.robots[PAGE - 1].name), {
            off: !more || !value,
          }),
        ),
    ];
  }

  return () => {
    const { status } = session;
    const size = fleetSize(status.robots);
    const offline = session.live.robots.filter((robot) => robot.status === "offline");
    const roles = Object.entries(status.roles).map(([name, { robots }]) =>
      panel(`Role ${name}`, count(fleetSize(robots), "robot"), fleetBar(robots)),
    );
    const totals = [
      count(size, "robot"),
      count(status.decisions, "decision"),
      count(status.messages, "message"),
    ];
    return h(
      "div.stack",
      {},
      viewHeading("Fleet", totals.join(" · "), search()),
      h("div.cards", {}, roles),
      size > PAGE &&
        offline.length > 0 &&
        panel("Offline", number(status.robots.offline), robotTiles(offline)),
      status.paused_robots.length > 0 &&
        panel("Paused one by one", null, links(status.paused_robots)),
      panel("Robots", "Open one to see its decisions, and to correct them", robots()),
    );
  };
}

/** @param {string[]} names */
function links(names) {
  return h(
    "ul.row",
    {},
    names.map((name) => h("li", {}, h("a", { href: address("fleet", name) }, name))),
  );
}
