// Pictures of the built-in worlds. To add one, list it here under the name that its scenes carry.

/** @import { Question, RobotDetail, State } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Ground } from "../ui/tracking.js" */

import * as ballSorting from "./ball-sorting.js";
import * as driving from "./driving.js";
import * as rovers from "./rovers.js";
import * as soccer from "./soccer.js";

/**
 * @typedef {object} World
 * @property {(scene: any, robot: RobotDetail["robot"]) => Child} scene
 * @property {(state: State, role: string) => Child} [sketch] Draws a bare state, for when the robot has moved on.
 * @property {boolean} [isBesideCards] A card has only the sketch, and the scene stands beside it.
 * @property {(scene: any) => Ground} [ground] What lies under a map of its tracked things.
 */

/** @type {Map<string | undefined, World>} */
const WORLDS = new Map(Object.entries({ "ball-sorting": ballSorting, driving, rovers, soccer }));

/** @param {RobotDetail} detail */
export function liveScene({ scene, robot }) {
  return WORLDS.get(scene?.world)?.scene(scene, robot);
}

/** @param {RobotDetail} detail */
export function groundOf({ scene }) {
  return WORLDS.get(scene?.world)?.ground?.(scene);
}

/**
 * @param {string | undefined} world
 * @param {Question} question
 * @param {RobotDetail} [detail] A robot, at a time when it waited on this question.
 */
export function questionScene(world, question, detail) {
  const pictures = WORLDS.get(world);
  return detail && !pictures?.isBesideCards
    ? liveScene(detail)
    : pictures?.sketch?.(question.state, question.role);
}
