// What every view provides.

/** @import { Session } from "../model/session.js" */
/** @import { Child } from "../ui/dom.js" */

/**
 * `open` is called when the teacher comes to the view, and what it returns draws it, several
 * times a second, until they leave. Then `left` is aborted.
 * @typedef {object} View
 * @property {string} path
 * @property {string} title
 * @property {(session: Session, argument: string | undefined, left: AbortSignal) => () => Child} open
 * @property {(session: Session) => number} [count] How many things there want the teacher.
 * @property {(session: Session) => boolean} [offered] Whether this task has a use for it.
 */

export {};
