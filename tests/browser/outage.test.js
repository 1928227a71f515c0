// What the teacher does while the hub is down.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  answer,
  goTo,
  logIn,
  newTab,
  press,
  readCard,
  sees,
  statusBar,
} from "./support/browser.js";
import { serve } from "./support/hub.js";
import { DOOR, OPEN, SHUT } from "./support/tasks.js";

/** A hub, and ann's page, whose card asks about an open door. */
async function atOpenDoor(t) {
  const hub = await serve(t, DOOR);
  hub.agent().see("r1", OPEN);
  const token = hub.addToken("ann", "teacher");
  const page = await logIn(t, hub, { token });
  await readCard(page);
  return { hub, page, token };
}

async function loseHub(hub, page) {
  await hub.kill();
  await sees(page, "Connection lost");
}

/** The page goes while the hub is down, and is loaded again once it is back. */
async function reloadThroughOutage(hub, page) {
  await page.goto("about:blank");
  await hub.start();
  await page.goto(hub.url);
}

test("an undo goes through after a reload", async (t) => {
  const { hub, page } = await atOpenDoor(t);
  await answer(page, "go");
  await sees(statusBar(page), "Saved");
  await loseHub(hub, page);
  await page.keyboard.press("u");
  await sees(statusBar(page), "Undoing");
  await reloadThroughOutage(hub, page);
  await sees(statusBar(page), "Undone");
  await hub.untilTaught();
});

test("a pending answer that was undone is not sent after a reload", async (t) => {
  const { hub, page } = await atOpenDoor(t);
  await loseHub(hub, page);
  await answer(page, "go");
  await sees(statusBar(page), "Pending");
  await page.keyboard.press("u");
  await reloadThroughOutage(hub, page);
  await sees(statusBar(page), "Undone");
  assert.equal((await hub.call("GET", "status")).revision, 0);
});

test("another open tab sends the pending answer of one that is closed", async (t) => {
  const { hub, page } = await atOpenDoor(t);
  const other = await newTab(page, `${hub.url}/#/lessons`);
  await sees(other, "Nothing has been taught yet");
  await loseHub(hub, page);
  await answer(page, "go");
  await sees(statusBar(page), "Pending");
  await page.close();
  await sees(statusBar(other), "Pending");
  await hub.start();
  await hub.untilTaught("go");
});

test("a pending answer waits for its own teacher, whoever logs in meanwhile", async (t) => {
  const { hub, page, token } = await atOpenDoor(t);
  await page.route("**/api/lessons/*", (route) => route.abort());
  await answer(page, "go");
  await press(page, "Settings");
  await sees(page, "Not sent yet: 1 change");
  await press(page, "Log out");
  await sees(page, "Log in to Tutela");

  const owner = await newTab(page, `${hub.url}/#token=${hub.token}`);
  await goTo(owner, "Policy");
  await answer(owner, "knock");
  await sees(statusBar(owner), "Saved");
  await hub.untilTaught("knock");
  await newTab(page, `${hub.url}/#token=${token}`);
  const lessons = await hub.untilTaught("knock", "go");
  assert.deepEqual(
    lessons.map(({ teacher }) => teacher),
    ["owner", "ann"],
  );
});

test("a pause that failed says so, through the hub's return, until the fleet is paused", async (t) => {
  const { hub, page } = await atOpenDoor(t);
  await loseHub(hub, page);
  await press(page, "Pause all");
  await sees(statusBar(page), "The fleet was not paused: the hub could not be reached");
  await hub.start();
  await sees(statusBar(page), "The fleet was not paused while the hub was away");
  await hub.call("PUT", "pause", { paused: true });
  await statusBar(page).getByText("not paused").waitFor({ state: "detached" });
});

test("an answer that a restored hub lacks is no longer called saved", async (t) => {
  const hub = await serve(t, DOOR);
  await hub.teach({ state: SHUT, action: "knock" });
  const restore = hub.backUp();
  const page = await logIn(t, hub);
  await goTo(page, "Policy");
  await answer(page, "go");
  await sees(statusBar(page), "Saved");
  await restore();
  await sees(statusBar(page), "The hub no longer has it");
  await press(statusBar(page), "Try again");
  await hub.untilTaught("knock", "go");
});
