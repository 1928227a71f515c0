// A scan from above, with the robot facing up: in full with a scale, or as a thumbnail.

/** @import { Beam } from "../logic/scan.js" */
/** @import { Feature, Value } from "../types.js" */
/** @import { Attributes, Child } from "./dom.js" */

import { tidy } from "../logic/scale.js";
import { beamsOf, directionWords, extent, nearestBeam } from "../logic/scan.js";
import { valueWords } from "../logic/words.js";
import { h } from "./dom.js";

/** The drawing's radius, in its own units. */
export const RADIUS = 100;
const MARGIN = 12;
const MOST_ZOOM = 16;
/** A thumbnail draws the nearest of each so many degrees. */
const THUMBNAIL_DEG = 5;
/** Beams this far apart are drawn with their width, since each stands for all that it covers. */
const WIDE_DEG = 5;

/** How far each scan is zoomed in, by its name. It stays from one card to the next. @type {Map<string, number>} */
const zooms = new Map();

/** A point of the drawing. @param {number} angle @param {number} radius */
export function point(angle, radius) {
  const radians = (angle * Math.PI) / 180;
  return { x: -Math.sin(radians) * radius, y: -Math.cos(radians) * radius };
}

/** @param {number} angle @param {number} radius */
function at(angle, radius) {
  const { x, y } = point(angle, radius);
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

/** Goes on from the point at `from`. It has two halves, since one arc cannot be a circle. @param {number} from @param {number} to @param {number} radius */
function arc(from, to, radius) {
  const half = (/** @type {number} */ end) =>
    `A${radius} ${radius} 0 0 ${Number(to < from)} ${at(end, radius)}`;
  return half((from + to) / 2) + half(to);
}

/** The outline of what lies between two angles and two radii. @param {number} from @param {number} to @param {number} inner @param {number} outer */
export function band(from, to, inner, outer) {
  return `M${at(from, outer)}${arc(from, to, outer)}L${at(to, inner)}${arc(to, from, inner)}Z`;
}

/** The distance at the drawing's rim. @param {Feature} feature @param {Value | undefined} scan */
export function reachOf(feature, scan) {
  return wholeReach(feature, beamsOf(feature, scan)) / (zooms.get(feature.name) ?? 1);
}

/** @param {Feature} feature @param {Beam[]} beams */
function wholeReach({ max }, beams) {
  const distances = beams.map(({ distance }) => distance ?? 0).filter(Number.isFinite);
  return max ?? roundAbove(Math.max(0, ...distances) || 1);
}

/** The least of 1, 2, 5, 10, 20… that is no less than `value`. @param {number} value */
function roundAbove(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return tidy(power * ([1, 2, 5].find((factor) => tidy(factor * power) >= value) ?? 10));
}

/** The angles that a scan covers. @param {Feature} feature */
function field(feature) {
  const { low, high, step, isCircle } = extent(feature);
  const half = step >= WIDE_DEG ? step / 2 : 0;
  return isCircle ? { from: 0, to: 360 } : { from: low - half, to: high + half };
}

/** The box round the robot and all that the scan covers. @param {Feature} feature @param {number} margin */
function viewBox(feature, margin) {
  const { from, to } = field(feature);
  const rim = Array.from({ length: 73 }, (_, n) => point(from + ((to - from) * n) / 72, RADIUS));
  const [xs, ys] = [
    [0, ...rim.map(({ x }) => x)],
    [0, ...rim.map(({ y }) => y)],
  ];
  const [left, top] = [Math.min(...xs) - margin, Math.min(...ys) - margin];
  const box = [left, top, Math.max(...xs) + margin - left, Math.max(...ys) + margin - top];
  return box.map(Math.round).join(" ");
}

/** The outline of the space that the beams found free. @param {Feature} feature @param {Beam[]} beams @param {number} reach */
function freeSpace(feature, beams, reach) {
  const { step, isCircle } = extent(feature);
  const half = Math.sign((feature.to_deg ?? 0) - (feature.from_deg ?? 0)) * (step / 2);
  const corners = beams.flatMap(({ angle, distance }) => {
    if (distance === null) return [];
    const radius = Math.min(1, distance / reach) * RADIUS;
    return (step >= WIDE_DEG ? [-half, 0, half] : [0]).map((off) => at(angle + off, radius));
  });
  return corners.length > 0 ? `M${[...(isCircle ? [] : ["0 0"]), ...corners].join("L")}Z` : "";
}

/** @param {number} size */
function robot(size) {
  return h("path.robot-mark", { d: "M0 -5L4 4L0 2L-4 4Z", transform: `scale(${size})` });
}

/** Rings at round distances, labelled along one side. @param {Feature} feature @param {number} reach */
function rings(feature, reach) {
  const { from, to } = field(feature);
  const step = roundAbove(reach / 6);
  const count = Math.floor(tidy(reach / step));
  const side = to - from >= 360 ? -90 : from;
  return Array.from({ length: count }, (_, n) => {
    const radius = (((n + 1) * step) / reach) * RADIUS;
    const { x, y } = point(side, radius);
    return [
      h("path.ring", { d: `M${at(from, radius)}${arc(from, to, radius)}` }),
      h(
        "text",
        { x, y: y + 6 },
        valueWords(tidy((n + 1) * step), n + 1 === count ? feature : undefined),
      ),
    ];
  });
}

/** As in "nearest 0.42 m". @param {Feature} feature @param {Value} scan */
export function scanWords(feature, scan) {
  const distance = nearestBeam(feature, scan)?.distance;
  if (distance === undefined) return "unknown";
  if (distance === Infinity) return "nothing in range";
  return `nearest ${valueWords(Number(distance.toPrecision(3)), feature)}`;
}

/**
 * @param {Feature} feature @param {Value | undefined} scan
 * @param {Attributes} attributes @param {Child} [overlay]
 */
export function scanDrawing(feature, scan, attributes, overlay) {
  const [beams, reach] = [beamsOf(feature, scan), reachOf(feature, scan)];
  const { from, to } = field(feature);
  const { step } = extent(feature);
  const hit = (/** @type {Beam} */ { angle, distance }) => {
    if (distance === null || distance > reach) return "";
    const [radius, half] = [(distance / reach) * RADIUS, step >= WIDE_DEG ? step / 2 : 0];
    return `M${at(angle - half, radius)}${half ? arc(angle - half, angle + half, radius) : "h0"}`;
  };
  return h(
    "svg.scan-drawing",
    { viewBox: viewBox(feature, MARGIN), ...attributes },
    h("path.obscured", { d: band(from, to, 0, RADIUS) }),
    h("path.free", { d: freeSpace(feature, beams, reach) }),
    rings(feature, reach),
    h("path.hits", { d: beams.map(hit).join("") }),
    robot(1),
    overlay,
  );
}

/** @param {Feature} feature */
export function zoomButtons({ name }) {
  const zoom = zooms.get(name) ?? 1;
  const button = (
    /** @type {string} */ sign,
    /** @type {string} */ way,
    /** @type {number} */ to,
  ) => {
    const isOff = to < 1 || to > MOST_ZOOM;
    const onclick = () => isOff || zooms.set(name, to);
    const label = `Zoom ${way} on ${name}`;
    return h(
      "button.quiet",
      { type: "button", "aria-label": label, title: label, "aria-disabled": isOff, onclick },
      sign,
    );
  };
  return h("span.zoom", {}, button("−", "out", zoom / 2), button("+", "in", zoom * 2));
}

/** A scan as one of a state's readings. @param {Feature} feature @param {Value} scan */
export function scanInFull(feature, scan) {
  const nearest = nearestBeam(feature, scan);
  const where = nearest && nearest.distance < Infinity && directionWords(nearest.angle);
  const words = [scanWords(feature, scan), where].filter(Boolean).join(", ");
  return h(
    "li.scan",
    { title: feature.help },
    h(
      "div.row",
      {},
      h("span.name", {}, feature.name),
      " ",
      h("strong.grow", {}, words),
      zoomButtons(feature),
    ),
    scanDrawing(feature, scan, {
      role: "img",
      "aria-label": `${feature.name} from above: ${words}`,
    }),
  );
}

/** @param {Feature} feature @param {Value} scan */
export function scanThumbnail(feature, scan) {
  const beams = beamsOf(feature, scan);
  const size = Math.max(1, Math.floor(THUMBNAIL_DEG / extent(feature).step));
  const nearer = (/** @type {Beam} */ a, /** @type {Beam} */ b) =>
    a.distance === null || (b.distance ?? Infinity) < a.distance ? b : a;
  const fewer = Array.from({ length: Math.ceil(beams.length / size) }, (_, n) =>
    beams.slice(n * size, (n + 1) * size).reduce(nearer),
  );
  const { from, to } = field(feature);
  return h(
    "svg.scan-thumbnail",
    { viewBox: viewBox(feature, 10), role: "img", "aria-label": `${feature.name} from above` },
    h("path.obscured", { d: band(from, to, 0, RADIUS) }),
    h("path.free", { d: freeSpace(feature, fewer, wholeReach(feature, beams)) }),
    robot(2.2),
  );
}
