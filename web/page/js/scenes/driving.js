// The road from above, with the robot driving to the right.

/** @import { State } from "../types.js" */

import { h } from "../ui/dom.js";

/** @typedef {{lane: string, ahead_m: number, speed_mph?: number}} Car */

const LANES = ["left_shoulder", "left", "centre", "right", "right_shoulder"];
const SIGHT_M = 25;
const CAR_M = 4.5;
const DASH_M = 6;
const PER_METRE = 10;
const LANE = 32;
const HALF_WIDTH = 320;
const HALF_HEIGHT = 2.5 * LANE;

/** @param {{across: number, driven_m: number, cars: Car[], colliding: boolean}} scene */
export function scene({ across, driven_m, cars, colliding }) {
  const view = `${-HALF_WIDTH} ${-HALF_HEIGHT} ${2 * HALF_WIDTH} ${2 * HALF_HEIGHT}`;
  const line = (/** @type {number} */ lanes) => `M${-HALF_WIDTH} ${lanes * LANE}H${HALF_WIDTH}`;
  const dashes = {
    "stroke-dasharray": (DASH_M * PER_METRE) / 2,
    "stroke-dashoffset": (driven_m % DASH_M) * PER_METRE,
  };
  const label = `The road: the robot in lane ${LANES[Math.round(across) + 2]}, and ${cars.length} other cars`;
  return h(
    "svg.scene.road",
    { viewBox: view, role: "img", "aria-label": label },
    h("rect.tarmac", { x: -HALF_WIDTH, y: -1.5 * LANE, width: 2 * HALF_WIDTH, height: 3 * LANE }),
    h("path.marking", { d: line(-1.5) + line(1.5) }),
    h("path.marking", { d: line(-0.5) + line(0.5), ...dashes }),
    LANES.map((lane, at) =>
      h("text.lane-name", { x: 8 - HALF_WIDTH, y: (at - 2) * LANE }, lane.replace("_", " ")),
    ),
    cars.map(({ lane, ahead_m }) =>
      car("other", ahead_m, LANES.indexOf(lane) - 2, `${Math.round(ahead_m)} m`),
    ),
    car(colliding ? "own colliding" : "own", 0, across, colliding ? "crash" : "me →"),
  );
}

/** The road as far as a state tells of it: the nearest car in each lane. @param {State} state */
export function sketch(state) {
  const cars = LANES.flatMap((lane) => {
    const ahead_m = state[`car_${lane}`];
    return typeof ahead_m === "number" && ahead_m < SIGHT_M ? [{ lane, ahead_m }] : [];
  });
  const lane = LANES.indexOf(String(state.lane));
  return lane >= 0 && scene({ across: lane - 2, driven_m: 0, cars, colliding: false });
}

/** @param {string} kind @param {number} aheadM @param {number} across @param {string} words */
function car(kind, aheadM, across, words) {
  const [length, width] = [CAR_M * PER_METRE, 0.66 * LANE];
  return h(
    "g.car",
    { class: kind, transform: `translate(${aheadM * PER_METRE} ${across * LANE})` },
    h("rect", { x: -length / 2, y: -width / 2, width: length, height: width, rx: 7 }),
    h("text", {}, words),
  );
}
