// The whole fleet at a glance, and any one robot on demand.

/** @import { View } from "../view.js" */

import { overview } from "./overview.js";
import { robotPage } from "./robot.js";

/** @type {View} */
export const fleet = {
  path: "fleet",
  title: "Fleet",
  open: (session, robot) => (robot === undefined ? overview(session) : robotPage(session, robot)),
};
