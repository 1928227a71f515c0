// Robots by what they are doing: in the aggregate, and one by one.

/** @import { Activity, Counts, Robot } from "../types.js" */

import { number } from "../logic/words.js";
import { address } from "../shell/route.js";
import { h } from "./dom.js";
import { icon } from "./icon.js";

/** @type {Activity[]} */
export const ACTIVITIES = ["acting", "waiting", "paused", "offline"];

/** A bar and its counts, which read the same for two robots as for a million. @param {Counts} counts */
export function fleetBar(counts) {
  const present = ACTIVITIES.filter((activity) => counts[activity] > 0);
  const part = (/** @type {Activity} */ activity) =>
    h("span", { key: activity, class: activity, style: { "flex-grow": String(counts[activity]) } });
  const entry = (/** @type {Activity} */ activity) =>
    h(
      "li",
      { class: activity },
      icon(activity),
      h("strong", {}, number(counts[activity])),
      ` ${activity}`,
    );
  const listed = ACTIVITIES.filter((activity, at) => at < 2 || present.includes(activity));
  return h(
    "div",
    {},
    h("div.fleet-bar", {}, present.map(part)),
    h("ul.legend", {}, listed.map(entry)),
  );
}

/** @param {Robot} robot */
export function activity({ status, action, paused }) {
  const words =
    status === "acting" ? action : status === "offline" && paused ? "offline, paused" : status;
  return h("span.activity", { class: status }, icon(status), h("span", {}, words));
}

/** @param {Robot[]} robots */
export function robotTiles(robots) {
  const tile = (/** @type {Robot} */ robot) =>
    h(
      "li",
      { key: robot.name },
      h(
        "a.tile",
        { href: address("fleet", robot.name) },
        h("strong", {}, robot.name),
        " ",
        activity(robot),
      ),
    );
  return h("ul.tiles", {}, robots.map(tile));
}
