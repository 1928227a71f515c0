// The filters and the page of a long list. They are kept in the address, so that a reload, the Back
// button and a link all lead to the same place.

import { currentPlace, placeAddress } from "../shell/route.js";
import { button } from "./controls.js";
import { h } from "./dom.js";

/** @template {string} Filter */
export class Listing {
  #view;
  #names;

  /** @param {string} view @param {Filter[]} names Of its filters. */
  constructor(view, names) {
    this.#view = view;
    this.#names = names;
  }

  get filters() {
    const place = currentPlace();
    const entries = this.#names.map((name) => [name, place.get(name) ?? ""]);
    return /** @type {Record<Filter, string>} */ (Object.fromEntries(entries));
  }

  get isNarrowed() {
    return Object.values(this.filters).some((value) => value !== "");
  }

  /** The last item of the page before this one, if there is one. */
  get cursor() {
    return currentPlace().getAll("after").at(-1);
  }

  /** Goes to the first page of other filters. Typing adds no steps for Back. @param {Partial<Record<Filter, string>>} change */
  narrow(change) {
    history.replaceState(null, "", placeAddress(this.#view, { ...this.filters, ...change }));
  }

  /**
   * @param {[string, string]} labels For the page before, and the page after.
   * @param {string | undefined} last The last item of this page, if more follow.
   * @param {boolean} isLoaded Whether the items on show are this page's.
   */
  pager([back, forward], last, isLoaded) {
    const cursors = currentPlace().getAll("after");
    const go = (/** @type {string[]} */ after) => {
      location.hash = placeAddress(this.#view, { ...this.filters, after });
    };
    return (
      (last !== undefined || cursors.length > 0) &&
      h(
        "div.row",
        {},
        button(back, () => go(cursors.slice(0, -1)), { off: cursors.length === 0 }),
        button(forward, () => go([...cursors, last ?? ""]), { off: !last || !isLoaded }),
        h("small.muted", {}, `Page ${cursors.length + 1}`),
      )
    );
  }
}
