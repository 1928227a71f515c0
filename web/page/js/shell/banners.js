// What a teacher must know, whichever view is open.

/** @import { Session } from "../model/session.js" */
/** @import { RoleStatus } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Sign } from "../ui/icon.js" */

import { count, some } from "../logic/words.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icon.js";
import { missingBanner } from "./missing.js";

/** @param {Session} session */
export function banners(session) {
  const { online, status } = session;
  const { paused, unreached, refused_agents, store_error } = status;
  return h(
    "div.banners",
    { role: "alert" },
    !online &&
      banner(
        "bad",
        "offline",
        "Connection lost.",
        "Trying again. What you see may be old; answers are sent when the hub is back.",
      ),
    store_error && banner("bad", "warning", "Lessons cannot be saved.", store_error),
    missingBanner(session),
    refused_agents.length > 0 &&
      banner(
        "bad",
        "warning",
        `Agents are being refused from ${some(refused_agents, refused_agents.length)}.`,
        "Their tokens are unknown or revoked, so their robots hear no pause or lesson. Stop them, or give them new tokens.",
      ),
    Object.entries(status.roles).map(([name, role]) => risingBanners(name, role)),
    paused &&
      banner(
        "warn",
        "paused",
        "The fleet is paused.",
        "Robots do their waiting action. You can still teach.",
        session.mayTeach &&
          button([icon("acting"), "Resume all"], () => session.pause(false), { look: "primary" }),
      ),
    unreached.count > 0 &&
      banner(
        "bad",
        "warning",
        `The pause has not reached ${count(unreached.count, "robot")}:`,
        some(unreached.robots, unreached.count),
      ),
  );
}

/** @param {string} name @param {RoleStatus} role */
function risingBanners(name, { rising }) {
  return [
    rising.errors &&
      banner(
        "bad",
        "warning",
        `Errors are rising for role ${name}.`,
        "Its latest checks went worse than those before. Look at the newest lessons and imports.",
      ),
    rising.new_situations &&
      banner(
        "warn",
        "warning",
        `New situations are rising for role ${name}.`,
        "After a quiet time, its robots ask again. Their surroundings or a sensor may have changed.",
      ),
  ];
}

/** @param {string} tone @param {Sign} sign @param {string} lead @param {string} rest @param {Child} [control] */
function banner(tone, sign, lead, rest, control) {
  return h(
    "p.banner",
    { class: tone },
    icon(sign),
    h("span", {}, h("strong", {}, lead), " ", rest),
    control,
  );
}
