// Where tracked objects have been, and how much of the plane shows them all.

/** @import { Pose, Poses } from "../types.js" */

/** In metres. @typedef {{left: number, right: number, bottom: number, top: number}} Area */

const MOST_POINTS = 2100;
/** The least that a map shows, so that a tracker's noise does not fill it. */
const LEAST_M = 1;

export class Trajectories {
  /** @type {Map<string, Pose[]>} */
  paths = new Map();
  /** It only grows, so that the map holds still. @type {Area | undefined} */
  area;

  /** @param {Poses} poses */
  add(poses) {
    for (const [name, pose] of Object.entries(poses)) {
      const path = this.paths.get(name) ?? [];
      const last = path.at(-1);
      if (last?.x !== pose.x || last.y !== pose.y) path.push(pose);
      if (path.length > MOST_POINTS) path.shift();
      this.paths.set(name, path);
      const { left, right, bottom, top } = this.area ?? around(pose);
      this.area = {
        left: Math.min(left, pose.x),
        right: Math.max(right, pose.x),
        bottom: Math.min(bottom, pose.y),
        top: Math.max(top, pose.y),
      };
    }
  }
}

/** @param {Pose} pose @returns {Area} */
function around({ x, y }) {
  const half = LEAST_M / 2;
  return { left: x - half, right: x + half, bottom: y - half, top: y + half };
}

/** A round length of at most `most`, for a scale. @param {number} most */
export function roundLength(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([5, 2].find((times) => times * power <= most) ?? 1);
}
