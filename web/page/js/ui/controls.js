// Buttons, lists and panels.

/** @import { HubError } from "../hub/api.js" */
/** @import { Child } from "./dom.js" */

import { h } from "./dom.js";

const KEY_CAPS = new Map([
  ["ArrowLeft", "←"],
  ["ArrowRight", "→"],
  ["Escape", "Esc"],
]);

/**
 * A button that is `off` keeps its place and its focus, and does nothing. A double click counts
 * once unless the button `repeats`, since its second half may land on what has taken the place.
 * @param {Child} label
 * @param {() => unknown} press
 * @param {{shortcut?: string, look?: string, off?: boolean, repeats?: boolean, pressed?: boolean}} [options]
 */
export function button(label, press, { shortcut, look, off, repeats, pressed } = {}) {
  const attributes = {
    type: "button",
    class: look,
    "aria-keyshortcuts": shortcut,
    "aria-disabled": off,
    "aria-pressed": pressed === undefined ? null : String(pressed),
    onclick: (/** @type {MouseEvent} */ { detail }) => !off && (repeats || detail !== 2) && press(),
  };
  return h(
    "button",
    attributes,
    label,
    shortcut && h("kbd", { "aria-hidden": true }, KEY_CAPS.get(shortcut) ?? shortcut),
  );
}

/** A button that stays pressed. @param {Child} label @param {boolean} pressed @param {() => unknown} press */
export function toggle(label, pressed, press) {
  return button(label, press, { look: "toggle", pressed });
}

/**
 * @template T
 * @param {string} label
 * @param {T[]} options
 * @param {T} chosen
 * @param {(option: T) => unknown} choose
 * @param {(option: T) => string} [words]
 * @param {boolean} [passesKeys] Whether the page's keys work while it has the focus.
 */
export function select(label, options, chosen, choose, words = String, passesKeys = false) {
  const onchange = (/** @type {{target: HTMLSelectElement}} */ { target }) =>
    choose(options[target.selectedIndex]);
  const list = {
    value: String(options.indexOf(chosen)),
    onchange,
    "aria-label": label,
    "data-passes-keys": passesKeys,
  };
  return h(
    "label.field",
    {},
    label,
    h(
      "select",
      list,
      options.map((option, at) => h("option", { value: String(at) }, words(option))),
    ),
  );
}

/**
 * @param {string} label
 * @param {string} value
 * @param {(value: string) => unknown} type
 * @param {import("./dom.js").Attributes} [more]
 */
export function textField(label, value, type, more = {}) {
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) => type(target.value);
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return h("label.field", {}, label, h("input", { value, oninput, ...plain, ...more }));
}

/** @param {string} title @param {Child} aside What stands across from the title. @param {...Child} children */
export function panel(title, aside, ...children) {
  return h(
    "section.panel.stack",
    { "aria-label": title },
    h("div.heading", {}, h("h2", {}, title), aside && h("div.row.muted", {}, aside)),
    children,
  );
}

/** @param {string} title @param {Child} lead @param {...Child} tools */
export function viewHeading(title, lead, ...tools) {
  return h(
    "div.heading.of-view",
    {},
    h("div", {}, h("h1", {}, title), h("p.muted", {}, lead)),
    h("div.row", {}, tools),
  );
}

/** What stands in for something that has not arrived. @param {HubError} [error] */
export function absent(error) {
  return error ? h("p.problem", {}, error.message) : h("p.muted.loading", {}, "Loading…");
}

/** @param {Child[]} headings @param {Child} rows */
export function table(headings, rows) {
  return h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((heading) => h("th", { scope: "col" }, heading)),
      ),
    ),
    h("tbody", {}, rows),
  );
}

/** One entry of a `dl.figures`. @param {string} name @param {string | null} value @param {Child} note */
export function figure(name, value, note) {
  return h(
    "div",
    {},
    h("dt", {}, name),
    h("dd", {}, h("strong", {}, value ?? "–"), " ", h("small.muted", {}, note)),
  );
}
