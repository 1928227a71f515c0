// A map of tracked objects from above, with their trajectories.

/** @import { Area } from "../logic/trajectories.js" */
/** @import { Session } from "../model/session.js" */
/** @import { Pose, Poses, RobotDetail, Tracking } from "../types.js" */
/** @import { Child } from "./dom.js" */

import { roundLength, Trajectories } from "../logic/trajectories.js";
import { duration, listed, valueWords } from "../logic/words.js";
import { h } from "./dom.js";
import { icon } from "./icon.js";

/** From metres to the picture. @typedef {(x: number, y: number) => [number, number]} Place */
/** What a built-in world draws under the map. @typedef {{area: Area, draw: (place: Place) => Child}} Ground */

const [WIDTH, HEIGHT, MARGIN] = [640, 420, 24];
/** An object that moves this far between two looks was put there, and leaves no trajectory. */
const JUMP = 110;

/**
 * @param {Poses} poses
 * @param {{paths?: Map<string, Pose[]>, area?: Area, ground?: Ground, own?: string}} options
 */
export function trackingMap(poses, { paths, area, ground, own }) {
  const { left, right, bottom, top } = ground?.area ??
    area ?? { left: 0, right: 1, bottom: 0, top: 1 };
  const scale = Math.min(
    (WIDTH - 2 * MARGIN) / (right - left),
    (HEIGHT - 2 * MARGIN) / (top - bottom),
  );
  /** @type {Place} */
  const place = (x, y) => [
    WIDTH / 2 + (x - (left + right) / 2) * scale,
    HEIGHT / 2 - (y - (bottom + top) / 2) * scale,
  ];
  const names = Object.keys(poses);
  // With those that are out of sight, so that the rest keep their colours.
  const others = [...new Set([...names, ...(paths?.keys() ?? [])])]
    .filter((name) => name !== own)
    .sort();
  const hue = (/** @type {string} */ name) =>
    name === own ? "own" : `hue-${(others.indexOf(name) + 1) % 8}`;
  // Labels point away from the middle, so that those of a robot and its ball do not meet.
  const middle = names.reduce((sum, name) => sum + poses[name].y / names.length, 0);
  const metres = roundLength(120 / scale);
  return h(
    "svg.scene.tracking",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `Map of ${names.join(", ")}` },
    h("g", {}, ground?.draw(place)),
    names.map((name) =>
      h("path.trajectory", { class: hue(name), d: line(paths?.get(name), place) }),
    ),
    names.map((name) =>
      trackedObject(name, poses[name], hue(name), place, poses[name].y >= middle),
    ),
    h("path.ruler", { d: `M${MARGIN} ${HEIGHT - 14}v4h${metres * scale}v-4` }),
    h("text.ruler", { x: MARGIN + metres * scale + 6, y: HEIGHT - 11 }, `${valueWords(metres)} m`),
  );
}

/** @param {Pose[] | undefined} path @param {Place} place */
function line(path = [], place) {
  const points = path.map(({ x, y }) => place(x, y));
  const steps = points.map(([x, y], at) => {
    const [lastX, lastY] = points[at - 1] ?? [Infinity, Infinity];
    return `${Math.hypot(x - lastX, y - lastY) > JUMP ? "M" : "L"}${x.toFixed(1)} ${y.toFixed(1)}`;
  });
  return steps.join("");
}

/**
 * A dot, or an arrow for what has a heading.
 * @param {string} name @param {Pose} pose @param {string} hue @param {Place} place
 * @param {boolean} above Where its label goes.
 */
function trackedObject(name, { x, y, heading }, hue, place, above) {
  const turned = {
    d: "M14 0L-9 9L-5 0L-9-9z",
    transform: `rotate(${(-(heading ?? 0) * 180) / Math.PI})`,
  };
  return h(
    "g.tracked",
    { class: hue, transform: `translate(${place(x, y).join(" ")})` },
    heading === undefined ? h("circle", { r: 6 }) : h("path", turned),
    h("text", { y: (heading === undefined ? 16 : 21) * (above ? -1 : 1) }, name),
  );
}

/** Keeps the trajectories of a team for as long as it is drawn, and of its robot's trial. @param {Session} session */
export function liveMap(session) {
  const trajectories = new Trajectories();
  let steps = 0;
  return (
    /** @type {Tracking} */ tracking,
    /** @type {RobotDetail | undefined} */ detail,
    /** @type {Ground | undefined} */ ground,
  ) => {
    if ((detail?.trial?.steps ?? 0) < steps) trajectories.paths.clear();
    steps = detail?.trial?.steps ?? 0;
    trajectories.add(tracking.poses);
    const [lead, rest] = trouble(tracking, session.task.silent_after_ms) ?? [];
    const words = h("span", {}, h("strong", {}, lead), " ", rest);
    return h(
      "div.live-map",
      {},
      trackingMap(tracking.poses, { ...trajectories, ground, own: detail?.robot.name }),
      h("div", { role: "status" }, lead && h("p.verdict.warn", {}, icon("warning"), words)),
    );
  };
}

/** What is wrong with a tracker, if anything. @param {Tracking} tracking @param {number} silentAfterMs */
function trouble({ silent, lost, age_ms }, silentAfterMs) {
  if (lost.length > 0 && age_ms <= silentAfterMs) {
    return [
      `The tracker has lost ${listed(lost)}.`,
      "Practice waits until everything is in sight.",
    ];
  }
  return silent ? ["The tracker is silent.", `Its last frame is ${duration(age_ms)} old.`] : null;
}
