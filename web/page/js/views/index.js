// The views, in the order of their tabs. To add one, list it here.

/** @import { View } from "./view.js" */

import { contradictions } from "./contradictions.js";
import { fleet } from "./fleet/index.js";
import { history } from "./history.js";
import { lessons } from "./lessons/index.js";
import { policy } from "./policy/index.js";
import { practice } from "./practice/index.js";
import { progress } from "./progress.js";
import { rules } from "./rules/index.js";
import { shadow } from "./shadow/index.js";
import { teach } from "./teach/index.js";

/** @type {View[]} */
export const VIEWS = [
  practice,
  teach,
  shadow,
  fleet,
  lessons,
  rules,
  policy,
  contradictions,
  history,
  progress,
];
