// Which part of a gamepad drives with which action, by the W3C's standard layout.

/** @typedef {{label: string, button: number, stick?: [axis: number, sign: number]}} Control */

/** Each is on the pad's cross and on its left stick. @type {[RegExp, Control][]} */
const DIRECTIONS = [
  [/left/i, { label: "←", button: 14, stick: [0, -1] }],
  [/right/i, { label: "→", button: 15, stick: [0, 1] }],
  [/forward|ahead|^up$|^go$/i, { label: "↑", button: 12, stick: [1, -1] }],
  [/back|reverse|^down$/i, { label: "↓", button: 13, stick: [1, 1] }],
];
const BUTTONS = ["A", "B", "X", "Y", "LB", "RB", "LT", "RT"];
/** A stick at rest is seldom quite in the middle. */
const DEAD_ZONE = 0.5;

/**
 * A direction goes to the first action that is named for it, and the buttons to the others in
 * order. Actions past the last button get none.
 * @param {string[]} actions
 */
export function assignControls(actions) {
  /** @type {Map<string, Control>} */
  const controls = new Map();
  for (const [words, control] of DIRECTIONS) {
    const action = actions.find((name) => words.test(name) && !controls.has(name));
    if (action) controls.set(action, control);
  }
  const others = actions.filter((name) => !controls.has(name)).slice(0, BUTTONS.length);
  others.forEach((name, button) => controls.set(name, { label: BUTTONS[button], button }));
  return controls;
}

/**
 * The action that is pressed hardest.
 * @param {{buttons: readonly {pressed: boolean}[], axes: readonly number[]}} pad
 * @param {Map<string, Control>} controls
 */
export function pressedAction({ buttons, axes }, controls) {
  let pressed;
  let hardest = DEAD_ZONE;
  for (const [action, { button, stick }] of controls) {
    const tilt = stick ? (axes[stick[0]] ?? 0) * stick[1] : 0;
    const force = buttons[button]?.pressed ? Infinity : tilt;
    if (force <= hardest) continue;
    pressed = action;
    hardest = force;
  }
  return pressed;
}
