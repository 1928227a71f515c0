// A scan's beams and wedges. Angles are in degrees, anticlockwise from straight ahead.

/** @import { Feature, Value } from "../types.js" */

/** A wedge goes anticlockwise from its first angle to its second. @typedef {[number, number]} Degrees */
/** A beam's distance is null if it was dropped, and infinite if nothing is in range. @typedef {{angle: number, distance: number | null}} Beam */

/** As in the hub: angles that differ by less are the same. */
const ROUNDING = 1e-6;
const FIRST_WEDGE = 60;

/** @param {number} angle */
const turned = (angle) => ((angle % 360) + 360) % 360;

/** The lowest and highest angle of a scan, and the angle between its beams. @param {Feature} feature */
export function extent({ from_deg = 0, to_deg = 0, beams = 2 }) {
  const [low, high] = [Math.min(from_deg, to_deg), Math.max(from_deg, to_deg)];
  const step = (high - low) / (beams - 1);
  return { low, high, step, isCircle: step * (beams + 0.5) >= 360 };
}

/** None, if the scan is unknown. @param {Feature} feature @param {Value | undefined} scan @returns {Beam[]} */
export function beamsOf({ from_deg = 0, to_deg = 0, max }, scan) {
  if (!Array.isArray(scan)) return [];
  return scan.map((reading, at) => ({
    angle: from_deg + ((to_deg - from_deg) * at) / (scan.length - 1),
    distance: reading === "inf" || reading === max ? Infinity : numberOrNull(reading),
  }));
}

/** @param {number | string | null} reading */
function numberOrNull(reading) {
  return typeof reading === "number" ? reading : null;
}

/** The same wedge, with its second angle above its first. @param {Degrees} degrees @returns {Degrees} */
export function unwrapped([from, to]) {
  return [from, from > to ? from + turned(to - from) : to];
}

/** The nearest beam of a wedge or of the whole scan, unless all were dropped. @param {Feature} feature @param {Value | undefined} scan @param {Degrees} [degrees] */
export function nearestBeam(feature, scan, degrees = [0, 360]) {
  const [from, to] = unwrapped(degrees);
  /** @type {{angle: number, distance: number} | undefined} */
  let nearest;
  for (const { angle, distance } of beamsOf(feature, scan)) {
    const isInside = turned(angle - from + ROUNDING) <= to - from + 2 * ROUNDING;
    if (isInside && distance !== null && !(nearest && nearest.distance <= distance)) {
      nearest = { angle, distance };
    }
  }
  return nearest;
}

/**
 * What a condition tests: the value itself or, of a scan, the nearest reading in its wedge.
 * @param {Feature} feature @param {Value | undefined} value @param {Degrees} [degrees]
 */
export function tested(feature, value, degrees) {
  if (feature.type !== "scan" || !Array.isArray(value)) return value;
  const distance = nearestBeam(feature, value, degrees)?.distance ?? null;
  return distance === Infinity ? (feature.max ?? Infinity) : distance;
}

/** The wedge that a new condition starts with: ahead, if the scan looks there. @param {Feature} feature @returns {Degrees} */
export function firstWedge(feature) {
  const { low, high, step, isCircle } = extent(feature);
  const half = Math.ceil(Math.max(FIRST_WEDGE, step) / 2);
  if (isCircle) return [-half, half];
  const middle = low < 0 && high > 0 ? 0 : Math.round((low + high) / 2);
  return [Math.max(Math.floor(low), middle - half), Math.min(Math.ceil(high), middle + half)];
}

/** The wedge of a condition that names none. @param {Feature} feature @returns {Degrees} */
export function wholeWedge(feature) {
  const { low, high, isCircle } = extent(feature);
  return isCircle ? [-180, 180] : [Math.floor(low), Math.ceil(high)];
}

/** The angle that points as `angle` does, and is within half a turn of `near`. @param {number} angle @param {number} near */
export function nearTo(angle, near) {
  return near + turned(angle - near + 180) - 180;
}

/**
 * Moves one side to a whole angle. The wedge stays within the scan, and wide enough for a beam.
 * @param {Feature} feature @param {Degrees} degrees @param {number} side 0 or 1. @param {number} angle @returns {Degrees}
 */
export function withSide(feature, degrees, side, angle) {
  const [from, to] = degrees;
  const { step, isCircle } = extent(feature);
  const [lowest, highest] = isCircle ? [to - 360, from + 360] : wholeWedge(feature);
  const [least, whole] = [Math.ceil(step), Math.round(angle)];
  if (side === 0) return centred(feature, [Math.max(lowest, Math.min(whole, to - least)), to]);
  return centred(feature, [from, Math.min(highest, Math.max(whole, from + least))]);
}

/** Turns a wedge so that its middle is near `angle`. @param {Feature} feature @param {Degrees} degrees @param {number} angle @returns {Degrees} */
export function withMiddle(feature, [from, to], angle) {
  const [lowest, highest] = extent(feature).isCircle ? [-Infinity, Infinity] : wholeWedge(feature);
  const turn = Math.max(lowest - from, Math.min(highest - to, Math.round(angle - (from + to) / 2)));
  return centred(feature, [from + turn, to + turn]);
}

/** Takes whole turns off a wedge of a circle. @param {Feature} feature @param {Degrees} degrees @returns {Degrees} */
function centred(feature, [from, to]) {
  const turns = extent(feature).isCircle ? Math.trunc((from + to) / 2 / 181) : 0;
  return [from - 360 * Math.sign(turns), to - 360 * Math.sign(turns)];
}

/** As in "35° to the left". @param {number} angle */
export function directionWords(angle) {
  const whole = Math.round(nearTo(angle, 0));
  if (whole === 0) return "straight ahead";
  if (Math.abs(whole) === 180) return "straight behind";
  return `${Math.abs(whole)}° to the ${whole > 0 ? "left" : "right"}`;
}
