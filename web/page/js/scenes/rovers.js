// The rovers' yard from above.

/** @import { State } from "../types.js" */

import { directionWords } from "../logic/scan.js";
import { count } from "../logic/words.js";
import { h } from "../ui/dom.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {heading_deg: number, flag: Point, bumping: boolean}} Rover */

const PER_METRE = 30;
const CAPTION = 18;
const FLAG = "M0 0V-12L8 -9L0 -6";

/** A teacher must go by what the rover senses, so the yard is not on the card. */
export const isBesideCards = true;

/**
 * @param {{width_m: number, depth_m: number, rover_radius_m: number, drums: (Point & {radius: number})[],
 *   rovers: Rover[], me: number, flags: number, bumps: number}} scene
 */
export function scene({ width_m, depth_m, rover_radius_m, drums, rovers, me, flags, bumps }) {
  const [width, height] = [width_m * PER_METRE, depth_m * PER_METRE];
  const at = (/** @type {Point} */ { x, y }) => `${x * PER_METRE} ${height - y * PER_METRE}`;
  const size = rover_radius_m * PER_METRE;
  const rover = (/** @type {Rover} */ rover, /** @type {number} */ number) =>
    h(
      "g.rover",
      { class: [number === me && "own", rover.bumping && "bumping"].filter(Boolean).join(" ") },
      h("path.way", { d: `M${at(rover)}L${at(rover.flag)}` }),
      h("path.flag", { d: FLAG, transform: `translate(${at(rover.flag)})` }),
      h(
        "g",
        { transform: `translate(${at(rover)}) rotate(${-rover.heading_deg})` },
        h("circle", { r: size }),
        h("path.nose", { d: `M0 0H${2 * size}` }),
      ),
    );
  const score = `${count(flags, "flag")} reached, ${count(bumps, "bump")}`;
  return h(
    "svg.scene.yard",
    {
      viewBox: `-4 -4 ${width + 8} ${height + 8 + CAPTION}`,
      role: "img",
      "aria-label": `The yard: ${score}`,
    },
    h("rect.walls", { width, height, rx: 3 }),
    drums.map((drum) =>
      h("circle.drum", { r: drum.radius * PER_METRE, transform: `translate(${at(drum)})` }),
    ),
    rovers.map(rover),
    h("text", { x: width / 2, y: height + 12 }, score),
  );
}

/** Which way the flag is, with ahead pointing up as in the scan. @param {State} state */
export function sketch({ flag }) {
  if (typeof flag !== "number") return null;
  const arrow = h("path", { d: "M0 8V-8M-5 -3L0 -8L5 -3", transform: `rotate(${-flag})` });
  return h(
    "p.row.bearing",
    {},
    h("svg", { viewBox: "-14 -14 28 28", "aria-hidden": true }, h("circle", { r: 13 }), arrow),
    h("span", {}, "My flag is ", h("strong", {}, directionWords(flag)), "."),
  );
}
