// Autonomy against lessons.

/** @import { CurvePoint } from "../types.js" */

import { count, number, percent } from "../logic/words.js";
import { h } from "./dom.js";

/** @param {CurvePoint[]} points @param {{width: number, height: number}} size */
export function curve(points, { width, height }) {
  const last = points.at(-1);
  if (!last || last.lessons === 0) {
    return h("p.muted", {}, "As you teach, this shows how much the robots decide alone.");
  }
  const [left, right, top, bottom] = [38, width - 8, 8, height - 20];
  const most = Math.max(...points.map(({ lessons }) => lessons));
  const x = (/** @type {number} */ lessons) => left + ((right - left) * lessons) / most;
  const y = (/** @type {number} */ share) => bottom - (bottom - top) * share;
  const line = points.map(({ lessons, autonomy }) => `${x(lessons)},${y(autonomy)}`).join(" ");
  const level = (/** @type {number} */ share) => [
    h("line.grid", { x1: left, x2: right, y1: y(share), y2: y(share) }),
    h("text", { x: left - 6, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ];
  const label = `${percent(last.autonomy)} of decisions made alone after ${count(last.lessons, "lesson")}`;
  return h(
    "svg.curve",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    [0, 0.5, 1].map(level),
    h("polygon", {
      points: `${x(points[0].lessons)},${bottom} ${line} ${x(last.lessons)},${bottom}`,
    }),
    h("polyline", { points: line }),
    h("circle", { cx: x(last.lessons), cy: y(last.autonomy), r: 3.5 }),
    h("text", { x: left, y: height - 3 }, number(0)),
    h("text", { x: right, y: height - 3, "text-anchor": "end" }, count(most, "lesson")),
  );
}
