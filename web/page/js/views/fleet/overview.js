// Every role's counts, and the robots that match a search, a page at a time.

/** @import { Session } from "../../model/session.js" */
/** @import { Robot } from "../../types.js" */

import { withQuery } from "../../hub/api.js";
import { every, Remote } from "../../model/remote.js";
import { fleetSize } from "../../logic/progress.js";
import { count, number } from "../../logic/words.js";
import { address, placeAddress } from "../../shell/route.js";
import { absent, panel, select, textField, viewHeading } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { ACTIVITIES, fleetBar, robotTiles } from "../../ui/fleet.js";
import { Listing } from "../../ui/listing.js";
import { practiceAddress } from "../../ui/practice.js";

const PAGE = 48;
const POLL_MS = 1000;
/** A search looks at every robot, so it is repeated a period later for each so many. */
const ROBOTS_PER_PERIOD = 50_000;

let lastPlace = address("fleet");

/** The address of the list as the teacher left it. */
export function overviewAddress() {
  return lastPlace;
}

/** @param {Session} session */
export function overview(session) {
  const list = robotList(session);
  return () => {
    const { status } = session;
    const size = fleetSize(status.robots);
    const offline = session.live.robots.filter((robot) => robot.status === "offline");
    const roles = Object.entries(status.roles).map(([name, { robots, stage }]) =>
      panel(
        `Role ${name}`,
        count(fleetSize(robots), "robot"),
        fleetBar(robots),
        stage &&
          h("a", { href: practiceAddress(session, name) }, "Its results, and its robots ranked"),
      ),
    );
    const totals = [
      count(size, "robot"),
      count(status.decisions, "decision"),
      count(status.messages, "message"),
    ];
    const allOffline = { href: placeAddress("fleet", { status: "offline" }) };
    lastPlace = location.hash;
    return h(
      "div.stack",
      {},
      viewHeading("Fleet", totals.join(" · ")),
      h("div.cards", {}, roles),
      size > PAGE &&
        offline.length > 0 &&
        panel(
          "Offline",
          h("a", allOffline, `List all ${number(status.robots.offline)}`),
          robotTiles(offline.slice(0, PAGE / 4)),
        ),
      status.paused_robots.length > 0 &&
        panel("Paused one by one", null, links(status.paused_robots)),
      list(),
    );
  };
}

/** @param {Session} session */
function robotList(session) {
  const listing = new Listing("fleet", ["search", "role", "status"]);
  /** @type {Remote<Record<string, string | undefined>, {robots: Robot[], total: number}>} */
  const page = new Remote((query) =>
    session.api.get(withQuery("robots", { ...query, order: "natural", limit: PAGE + 1 })),
  );
  /** The search in which Enter was pressed, until its reply is here. @type {string | undefined} */
  let entered;

  /** Enter opens the robot of that very name, or the only one that matches. @param {Robot[]} found */
  function openEntered(found) {
    const named = found.find(({ name }) => name === entered?.trim());
    const robot = named ?? (found.length === 1 ? found[0] : undefined);
    if (robot && entered === listing.filters.search) location.hash = address("fleet", robot.name);
    entered = undefined;
  }

  function filters() {
    const { search, role, status } = listing.filters;
    const roles = Object.keys(session.task.roles);
    const hint = { type: "search", placeholder: "Any part, or a team" };
    const orAll = (/** @type {string} */ word) => word || "all";
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      entered = search;
    };
    return h(
      "form.row.fields",
      { onsubmit },
      h(
        "div.grow",
        {},
        textField("Robot's name", search, (search) => listing.narrow({ search }), hint),
      ),
      roles.length > 1 &&
        select("Role", ["", ...roles], role, (role) => listing.narrow({ role }), orAll),
      select("Status", ["", ...ACTIVITIES], status, (status) => listing.narrow({ status }), orAll),
    );
  }

  return () => {
    const periods = 1 + Math.floor(fleetSize(session.status.robots) / ROBOTS_PER_PERIOD);
    const query = { ...listing.filters, after: listing.cursor };
    const { latest, value, error } = page.read(query, every(POLL_MS * periods));
    if (value && entered !== undefined) openEntered(value.robots);
    const robots = latest?.robots ?? [];
    const none = listing.isNarrowed ? "No robot matches." : "No robot has connected.";
    return panel(
      "Robots",
      latest && count(latest.total, "robot"),
      filters(),
      !latest && absent(error),
      latest?.total === 0 && h("p.muted", {}, none),
      h("div", { "aria-busy": !value }, robotTiles(robots.slice(0, PAGE))),
      listing.pager(
        ["Previous", "Next"],
        robots.length > PAGE ? robots[PAGE - 1].name : undefined,
        Boolean(value),
      ),
      robots.length > 0 && h("small.muted", {}, "Open one to see its decisions, and correct them."),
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
