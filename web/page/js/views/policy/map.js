// The policy of a task with numbers: a map over any two features.

/** @import { Session } from "../../model/session.js" */
/** @import { Feature, PolicyMap, PolicyName, Role, State } from "../../types.js" */
/** @import { StateForm } from "./form.js" */

import { isArray } from "../../logic/state.js";
import { Remote } from "../../model/remote.js";
import { absent, panel, select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { legend, plot } from "./plot.js";

/** A role with one feature has no `y`. @typedef {{x: string, y?: string}} Axes */

/** @param {Session} session */
export function policyMap(session) {
  /** @type {Remote<PolicyName & Axes & {state: State}, Axes & {map: PolicyMap}>} */
  const remote = new Remote(async (query) => {
    const map = await session.api.send("POST", "policy", query);
    return { map, x: query.x, y: query.y };
  });
  /** @type {Feature[]} */
  let axes = [];

  /** Choosing the other axis's feature swaps the two. @param {number} at @param {Feature} feature */
  function setAxis(at, feature) {
    if (axes[1 - at] === feature) axes[1 - at] = axes[at];
    axes[at] = feature;
  }

  return (
    /** @type {PolicyName} */ whose,
    /** @type {Role} */ role,
    /** @type {StateForm} */ form,
  ) => {
    const features = role.features.filter((feature) => !isArray(feature));
    if (axes.length === 0)
      axes = [...features].sort((a, b) => isNumber(b) - isNumber(a)).slice(0, 2);
    const [x, y] = axes.map(({ name }) => name);
    const fixed = Object.entries(form.entered(role)).filter(([name]) => name !== x && name !== y);
    const query = { ...whose, x, y, state: Object.fromEntries(fixed) };
    const { latest, error } = remote.read(query, session.status.revision);
    const map = latest?.x === x && latest.y === y ? latest.map : undefined;
    if (map) form.suggest(map.state);
    const choose = (/** @type {string} */ label, /** @type {number} */ at) =>
      select(
        label,
        features,
        axes[at],
        (feature) => setAxis(at, feature),
        ({ name }) => name,
      );
    return panel(
      "Map",
      null,
      y !== undefined && h("div.row.fields", {}, choose("Across", 0), choose("Up", 1)),
      map ? [plot(session, role, map, axes, form), legend(session, role)] : absent(error),
      h(
        "small.muted",
        {},
        "Click the map, or use its arrow keys, to try a state.",
        role.features.length > axes.length &&
          " The other features have the values of that state. Dots are lessons, whatever their other features.",
      ),
    );
  };
}

/** @param {Feature} feature */
function isNumber({ type }) {
  return Number(type === "number");
}
