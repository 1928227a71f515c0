// What the monitor tracks, whether or not a robot of that team is connected.

/** @import { Session } from "../../model/session.js" */
/** @import { Tracking } from "../../types.js" */

import { every, Remote } from "../../model/remote.js";
import { panel, select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { liveMap } from "../../ui/tracking.js";

const POLL_MS = 200;

/** @param {Session} session */
export function trackedTeams(session) {
  /** @type {Remote<null, {teams: (Tracking & {team: string})[]}>} */
  const remote = new Remote(() => session.api.get("tracking"));
  let [chosen, map] = ["", liveMap()];

  /** @param {string} team */
  function choose(team) {
    [chosen, map] = [team, liveMap()];
  }

  return () => {
    const teams = remote.read(null, document.hidden ? 0 : every(POLL_MS)).value?.teams ?? [];
    const names = teams.map(({ team }) => team);
    if (names.length > 0 && !names.includes(chosen)) choose(names[0]);
    const shown = teams.find(({ team }) => team === chosen);
    const none = [
      "No frames have come. A tracker sends them to ",
      h("code", {}, "POST /api/tracking"),
      ", under the robot's team.",
    ];
    return panel(
      "Map",
      names.length > 1 ? select("Team", names, chosen, choose) : shown && `Team ${chosen}`,
      shown ? map(shown, undefined, undefined) : h("p.muted", {}, none),
    );
  };
}
