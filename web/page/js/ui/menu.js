// A panel that a button opens, and that Escape or a press elsewhere closes. Many tablets have no
// `popover` attribute for this.

/** @import { Child } from "./dom.js" */

import { redraw } from "../redraw.js";
import { h } from "./dom.js";

/** The label of the menu that is open. @type {string | undefined} */
let opened;

function close() {
  opened = undefined;
  redraw();
}

addEventListener("keydown", ({ key }) => key === "Escape" && close());
addEventListener("pointerdown", ({ target }) => {
  if (opened && target instanceof Element && !target.closest(".menu")) close();
});

/** @param {string} label @param {Child} sign What the button shows. @param {Child} content */
export function menu(label, sign, content) {
  const isOpen = opened === label;
  const onclick = () => (opened = isOpen ? undefined : label);
  return h(
    "div.menu",
    {},
    h("button.quiet", { "aria-label": label, "aria-expanded": String(isOpen), onclick }, sign),
    isOpen && h("div.panel", {}, content),
  );
}
