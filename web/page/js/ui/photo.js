// What a robot saw. A tap enlarges it, and a picture that cannot be shown says so.

/** @import { HubError } from "../hub/api.js" */

import { h } from "./dom.js";
import { icon } from "./icon.js";

/** Gives a function that draws one picture at a time. */
export function photoFrame() {
  /** @type {string | undefined} */
  let enlarged;
  /** @type {string | undefined} */
  let unreadable;

  /** @param {string | undefined} src @param {HubError} [error] Why there is none. */
  return (src, error) => {
    if (!src) return error ? absence(whyAbsent(error)) : h("div.photo");
    if (src === unreadable) return absence("The robot's picture is damaged, and cannot be shown.");
    const isLarge = src === enlarged;
    const attributes = {
      type: "button",
      class: isLarge && "enlarged",
      "aria-label": isLarge ? "Close the picture" : "Enlarge the picture",
      "aria-keyshortcuts": isLarge && "Escape",
      onclick: () => (enlarged = isLarge ? undefined : src),
    };
    return h(
      "div.photo",
      {},
      h(
        "button",
        attributes,
        h("img", { src, alt: "What the robot saw", onerror: () => (unreadable = src) }),
        h("span.corner", {}, icon(isLarge ? "close" : "enlarge")),
      ),
    );
  };
}

/** @param {HubError} error */
function whyAbsent({ status, message }) {
  if (status === 404) return "The hub no longer has the robot's picture.";
  return `The robot's picture has not arrived. ${message}`;
}

/** @param {string} words */
function absence(words) {
  return h("p.photo.absent", {}, icon("warning"), words);
}
