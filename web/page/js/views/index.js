// The views, in the order of their tabs. To add one, list it here.

/** @import { Session } from "../model/session.js" */
/** @import { Child } from "../ui/dom.js" */

import { contradictions } from "./contradictions.js";
import { fleet } from "./fleet/index.js";
import { lessons } from "./lessons/index.js";
import { policy } from "./policy/index.js";
import { practice } from "./practice/index.js";
import { progress } from "./progress.js";
import { teach } from "./teach/index.js";

/**
 * `open` is called when the teacher comes to the view, and what it returns draws it, several
 * times a second, until they leave.
 * @typedef {object} View
 * @property {string} path
 * @property {string} title
 * @property {(session: Session, argument?: string) => () => Child} open
 * @property {(session: Session) => number} [count] How many things there want the teacher.
 * @property {(session: Session) => boolean} [offered] Whether this task has a use for it.
 */

/** @type {View[]} */
export const VIEWS = [practice, teach, fleet, lessons, policy, contradictions, progress];
