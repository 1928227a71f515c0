// Two sorting stations, with their ramps, their bins and what they tell each other.

/** @import { Robot, State } from "../types.js" */

import { number } from "../logic/words.js";
import { h } from "../ui/dom.js";

/** @typedef {"red" | "yellow" | "blue"} Colour */
/** @typedef {Colour | "unknown"} Ball */
/** @typedef {{colour: Colour, count: number | null, capacity: number | null}} Bin */
/** @typedef {{robot: string, ramp: Ball[], held: Colour | null, doing: string, left: Bin, right: Bin}} Station */

const VIEW = "0 0 300 168";
const MIDDLE = 150;
const ON_RAMP = 7;
const BALL = 9;
/** Between the balls of a ramp. */
const [RUN, RISE] = [18.5, 3.6];
const BIN_OFFSET = 82;
/** @type {Colour[]} */
const COLOURS = ["red", "yellow", "blue"];
/** Bins whose contents are not known. */
const [RED_BIN, YELLOW_BIN, BLUE_BIN] = COLOURS.map((colour) => ({
  colour,
  count: null,
  capacity: null,
}));

/** @param {{stations: Station[]}} scene @param {Robot} watched */
export function scene({ stations }, watched) {
  const draw = (/** @type {Station} */ one, /** @type {number} */ at) => {
    const own = one.robot === watched.name;
    return station(
      one,
      at === 0 ? 1 : -1,
      news(watched.state, own),
      own && watched.status === "waiting",
    );
  };
  return h("div.stations", {}, stations.map(draw));
}

/** As much of the two stations as a state says: the next ball, and whether the teammate has any. @param {State} state @param {string} role */
export function sketch(state, role) {
  const draw = (/** @type {string} */ robot, /** @type {number} */ at) => {
    const own = robot === role;
    /** @type {Ball[]} */
    const unseen = state.teammate_empty ? [] : ["unknown"];
    const ramp = own ? COLOURS.filter((colour) => state[colour]) : unseen;
    const [left, right] = [at === 0 ? RED_BIN : BLUE_BIN, YELLOW_BIN];
    const drawn = { robot, ramp, held: null, doing: "wait", left, right };
    return station(drawn, at === 0 ? 1 : -1, news(state, own), own);
  };
  return h("div.stations", {}, ["a", "b"].map(draw));
}

/** What the team last heard from the watched robot, or from its teammate. @param {State} state @param {boolean} own */
function news(state, own) {
  const told = (/** @type {string} */ name) =>
    own ? (state[`sent_${name}`] ?? state[name]) : state[`teammate_${name}`];
  return [told("empty") && "ramp empty", told("full") && "bin full"].filter(Boolean).join(", ");
}

/** @param {Station} station @param {number} inward 1 if the teammate is to the right, else -1. @param {string} said @param {boolean} asks */
function station({ robot, ramp, held, doing, left, right }, inward, said, asks) {
  const along = (/** @type {number} */ at) => ({
    x: MIDDLE + inward * at * RUN,
    y: 52 - at * RISE,
  });
  const [foot, head] = [along(-0.7), along(ON_RAMP)];
  const toward = { sort_left: -1, sort_right: 1, pass: inward }[doing] ?? 0;
  const hand = { x: MIDDLE + toward * 52, y: doing === "pass" ? 76 : 92 };
  const label = `${robot}: ${ramp.length > 0 ? ramp.join(", ") : "no ball"} on the ramp`;
  return h(
    "svg.scene",
    { viewBox: VIEW, role: "img", "aria-label": label, class: asks && "asks" },
    h("path.ramp", { d: `M${foot.x} ${foot.y - 2}v13L${head.x} ${head.y + 11}` }),
    ramp.slice(0, ON_RAMP).map((colour, at) => ball(colour, along(at))),
    ramp.length > ON_RAMP &&
      h("text", { x: along(ON_RAMP - 0.6).x, y: 12 }, `+${ramp.length - ON_RAMP}`),
    bin(left, MIDDLE - BIN_OFFSET, "left"),
    bin(right, MIDDLE + BIN_OFFSET, "right"),
    held && h("path.arm", { d: `M${MIDDLE} 122L${hand.x} ${hand.y}` }),
    body(robot, asks),
    held && ball(held, hand),
    said && bubble(said, inward),
  );
}

/** A letter says the colour too. @param {Ball} colour @param {{x: number, y: number}} at */
function ball(colour, { x, y }) {
  return h(
    "g.ball",
    { class: colour, transform: `translate(${x} ${y})` },
    h("circle", { r: BALL }),
    h("text", {}, colour === "unknown" ? "?" : colour[0].toUpperCase()),
  );
}

/** @param {Bin} bin @param {number} x @param {string} side */
function bin({ colour, count, capacity }, x, side) {
  const full = capacity !== null && count !== null && count >= capacity;
  const amount = capacity === null ? count !== null && number(count) : `${count}/${capacity}`;
  return h(
    "g.bin",
    { class: colour, transform: `translate(${x} 108)` },
    h("path", { d: "M-29 0l4 32q1 5 6 5h38q5 0 6-5l4-32" }),
    h("text.amount", { y: 19 }, full ? "full" : amount),
    h("text", { y: 50 }, `${side}: ${colour}`),
  );
}

/** @param {string} name @param {boolean} asks */
function body(name, asks) {
  return h(
    "g.robot",
    { transform: `translate(${MIDDLE} 80)` },
    h("rect", { x: -16, y: 33, width: 32, height: 32, rx: 8 }),
    h("rect", { x: -20, width: 40, height: 30, rx: 11 }),
    h("path", { d: "M-7 12v6M7 12v6" }),
    asks && h("text.query", { y: 49 }, "?"),
    h("text.name", { y: 78 }, name),
  );
}

/** On the side that the ramp leaves free. @param {string} words @param {number} inward */
function bubble(words, inward) {
  return h(
    "g.bubble",
    { transform: `translate(${MIDDLE - inward * 82} 48)` },
    h("rect", { x: -60, y: -19, width: 120, height: 38, rx: 10 }),
    h("path", { d: `M${inward * 44} 19l${inward * 14} 14` }),
    h("text", { y: -7 }, "told the team"),
    h("text.said", { y: 7 }, words),
  );
}
