// The wedge of a condition on a scan, to be dragged on the scan's drawing.

/** @import { Clause, End } from "../../logic/clause.js" */
/** @import { Degrees } from "../../logic/scan.js" */
/** @import { Value } from "../../types.js" */

import { bound, ENDS, withBound } from "../../logic/clause.js";
import { nearestBeam, nearTo, wholeWedge, withMiddle, withSide } from "../../logic/scan.js";
import { h } from "../dom.js";
import { band, point, RADIUS, reachOf, scanDrawing, zoomButtons } from "../scan.js";
import { KEY_STEPS } from "./slider.js";

/** @typedef {PointerEvent & {currentTarget: SVGSVGElement, target: Element}} Pointing */

const SIDES = ["first angle", "second angle"];

/**
 * What each pointer drags, by its id: a side, a bound, or the whole wedge by an angle from its middle.
 * @type {Map<number, {side?: number, end?: End, offset?: number}>}
 */
const dragged = new Map();

/** @param {Pointing} event */
function pointedAt({ clientX, clientY, currentTarget }) {
  const toDrawing = currentTarget.getScreenCTM()?.inverse();
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toDrawing);
  return { angle: (Math.atan2(-x, -y) * 180) / Math.PI, share: Math.hypot(x, y) / RADIUS };
}

/** @param {Clause} clause @param {Value | undefined} scan The card's. @param {(clause: Clause) => void} change */
export function wedge(clause, scan, change) {
  const { feature, test } = clause;
  const degrees = clause.degrees ?? wholeWedge(feature);
  const [from, to] = degrees;
  const middle = (from + to) / 2;
  const reach = reachOf(feature, scan);
  const setDegrees = (/** @type {Degrees} */ degrees) => change({ ...clause, degrees });
  const setSide = (/** @type {number} */ side, /** @type {number} */ angle) =>
    setDegrees(withSide(feature, degrees, side, angle));
  const radius = (/** @type {number} */ distance) =>
    Math.min(1, Math.max(0, distance / reach)) * RADIUS;
  const radiusOf = (/** @type {End} */ end) => radius(bound(clause, end) ?? 0);

  /** @param {Pointing} event */
  function grab(event) {
    const handle = event.target.closest(".handle, .sector");
    if (!(handle instanceof SVGElement)) return;
    const { side, end } = handle.dataset;
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    handle.focus({ preventScroll: true });
    dragged.set(event.pointerId, {
      side: side === undefined ? undefined : Number(side),
      end: /** @type {End | undefined} */ (end),
      offset: pointedAt(event).angle - middle,
    });
  }

  /** @param {Pointing} event */
  function drag(event) {
    const held = dragged.get(event.pointerId);
    if (!held) return;
    const { side, end, offset = 0 } = held;
    const { angle, share } = pointedAt(event);
    if (end) change(withBound(clause, end, share * reach));
    else if (side !== undefined) setSide(side, nearTo(angle, degrees[side]));
    else setDegrees(withMiddle(feature, degrees, nearTo(angle - offset, middle)));
  }

  /** @param {number} angle @param {number} along @param {import("../dom.js").Attributes} attributes */
  function handle(angle, along, attributes) {
    const { x, y } = point(angle, along);
    const dots = [h("circle.grip", { r: 11 }), h("circle.dot", { r: 3.5 })];
    return h("g.handle", { transform: `translate(${x} ${y})`, ...attributes }, dots);
  }

  /** @param {number} angle @param {number} side */
  function sideHandle(angle, side) {
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      const steps = KEY_STEPS.get(event.key);
      if (steps === undefined) return;
      event.preventDefault();
      // Angles grow to the left.
      setSide(side, angle + (/Left|Right/.test(event.key) ? -steps : steps));
    };
    return handle(angle, RADIUS, {
      "data-side": side,
      role: "slider",
      tabindex: 0,
      "aria-label": `${feature.name}, ${SIDES[side]} of the wedge`,
      "aria-valuemin": -360,
      "aria-valuemax": 360,
      "aria-valuenow": angle,
      "aria-valuetext": `${angle}°`,
      onkeydown,
    });
  }

  const low = ENDS[test].includes("low") ? radiusOf("low") : 0;
  const high = ENDS[test].includes("high") ? radiusOf("high") : RADIUS;
  const zones =
    test === "outside"
      ? [
          [0, low],
          [high, RADIUS],
        ]
      : [[low, high]];
  const nearest = nearestBeam(feature, scan, degrees);
  const spot =
    nearest && nearest.distance <= reach && point(nearest.angle, radius(nearest.distance));
  const pointer = {
    role: "group",
    "aria-label": `Wedge of ${feature.name}`,
    onpointerdown: grab,
    onpointermove: drag,
    onlostpointercapture: (/** @type {PointerEvent} */ { pointerId }) => dragged.delete(pointerId),
  };
  return h(
    "div.wedge",
    {},
    h(
      "div.row",
      {},
      h(
        "span.muted.grow",
        {},
        "Drag the wedge, its sides or its depth. The nearest reading in it counts.",
      ),
      zoomButtons(feature),
    ),
    scanDrawing(feature, scan, pointer, [
      zones.map(([inner, outer]) => h("path.zone", { d: band(from, to, inner, outer) })),
      h("path.sector", { d: band(from, to, 0, RADIUS) }),
      spot && h("circle.nearest", { cx: spot.x, cy: spot.y, r: 3 }),
      ENDS[test].map((end) => handle(middle, radiusOf(end), { "data-end": end })),
      degrees.map(sideHandle),
    ]),
    h("p.muted.degrees", {}, `From ${from}° to ${to}°`),
  );
}
