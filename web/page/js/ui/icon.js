// Small signs that stand beside words, so that colour is never the only signal.

import { h } from "./dom.js";

const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2";

const PATHS = {
  acting: "M5 3l8 5-8 5z",
  waiting: "M5.5 5.5a2.5 2.5 0 1 1 3.8 2.1C8.5 8.1 8 8.6 8 9.7M8 12.8v.1",
  paused: "M5.5 3.5v9M10.5 3.5v9",
  offline: `${RING}M3.8 12.2l8.4-8.4`,
  yes: "M3 8.5l3.3 3.3L13 4.5",
  no: "M4.5 8h7",
  add: "M8 3.5v9M3.5 8h9",
  close: "M4 4l8 8M12 4l-8 8",
  enlarge: "M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5L9.5 6.5M2.5 13.5l4-4",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  pending: `${RING}M8 5v3l2 1.5`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v2.7M8 11.4v.1",
  undo: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  message: "M14 2L2 6.8l5 2.2 2.2 5zM14 2L7 9",
  lesson: "M1.5 6L8 3l6.5 3L8 9zM4 7.5V11c2 2 6 2 8 0V7.5",
  shadow: "M1.5 8c3-5.5 10-5.5 13 0-3 5.5-10 5.5-13 0M8 7.5v1",
  settings: "M2 5h12M2 11h12M6 3v4M10.5 9v4",
};

/** @typedef {keyof typeof PATHS} Sign */

/** @param {Sign} name */
export function icon(name) {
  return h(
    "svg.icon",
    { viewBox: "0 0 16 16", "aria-hidden": true },
    h("path", { d: PATHS[name] }),
  );
}
