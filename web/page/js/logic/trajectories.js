// Where tracked objects have been, and how much of the plane shows them all.

/** @import { Pose, Poses } from "../types.js" */

/** In metres. @typedef {{left: number, right: number, bottom: number, top: number}} Area */

const MOST_POINTS = 2100;
/** The least that a map shows, so that a tracker's noise does not fill it. */
const LEAST_M = 1;
/** An object that crosses this share of the area between two looks was put there, or misread. */
const JUMP = 0.25;
/** A stray pose is one without which the area is this many times smaller. */
const STRAY = 5;

export class Trajectories {
  /** @type {Map<string, Pose[]>} */
  paths = new Map();
  /** It shrinks only to forget a stray pose, so that the map holds still. @type {Area | undefined} */
  area;
  /** @type {Poses} */
  #last = {};

  /** @param {Poses} poses */
  add(poses) {
    if (Object.keys(poses).length === 0) return;
    const jump = this.area ? JUMP * span(this.area) : Infinity;
    const hasLeft = (/** @type {[string, Pose]} */ [name, before]) =>
      !Object.hasOwn(poses, name) || distance(before, poses[name]) > jump;
    const left = Object.entries(this.#last).filter(hasLeft);
    for (const [name, pose] of Object.entries(poses)) {
      const path = this.paths.get(name) ?? [];
      const last = path.at(-1);
      if (last?.x !== pose.x || last.y !== pose.y) path.push(pose);
      if (path.length > MOST_POINTS) path.shift();
      this.paths.set(name, path);
      this.area = widened(this.area, pose);
    }
    this.#last = poses;
    if (left.length > 0) this.#forgetIfStray(left.map(([, pose]) => pose));
  }

  /** @param {Pose[]} places Where objects were until now. */
  #forgetIfStray(places) {
    const all = [...this.paths.values()].flat();
    const size = this.area ? span(this.area) / STRAY : 0;
    const present = Object.values(this.#last);
    const suspects = places.filter((place) =>
      present.every((pose) => distance(place, pose) > size),
    );
    const stays = (/** @type {Pose} */ pose) =>
      suspects.every((place) => distance(place, pose) > size);
    const kept = all.filter(stays);
    // If most points were there, it is the present pose that may be stray.
    if (kept.length === 0 || kept.length * 2 < all.length) return;
    const area = kept.reduce(widened, around(kept[0]));
    if (span(area) > size) return;
    for (const [name, path] of this.paths) this.paths.set(name, path.filter(stays));
    this.area = area;
  }
}

/** @param {Pose} one @param {Pose} other */
function distance(one, other) {
  return Math.hypot(one.x - other.x, one.y - other.y);
}

/** @param {Area} area */
function span({ left, right, bottom, top }) {
  return Math.max(right - left, top - bottom);
}

/** @param {Area | undefined} area @param {Pose} pose @returns {Area} */
function widened(area, pose) {
  const { left, right, bottom, top } = area ?? around(pose);
  return {
    left: Math.min(left, pose.x),
    right: Math.max(right, pose.x),
    bottom: Math.min(bottom, pose.y),
    top: Math.max(top, pose.y),
  };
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
