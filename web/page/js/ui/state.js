// A state in words: in full as chips and gauges, or on a line.

/** @import { Feature, Role, State, Value } from "../types.js" */

import { readings } from "../logic/state.js";
import { valueWords } from "../logic/words.js";
import { h } from "./dom.js";
import { icon } from "./icon.js";
import { scanInFull, scanThumbnail, scanWords } from "./scan.js";

const SOURCES = { observed: "Sees", sent: "Has told the team", heard: "Hears" };
const ON_A_LINE = 6;

/** @param {State} state @param {Role} [role] */
export function stateInFull(state, role) {
  const all = readings(state, role);
  const groups = Object.entries(SOURCES).map(([source, title]) => {
    const group = all.filter(({ feature }) => (feature?.source ?? "observed") === source);
    const items = group.map(({ name, value, feature }) => reading(name, value, feature));
    return group.length > 0 && h("div", {}, h("p.caption", {}, title), h("ul.readings", {}, items));
  });
  return h("div.state", {}, groups);
}

/** @param {string} name @param {Value} value @param {Feature} [feature] */
function reading(name, value, feature) {
  if (feature?.type === "scan" && value !== null) return scanInFull(feature, value);
  const words = [h("span.name", {}, name), " ", h("strong", {}, valueWords(value, feature))];
  const about = {
    title: feature?.help,
    class: value === null ? "unknown" : value === true && "yes",
  };
  if (feature?.type === "number") return h("li.gauge", about, words, gauge(value, feature));
  const sign = value === null ? "waiting" : typeof value === "boolean" && (value ? "yes" : "no");
  return h("li.chip", about, sign && icon(sign), words);
}

/** @param {Value} value @param {Feature} feature */
function gauge(value, { min, max }) {
  if (typeof value !== "number" || typeof min !== "number" || typeof max !== "number") return null;
  const along = (/** @type {number} */ at) => Math.min(1, Math.max(0, (at - min) / (max - min)));
  // A range that spans zero fills from there.
  const [from, to] = [along(0), along(value)].sort((a, b) => a - b);
  const style = { left: `${from * 100}%`, width: `${(to - from) * 100}%` };
  return h("span.track", {}, h("span", { style }));
}

/**
 * What is true, chosen or measured. False features go without saying.
 * @param {State} state @param {Role} [role]
 * @param {string[]} [first] The features that matter most, for when there is no room for all.
 */
export function stateOnALine(state, role, first = []) {
  const all = readings(state, role);
  const phrase = (/** @type {(typeof all)[number]} */ { name, value, feature }) =>
    value === true
      ? name
      : `${name} ${feature?.type === "scan" ? scanWords(feature, value) : valueWords(value, feature)}`;
  const notable = all.filter(({ value }) => value !== false);
  const listed = notable.length > 0 ? notable : all;
  const leading = listed.length > ON_A_LINE ? first : [];
  const chief = leading.flatMap((wanted) => all.filter(({ name }) => name === wanted));
  const shown = [...new Set([...chief, ...listed])];
  const more = shown.length - ON_A_LINE;
  return h(
    "span.line",
    { title: all.map(phrase).join(", ") },
    all.map(
      ({ value, feature }) =>
        feature?.type === "scan" && value !== null && [scanThumbnail(feature, value), " "],
    ),
    shown
      .slice(0, ON_A_LINE)
      .map((one) => [h("span", { class: chief.includes(one) && "chief" }, phrase(one)), " "]),
    more > 0 && `+${more}`,
  );
}
