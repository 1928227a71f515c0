// A recorded trial, played again on the map.

/** @import { Session } from "../../model/session.js" */
/** @import { Poses, Trial } from "../../types.js" */
/** @import { Ground } from "../../ui/tracking.js" */

import { Remote } from "../../model/remote.js";
import { Trajectories } from "../../logic/trajectories.js";
import { number } from "../../logic/words.js";
import { absent, button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { trackingMap } from "../../ui/tracking.js";

/** @typedef {{step: number, action: string | null, poses: Poses}} Point */

const POINTS_PER_MS = 0.03;

/** @param {Point[]} points */
function trajectoriesOf(points) {
  const trajectories = new Trajectories();
  for (const { poses } of points) trajectories.add(poses);
  return trajectories;
}

/** @param {Session} session @param {Trial} trial @param {() => unknown} close */
export function replay(session, trial, close) {
  /** @type {Remote<null, {points: Point[]}>} */
  const remote = new Remote(() => session.api.get(`trials/${trial.id}/trajectory`));
  let [at, playing, drawnAt] = [0, true, performance.now()];

  return (/** @type {Ground | undefined} */ ground) => {
    const { value, error } = remote.read(null);
    const [title, back] = [`Replay of trial ${trial.number}`, button("Back to live", close)];
    const elapsed = performance.now() - drawnAt;
    drawnAt += elapsed;
    if (!value) return panel(title, back, absent(error));
    const last = value.points.length - 1;
    if (playing) at = Math.min(last, at + elapsed * POINTS_PER_MS);
    playing &&= at < last;
    const shown = value.points.slice(0, Math.floor(at) + 1);
    const { step, action, poses } = shown[shown.length - 1];
    const toggle = () => ([at, playing] = [at < last ? at : 0, !playing]);
    const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) =>
      ([at, playing] = [target.valueAsNumber, false]);
    const slider = { type: "range", min: 0, max: last, value: String(Math.floor(at)), oninput };
    const [{ paths }, { area }] = [shown, value.points].map(trajectoriesOf);
    return panel(
      title,
      back,
      trackingMap(poses, { paths, area, ground, own: trial.robot }),
      h(
        "div.row.player",
        {},
        button(playing ? "Hold" : "Play", toggle),
        h("input.grow", { ...slider, "aria-label": "Step" }),
        h("small.muted", {}, `Step ${number(step)}: ${action ?? "the end"}`),
      ),
    );
  };
}
