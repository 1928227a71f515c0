// Keeps a live list from moving while the teacher aims at one of its rows.

import { h } from "./dom.js";

/**
 * Whether the pointer or the keyboard is in a list. If so, the list also keeps its place on the
 * screen through this drawing, whatever grows above it.
 * @param {string} selector
 */
export function holdsStill(selector) {
  const list = document.querySelector(selector);
  if (!list || !(list.matches(":hover") || list.querySelector(":focus-visible"))) return false;
  const { top, bottom } = list.getBoundingClientRect();
  if (bottom < 0 || top > innerHeight) return false;
  queueMicrotask(() => {
    const moved = list.isConnected ? list.getBoundingClientRect().top - top : 0;
    if (moved !== 0) scrollBy(0, moved);
  });
  return true;
}

/** It always takes up its line, so that nothing moves when it appears. @param {boolean} isHeld */
export function heldNote(isHeld) {
  const style = { visibility: isHeld ? "visible" : "hidden" };
  return h("small.muted", { style }, "The list holds still while you are in it.");
}
