// Choosing one of a role's robots: from a list, or by name if the fleet is too large for one.

/** @import { Session } from "../model/session.js" */
/** @import { Robot } from "../types.js" */

import { withQuery } from "../hub/api.js";
import { every, Remote } from "../model/remote.js";
import { fleetSize } from "../logic/progress.js";
import { select, textField } from "./controls.js";

const MOST_LISTED = 200;
const POLL_MS = 5000;
const naturally = new Intl.Collator("en", { numeric: true }).compare;

export class RobotChooser {
  /** @type {Remote<null, {robots: Robot[]}>} */
  #listed;
  #session;
  #role;

  /** @param {Session} session @param {string} role */
  constructor(session, role) {
    this.#session = session;
    this.#role = role;
    const query = { role, order: "natural", limit: MOST_LISTED };
    this.#listed = new Remote(() => session.api.get(withQuery("robots", query)));
  }

  #names() {
    const { live, status } = this.#session;
    const size = fleetSize(status.roles[this.#role].robots);
    const known = live.robots.filter(({ role }) => role === this.#role);
    // A search looks at every robot, so a large fleet is listed only once.
    const version = size > MOST_LISTED ? "large" : `${size} ${every(POLL_MS)}`;
    const more = known.length < size ? this.#listed.read(null, version).value?.robots : [];
    const names = new Set([...known, ...(more ?? [])].map(({ name }) => name));
    return { names: [...names].sort(naturally), size, isLoaded: more !== undefined };
  }

  /** The robot to show until one is chosen. */
  first() {
    const { names, isLoaded } = this.#names();
    return isLoaded ? names.at(0) : undefined;
  }

  /** @param {string} chosen @param {(name: string) => unknown} choose */
  draw(chosen, choose) {
    const { names, size } = this.#names();
    const options = [...new Set([...names, chosen])];
    const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) =>
      target.value && choose(target.value);
    const byName = { value: undefined, placeholder: "Its name", onchange };
    return [
      chosen !== "" && options.length > 1 && select("Robot", options, chosen, choose, String, true),
      size > MOST_LISTED && textField("Any other", "", () => {}, byName),
    ];
  }
}
