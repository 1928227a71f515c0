// Addresses within the page: `#/view` or `#/view/argument`, and after a `?` the place in the view.

/** @param {string} view @param {string} [argument] */
export function address(view, argument) {
  return argument === undefined ? `#/${view}` : `#/${view}/${encodeURIComponent(argument)}`;
}

/** @returns {{view: string, argument?: string}} */
export function currentRoute() {
  const [, view = "", ...rest] = location.hash.split("?")[0].split("/");
  try {
    return { view, argument: decodeURIComponent(rest.join("/")) || undefined };
  } catch {
    return { view };
  }
}

/** The search, the filters and the page that the address holds. */
export function currentPlace() {
  return new URLSearchParams(location.hash.split("?").slice(1).join("?"));
}

/**
 * The address of a place in a view. Empty values are left out.
 * @param {string} view @param {Record<string, string | string[]>} place @param {string} [argument]
 */
export function placeAddress(view, place, argument) {
  const pairs = Object.entries(place).flatMap(([name, values]) =>
    [values].flat().map((value) => [name, value]),
  );
  const query = String(new URLSearchParams(pairs.filter(([, value]) => value !== "")));
  return address(view, argument) + (query && `?${query}`);
}
