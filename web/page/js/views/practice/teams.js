// What the monitor tracks, for when no robot's host says so.

/** @import { Session } from "../../model/session.js" */
/** @import { Tracking } from "../../types.js" */

import { withQuery } from "../../hub/api.js";
import { every, Remote } from "../../model/remote.js";
import { panel, select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { liveMap } from "../../ui/tracking.js";

const POLL_MS = 200;

/** @param {Session} session */
export function trackedTeams(session) {
  /** @type {Remote<string | undefined, {teams: (Tracking & {team: string})[]}>} */
  const remote = new Remote((team) => session.api.get(withQuery("tracking", { team })));
  let [chosen, map] = ["", liveMap(session)];

  /** @param {string} team */
  function choose(team) {
    [chosen, map] = [team, liveMap(session)];
  }

  /** @param {string} [only] The one team to show. By default, the teacher chooses. */
  return (only) => {
    const teams = remote.read(only, document.hidden ? 0 : every(POLL_MS)).value?.teams;
    const names = teams?.map(({ team }) => team) ?? [];
    if (names.length > 0 && !names.includes(chosen)) choose(names[0]);
    const shown = teams?.find(({ team }) => team === chosen);
    return panel(
      "Map",
      names.length > 1 ? select("Team", names, chosen, choose) : shown && `Team ${chosen}`,
      shown ? map(shown, undefined, undefined) : teams && noFrames(only),
    );
  };
}

/** @param {string | undefined} team */
function noFrames(team) {
  return h(
    "p",
    { role: "status" },
    h("strong", {}, team === undefined ? "No frames have come." : `No frames for ${team}.`),
    " A tracker sends them to ",
    h("code", {}, "POST /api/tracking"),
    ", under the name of the robot's team.",
  );
}
