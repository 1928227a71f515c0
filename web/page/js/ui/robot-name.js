// A warning beside a typed robot's name, since the hub takes lessons for a robot that is yet to come.

/** @import { Session } from "../model/session.js" */
/** @import { Robot } from "../types.js" */

import { every, Remote } from "../model/remote.js";
import { h } from "./dom.js";
import { icon } from "./icon.js";

const POLL_MS = 5000;

/** @param {Session} session */
export function robotNameWarning(session) {
  /** @type {Remote<string, {robot: Robot}>} */
  const remote = new Remote((name) => session.api.get(`robots/${encodeURIComponent(name)}`));
  return (/** @type {string} */ name, /** @type {string} */ role) => {
    const { value, error } = remote.read(name, every(POLL_MS));
    const actual = value?.robot.role ?? role;
    const lead =
      error?.status === 404
        ? `The hub knows no robot named “${name}”.`
        : actual !== role && `“${name}” has the role ${actual}.`;
    const rest = `What you teach here goes only to a robot of role ${role} with exactly this name.`;
    return (
      lead &&
      h(
        "p.banner.warn",
        { role: "status" },
        icon("warning"),
        h("span", {}, h("strong", {}, lead), " ", rest),
      )
    );
  };
}
