// Addresses within the page: `#/view` or `#/view/argument`.

/** @param {string} view @param {string} [argument] */
export function address(view, argument) {
  return argument === undefined ? `#/${view}` : `#/${view}/${encodeURIComponent(argument)}`;
}

/** @returns {{view: string, argument?: string}} */
export function currentRoute() {
  const [, view = "", ...rest] = location.hash.split("/");
  try {
    return { view, argument: decodeURIComponent(rest.join("/")) || undefined };
  } catch {
    return { view };
  }
}
