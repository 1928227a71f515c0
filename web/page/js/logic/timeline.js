// Several robots' decisions on one line of time.

/** @import { Moment, Robot, RobotDetail } from "../types.js" */

/** @typedef {{robot: Robot, column: number, moment: Moment}} Step */

/** The latest `limit` decisions of each robot, newest first. @param {RobotDetail[]} details @param {number} limit */
export function interleave(details, limit) {
  return details
    .flatMap(({ robot, timeline }, column) =>
      timeline
        .slice(-limit)
        .reverse()
        .map((moment) => ({ robot, column, moment })),
    )
    .sort((one, other) => one.moment.age_ms - other.moment.age_ms);
}

/**
 * The same robot's decision before or after `from`. Without one, the first robot's latest.
 * @param {Step[]} steps @param {Step | undefined} from @param {"back" | "forward"} way
 */
export function neighbour(steps, from, way) {
  const at = from ? steps.indexOf(from) : -1;
  const ahead = way === "back" ? steps.slice(at + 1) : steps.slice(0, Math.max(at, 0)).reverse();
  return ahead.find(({ column }) => column === (from?.column ?? 0));
}
