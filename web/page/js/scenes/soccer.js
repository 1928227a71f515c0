// The pitch from above, with the goal on the right.

/** @import { Pose, Robot } from "../types.js" */
/** @import { Ground } from "../ui/tracking.js" */

import { h } from "../ui/dom.js";
import { trackingMap } from "../ui/tracking.js";

/** @typedef {{length: number, width: number, goal_width: number, robot: Pose, ball: Pose}} Scene */

const GOAL_DEPTH_M = 0.12;
const CIRCLE_M = 0.35;

/** @param {Scene} scene @returns {Ground} */
export function ground({ length, width, goal_width }) {
  const [end, side, post] = [length / 2, width / 2, goal_width / 2];
  return {
    area: { left: -end, right: end, bottom: -side, top: side },
    draw(place) {
      const box = (
        /** @type {number[]} */ [left, top],
        /** @type {number[]} */ [right, bottom],
      ) => ({
        x: left,
        y: top,
        width: right - left,
        height: bottom - top,
      });
      const [cx, cy] = place(0, 0);
      return [
        h("rect.grass", { ...box(place(-end, side), place(end, -side)), rx: 4 }),
        h("path.chalk", { d: `M${place(0, side)}L${place(0, -side)}` }),
        h("circle.chalk", { cx, cy, r: place(CIRCLE_M, 0)[0] - cx }),
        h("rect.goal", box(place(end, post), place(end + GOAL_DEPTH_M, -post))),
      ];
    },
  };
}

/** @param {Scene} pitch @param {Robot} robot */
export function scene(pitch, { name }) {
  return trackingMap(
    { [name]: pitch.robot, ball: pitch.ball },
    { ground: ground(pitch), own: name },
  );
}
