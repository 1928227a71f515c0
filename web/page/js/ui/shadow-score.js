// How the policy compares with robots' own programs.

/** @import { Shadow } from "../types.js" */

import { number, percent } from "../logic/words.js";
import { figure } from "./controls.js";
import { h } from "./dom.js";

/** @param {Shadow} shadow */
export function shadowScore({ seen, sure, agreed }) {
  return h(
    "dl.figures",
    {},
    figure("Watched", number(seen), "decisions"),
    figure("Sure", percent(sure / seen), `${number(sure)} of those`),
    figure(
      "Agreed",
      sure > 0 ? percent(agreed / sure) : null,
      `${number(agreed)} of the sure ones`,
    ),
  );
}
