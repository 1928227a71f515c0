// Driving one robot by keys, touch or a gamepad.

/** @import { Session } from "../../model/session.js" */
/** @import { Control } from "../../logic/gamepad.js" */
/** @import { Action, RobotDetail, Role } from "../../types.js" */

import { Driver } from "../../model/driver.js";
import { assignControls, pressedAction } from "../../logic/gamepad.js";
import { currentRoute } from "../../shell/route.js";
import { shortcutButton } from "../../shell/shortcuts.js";
import { button, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

const GAMEPAD_POLL_MS = 20;

/** @param {Session} session @param {string} name */
export function drivePanel(session, name) {
  const driver = new Driver(session, name);
  /** @type {Map<string, Control>} */
  let padControls = new Map();
  listen(driver, name, () => padControls);

  /** @param {Role} role @param {boolean} isOffline */
  function offer(role, isOffline) {
    const take = (/** @type {boolean} */ teach) => () => driver.take(teach, role.while_waiting);
    const learnsFromRewards = role.learner === "q";
    return panel(
      "Drive",
      null,
      h(
        "p.muted",
        {},
        "Take the controls, and it stands still until you hold a key, a button or a gamepad. ",
        learnsFromRewards
          ? "To teach it, guide it in Practice."
          : "If you teach, it keeps a lesson wherever it was unsure or would have done otherwise.",
      ),
      h(
        "div.row",
        {},
        !learnsFromRewards &&
          button("Drive and teach", take(true), { look: "primary", off: isOffline }),
        button("Drive without teaching", take(false), { off: isOffline }),
      ),
    );
  }

  /** @param {Action} action @param {boolean} isBarred */
  function holdButton({ name: action, help }, isBarred) {
    const key = session.keys.get(action);
    const pad = gamepads().length > 0 && padControls.get(action);
    const attributes = {
      type: "button",
      class: isBarred ? "barred" : driver.action === action && "chosen",
      "data-drives": action,
      "aria-keyshortcuts": key,
      "aria-pressed": String(driver.action === action),
      onpointerdown: (/** @type {PointerEvent} */ { button, pointerId }) =>
        button === 0 && driver.hold(`pointer ${pointerId}`, action),
      oncontextmenu: (/** @type {Event} */ event) => event.preventDefault(),
    };
    const notes = [pad && `Gamepad ${pad.label}`, isBarred ? "Not allowed now" : help];
    return h(
      "button.action.hold",
      attributes,
      h("strong", {}, action),
      " ",
      h("small", {}, notes.filter(Boolean).join(" · ")),
      key && h("kbd", { "aria-hidden": true }, key),
    );
  }

  /** @param {RobotDetail} detail */
  return ({ robot, timeline }) => {
    const role = session.role(robot.role);
    if (!role || !session.mayTeach) return null;
    if (!driver.controls) return offer(role, robot.status === "offline");
    padControls = assignControls(role.actions.map(({ name }) => name));
    const allowed = timeline.at(-1)?.allowed;
    const { teach } = driver.controls;
    return panel(
      "Drive",
      h("span.tag", { class: teach && "taught" }, teach ? "Teaching" : "Not teaching"),
      robot.paused && h("p.problem", {}, "It is paused, and moves only once it is resumed."),
      h(
        "div.actions",
        { role: "group", "aria-label": "Hold to drive" },
        role.actions.map((action) => holdButton(action, allowed?.includes(action.name) === false)),
      ),
      h(
        "div.row",
        {},
        h("small.muted.grow", {}, "Hold to move, and let go to stop. If you leave, it is paused."),
        button("Hand back", () => driver.handBack(), { shortcut: "Escape" }),
      ),
    );
  };
}

/** A browser offers gamepads only to a secure page. */
function gamepads() {
  return (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null);
}

/**
 * Passes the teacher's inputs on until they leave the robot's page. An input is let go wherever
 * that happens, since a finger may slide off its button.
 * @param {Driver} driver @param {string} name @param {() => Map<string, Control>} padControls
 */
function listen(driver, name, padControls) {
  const open = new AbortController();
  const { signal } = open;
  const poll = setInterval(() => {
    if (!driver.controls) return;
    const pads = document.hasFocus() ? gamepads() : [];
    driver.hold("gamepad", pads.map((pad) => pressedAction(pad, padControls())).find(Boolean));
  }, GAMEPAD_POLL_MS);

  /** @param {KeyboardEvent} event */
  function press(event) {
    // While this key is down, macOS does not report that others go up.
    if (event.key === "Meta") return driver.letGo();
    const pressed = [" ", "Enter"].includes(event.key) ? event.target : shortcutButton(event);
    const action = pressed instanceof HTMLElement ? pressed.dataset.drives : undefined;
    if (action === undefined) return;
    event.preventDefault();
    if (!event.repeat) driver.hold(`key ${event.code}`, action);
  }

  function leave() {
    const { view, argument } = currentRoute();
    if (view === "fleet" && argument === name) return;
    driver.abandon();
    clearInterval(poll);
    open.abort();
  }

  const lift = (/** @type {PointerEvent} */ { pointerId }) =>
    driver.hold(`pointer ${pointerId}`, undefined);
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", ({ code }) => driver.hold(`key ${code}`, undefined), { signal });
  addEventListener("pointerup", lift, { signal });
  addEventListener("pointercancel", lift, { signal });
  addEventListener("blur", () => driver.letGo(), { signal });
  addEventListener("hashchange", leave, { signal });
  addEventListener("visibilitychange", () => document.hidden && driver.abandon(), { signal });
}
