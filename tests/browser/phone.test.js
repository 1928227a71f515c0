import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { QUIET_MS, Reminder } from "../../web/page/js/logic/reminder.js";
import { logIn, press, readCard, region, sees, statusBar } from "./support/browser.js";
import { serve, simulate } from "./support/hub.js";
import { DOOR, OPEN, SHUT } from "./support/tasks.js";
import { until } from "./support/until.js";

const PHONE = { viewport: { width: 360, height: 600 }, isMobile: true, hasTouch: true };
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

/** Whether a tap on the middle of an element would reach it. */
function isInReach(locator) {
  return locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

test("on a phone the next question comes into view, the pause stays, and the foot is low", async (t) => {
  const hub = await simulate(t, "ball-sorting", "--communication", "combined");
  const page = await logIn(t, hub, PHONE);
  const first = JSON.stringify(await readCard(page));
  await sees(region(page, "Question"), "with both bins full, it waits");
  const heading = region(page, "Question").getByRole("heading");
  const action = page.getByRole("button", { name: "sort_left" });
  await action.evaluate((button) => button.scrollIntoView({ block: "center" }));
  assert.equal(await isInReach(heading), false);
  await action.tap();
  await until(async () => JSON.stringify(await readCard(page)) !== first);
  await until(() => isInReach(heading));

  await sees(statusBar(page), "Freed");
  assert.ok((await statusBar(page).boundingBox()).height <= 60);
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  assert.ok(await isInReach(page.getByRole("button", { name: "Pause all" })));
});

test("a picture can be enlarged, and one that cannot be shown says why", async (t) => {
  const hub = await serve(t, DOOR);
  const agent = hub.agent();
  agent.see("r1", OPEN, { picture: PIXEL });
  await hub.question(({ picture }) => picture);
  const page = await logIn(t, hub, PHONE);
  await press(page, "Enlarge the picture");
  const { width, height } = await page.getByRole("img", { name: "robot saw" }).boundingBox();
  assert.ok(width === 360 && height > 500, `${width} by ${height}`);
  assert.ok(await isInReach(page.getByRole("button", { name: "Pause all" })));
  await press(page, "Close the picture");

  agent.see("r2", SHUT, { picture: PIXEL.slice(0, 16) });
  await region(page, "Queue").getByRole("button", { name: "door shut" }).click();
  await sees(region(page, "Question"), "picture is damaged");

  const gone = { status: 404, json: { error: { code: "not_found", message: "gone" } } };
  await page.route("**/picture", (route) => route.fulfill(gone));
  await region(page, "Queue").getByRole("button", { name: "door open" }).click();
  await sees(region(page, "Question"), "no longer has the robot's picture");
});

test("a teacher who is away is notified while robots wait", async (t) => {
  const hub = await serve(t, DOOR);
  const page = await logIn(t, hub);
  await page.evaluate(() => {
    window.shown = new Set();
    window.Notification = class {
      static permission = "default";
      static requestPermission = async () => (this.permission = window.verdict);
      constructor(title, { body }) {
        window.shown.add((this.text = `${title}: ${body}`));
      }
      close() {
        window.shown.delete(this.text);
      }
    };
  });
  const shows = (text) =>
    until(async () => (await page.evaluate(() => [...window.shown].join())) === text);
  const setting = page.getByLabel("Notify me when robots wait");
  await press(page, "Settings");
  await page.evaluate(() => (window.verdict = "denied"));
  await setting.click();
  await sees(page, "The browser has not allowed it");
  await page.evaluate(() => (window.verdict = "granted"));
  await setting.click();
  await until(() => setting.isChecked());

  await page.evaluate(() => Object.defineProperty(document, "hidden", { value: true }));
  hub.agent().see("r1", OPEN);
  await shows("door · Tutela: 1 robot waiting for an answer.");
  await hub.teach({ state: OPEN, action: "go" });
  await shows("");
});

test("a phone's notification goes through the service worker", async (t) => {
  const hub = await serve(t, DOOR);
  const page = await logIn(t, hub, PHONE);
  await page.evaluate(() => {
    localStorage.setItem("tutela.notify", "yes");
    Object.defineProperty(document, "hidden", { value: true });
    window.Notification = class {
      static permission = "granted";
      constructor() {
        throw new TypeError("Illegal constructor");
      }
    };
    ServiceWorkerRegistration.prototype.showNotification = function (_, { body }) {
      window.shown = `${this.active.scriptURL}: ${body}`;
    };
  });
  hub.agent().see("r1", OPEN);
  assert.match(await until(() => page.evaluate(() => window.shown)), /notifications\.js: 1 robot/);
});

test("reminders come at once, but not for robots that the teacher has just left, nor in a stream", () => {
  const reminder = new Reminder();
  const away = (robotsWait, now) => reminder.step(robotsWait, true, now);
  assert.deepEqual([away(true, 0), away(true, 1), away(false, 2)], ["show", undefined, "withdraw"]);
  assert.deepEqual([away(true, 3), away(true, QUIET_MS)], [undefined, "show"]);
  assert.equal(reminder.step(true, false, 2 * QUIET_MS), "withdraw");
  assert.deepEqual([away(true, 3 * QUIET_MS - 1), away(true, 3 * QUIET_MS)], [undefined, "show"]);
});

test("keys work by position on a layout with no Latin letters", async (t) => {
  const hub = await serve(t, DOOR);
  const page = await logIn(t, hub);
  const type = (key, code) => page.locator("body").dispatchEvent("keydown", { key, code });
  await type("з", "KeyP");
  await sees(page, "The fleet is paused");
  await press(page, "Resume all");
  hub.agent().see("r1", OPEN);
  await readCard(page);
  await type("é", "Digit2");
  await hub.untilTaught("go");
  // Dvorak has its U where others have F.
  await type("u", "KeyF");
  await hub.untilTaught();
});

test("both themes have their colours without the functions that older tablets lack", async (t) => {
  const folder = new URL("../../web/page/css/", import.meta.url);
  for (const name of readdirSync(folder)) {
    const sheet = readFileSync(new URL(name, folder), "utf8");
    assert.doesNotMatch(sheet, /light-dark\(|color-mix\(/, name);
  }
  const page = await logIn(t, await serve(t, DOOR), { colorScheme: "dark" });
  const paints = (colour) =>
    page.waitForFunction((to) => getComputedStyle(document.body).backgroundColor === to, colour);
  await paints("rgb(18, 21, 23)");
  await press(page, "Settings");
  await page.getByLabel("Theme").selectOption("light");
  await paints("rgb(245, 244, 240)");
});
