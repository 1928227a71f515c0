import assert from "node:assert/strict";
import { test } from "node:test";

import { assignControls, pressedAction } from "../../web/page/js/logic/gamepad.js";
import { goTo, logIn, press, region, sees } from "./support/browser.js";
import { serve } from "./support/hub.js";
import { DOOR, OPEN, SHUT } from "./support/tasks.js";

const NAME = "r1";
const HELD_STILL = { do: "wait", status: "acting" };

/** A robot that is stuck on a question, and its page, reached from the card. */
async function stuckRobot(t, options) {
  const hub = await serve(t, DOOR);
  const agent = hub.agent();
  agent.see(NAME, OPEN);
  const page = await logIn(t, hub, options);
  await region(page, "Question").getByRole("link", { name: "Drive it" }).click();
  return { hub, agent, page };
}

async function takeControls({ agent, page }, how) {
  await press(page, how);
  await agent.untilTold(NAME, HELD_STILL);
}

test("a held key drives and teaches, letting go stops, and the drive is undone as one", async (t) => {
  const { hub, agent, page } = await stuckRobot(t);
  await takeControls({ agent, page }, "Drive and teach");
  await page.keyboard.down("2");
  await agent.untilTold(NAME, { do: "go" });
  await hub.untilTaught("go");
  await page.keyboard.up("2");
  await agent.untilTold(NAME, HELD_STILL);
  agent.see(NAME, SHUT);
  await page.keyboard.down("3");
  await hub.untilTaught("go", "knock");
  await page.keyboard.up("3");
  await agent.untilTold(NAME, HELD_STILL);
  await page.keyboard.press("Escape");
  await agent.untilTold(NAME, { do: "knock" });

  const shown = region(page, "Shown");
  await sees(shown, "2 lessons");
  await press(shown, "See");
  await sees(shown, "knock");
  await press(shown, "Undo");
  await hub.untilTaught();
  await agent.untilTold(NAME, { reason: "new" });
});

test("a finger gets a robot unstuck without teaching it", async (t) => {
  const phone = { hasTouch: true, isMobile: true, viewport: { width: 390, height: 800 } };
  const { hub, agent, page } = await stuckRobot(t, phone);
  await takeControls({ agent, page }, "Drive without teaching");
  const go = page.locator("[data-drives=go]");
  await go.scrollIntoViewIfNeeded();
  const { x, y } = await go.boundingBox();
  const screen = await page.context().newCDPSession(page);
  const touch = (type, touchPoints) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", [{ x: x + 20, y: y + 20 }]);
  await agent.untilTold(NAME, { do: "go" });
  await touch("touchEnd", []);
  await agent.untilTold(NAME, HELD_STILL);
  await page.getByRole("button", { name: "Hand back" }).click();
  await agent.untilTold(NAME, { reason: "new" });
  assert.deepEqual(await hub.lessons(), []);
});

test("a gamepad drives, and one that is unplugged stops the robot", async (t) => {
  const { agent, page } = await stuckRobot(t);
  await takeControls({ agent, page }, "Drive without teaching");
  await page.evaluate(() => (navigator.getGamepads = () => [{ buttons: [], axes: [0, -1] }]));
  await agent.untilTold(NAME, { do: "go" });
  await sees(page, "Gamepad ↑");
  await page.evaluate(() => (navigator.getGamepads = () => [null]));
  await agent.untilTold(NAME, HELD_STILL);
});

test("leaving the view or hiding the tab with a key down pauses the robot", async (t) => {
  const { agent, page } = await stuckRobot(t);
  const hide = () =>
    page.evaluate(() => {
      Object.defineProperty(document, "hidden", { value: true, configurable: true });
      document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
      delete document.hidden;
    });
  for (const leave of [hide, () => goTo(page, "Lessons")]) {
    await takeControls({ agent, page }, "Drive without teaching");
    await page.keyboard.down("2");
    await agent.untilTold(NAME, { do: "go" });
    await leave();
    await agent.untilTold(NAME, { status: "paused" });
    await page.keyboard.up("2");
    await press(page, "Resume it");
    await agent.untilTold(NAME, { reason: "new" });
  }
});

test("a page that is cut off with a key down leaves the robot standing, though it knows what to do", async (t) => {
  const { hub, agent, page } = await stuckRobot(t);
  await takeControls({ agent, page }, "Drive and teach");
  await page.keyboard.down("2");
  await hub.untilTaught("go");
  await page.route("**/guide", (route) => route.abort());
  await sees(page, "You have lost the controls");
  await agent.untilTold(NAME, { do: "wait", reason: "unguided", guess: "go" });
});

test("a demonstration is switched on and off, and a viewer only sees it", async (t) => {
  const { hub, agent, page } = await stuckRobot(t);
  await press(page, "Start a demonstration");
  agent.see(NAME, OPEN, { did: "go" });
  await sees(region(page, "Shown"), "1 lesson so far");

  const viewer = await logIn(t, hub, { token: hub.addToken("vi", "viewer") });
  await viewer.goto(`${hub.url}/#/fleet/${NAME}`);
  await sees(viewer, "Learning from its own program");
  assert.equal(await viewer.getByRole("button", { name: /Drive|demonstration/ }).count(), 0);

  await press(page, "End the demonstration");
  await sees(page, "Start a demonstration");
  await press(region(page, "Shown"), "Undo");
  await hub.untilTaught();
});

test("a gamepad's directions go to the actions that are named for them", () => {
  const controls = assignControls(["stop", "forward", "veer_left", "veer_right", "spin"]);
  const labels = Object.fromEntries([...controls].map(([name, { label }]) => [name, label]));
  assert.deepEqual(labels, { forward: "↑", veer_left: "←", veer_right: "→", stop: "A", spin: "B" });
  assert.equal(pressedAction({ buttons: [], axes: [0.2, -0.3] }, controls), undefined);
  assert.equal(pressedAction({ buttons: [], axes: [0.8, -0.6] }, controls), "veer_right");
  const buttons = [{ pressed: false }, { pressed: true }];
  assert.equal(pressedAction({ buttons, axes: [0, -1] }, controls), "spin");
});
