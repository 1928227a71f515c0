// Describes elements, and brings the document in line with a description. Elements are kept from
// one drawing to the next, so a live page loses no focus or selection. Text is only ever text.

import { redraw } from "../redraw.js";

/** @typedef {string | number | boolean | null | undefined} Plain */
/** @typedef {Record<string, Plain | Record<string, string> | ((event: any) => unknown)>} Attributes */
/** @typedef {{tag: string, attributes: Attributes, children: Child[]}} Described */
/** @typedef {Described | Plain | Children} Child */
/** @typedef {Child[]} Children */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, Described>} */
const drawn = new WeakMap();

/**
 * Describes an element. `key` names it among its siblings, `on…` takes a handler, after which the
 * page is redrawn, and `style` takes properties by name. False and null draw nothing.
 * @param {string} selector A tag with its classes, as in `button.quiet`.
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {Described}
 */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, attributes.class].filter(Boolean).join(" ");
  return { tag, attributes: { ...attributes, class: names || null }, children };
}

/** Makes `parent` hold `children`. @param {Element} parent @param {Child[]} children */
export function patch(parent, children) {
  const old = [...parent.childNodes];
  const keyOf = (/** @type {Node} */ node) => drawn.get(node)?.attributes.key;
  const keyed = new Map(old.map((node) => [keyOf(node), node]));
  const unkeyed = old.filter((node) => keyOf(node) === undefined).values();
  const nodes = flatten(children).map((child) => {
    if (typeof child === "string") return text(unkeyed.next().value, child);
    const { key } = child.attributes;
    const node = key === undefined ? unkeyed.next().value : keyed.get(key);
    keyed.delete(key);
    return element(parent, node, child);
  });
  const kept = new Set(/** @type {Node[]} */ (nodes));
  for (const node of old) if (!kept.has(node)) node.remove();
  const focused = document.activeElement;
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
  // An element that is moved loses the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus();
}

/**
 * What draws nothing becomes empty text, so that its siblings keep their places.
 * @param {Child} child
 * @returns {(Described | string)[]}
 */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (typeof child === "string" || typeof child === "number") return [String(child)];
  return [child && child !== true ? child : ""];
}

/** @param {Node | undefined} node @param {string} words */
function text(node, words) {
  if (!(node instanceof Text)) return new Text(words);
  if (node.data !== words) node.data = words;
  return node;
}

/** @param {Element} parent @param {Node | undefined} old @param {Described} described */
function element(parent, old, described) {
  const { tag, attributes, children } = described;
  const space = tag === "svg" ? SVG : parent.namespaceURI;
  const node =
    old instanceof Element && old.localName === tag ? old : document.createElementNS(space, tag);
  const before = drawn.get(node);
  if (before === described) return node;
  drawn.set(node, described);
  for (const name of Object.keys({ ...before?.attributes, ...attributes })) {
    if (attributes[name] !== before?.attributes[name]) set(node, name, attributes[name]);
  }
  patch(node, children);
  // A list's value can be set only once its options are there.
  for (const name of ["value", "checked"]) {
    const value = attributes[name];
    if (value !== undefined && Reflect.get(node, name) !== value) Reflect.set(node, name, value);
  }
  return node;
}

/** @param {Element} node @param {string} name @param {Attributes[string]} value */
function set(node, name, value) {
  if (name === "key") return;
  if (name.startsWith("on")) {
    const handle = (/** @type {Event} */ event) => {
      if (typeof value === "function") value(event);
      redraw();
    };
    Reflect.set(node, name, value ? handle : null);
  } else if (name === "style") {
    // Through the style object, because the hub's content policy forbids the attribute.
    const { style } = /** @type {HTMLElement} */ (node);
    style.cssText = "";
    for (const [property, to] of Object.entries(value ?? {})) style.setProperty(property, to);
  } else if (value === undefined || value === null || value === false) {
    node.removeAttribute(name);
  } else {
    node.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : String(value));
  }
}
