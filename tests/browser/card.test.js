import assert from "node:assert/strict";
import { test } from "node:test";

import {
  answer,
  goTo,
  justWatch,
  logIn,
  press,
  readCard,
  region,
  sees,
  statusBar,
} from "./support/browser.js";
import { serve } from "./support/hub.js";
import { AJAR, DOOR, OPEN, SHUT } from "./support/tasks.js";
import { until } from "./support/until.js";

/** A hub, and a page whose card asks about an open door. */
async function atOpenDoor(t, more) {
  const hub = await serve(t, DOOR);
  const agent = hub.agent();
  agent.see("r1", OPEN, more);
  const page = await logIn(t, hub);
  assert.equal((await readCard(page)).door, "open");
  return { hub, agent, page };
}

test("an answer shows as saved, frees the robot, and clears the tab's title", async (t) => {
  const { agent, page } = await atOpenDoor(t);
  await until(async () => (await page.title()) === "(1) door · Tutela");
  await answer(page, "go");
  await sees(statusBar(page), "Freed 1 robot.");
  await agent.untilTold("r1", { do: "go", status: "acting" });
  await until(async () => (await page.title()) === "door · Tutela");
});

test("an answer to a card whose robot has moved on teaches the state shown, and moves no other", async (t) => {
  const { hub, agent, page } = await atOpenDoor(t);
  agent.see("r1", SHUT);
  await sees(page, "The robot has moved on");
  await sees(region(page, "Queue"), "door shut");
  assert.equal((await readCard(page)).door, "open");
  await answer(page, "go");
  const [{ state, revision }] = await hub.untilTaught("go");
  assert.deepEqual(state, OPEN);
  assert.equal((await agent.untilTold("r1", { revision })).status, "waiting");
});

test("an answer that contradicts another teacher's is held back until it replaces it", async (t) => {
  const { hub, agent, page } = await atOpenDoor(t);
  agent.see("r2", SHUT);
  await hub.teach({ state: OPEN, action: "knock" });
  await sees(page, "owner has answered this");
  await answer(page, "go");
  await sees(statusBar(page), "This contradicts knock");
  await hub.untilTaught("knock");
  await page.keyboard.press("r");
  await hub.untilTaught("go");
  await agent.untilTold("r1", { do: "go" });
  await page.keyboard.press("u");
  await hub.untilTaught("knock");
});

test("the undo key drops an answer that was not saved, and spares the one before", async (t) => {
  const { hub, agent, page } = await atOpenDoor(t);
  agent.see("r2", SHUT);
  await answer(page, "go");
  await until(async () => (await readCard(page)).door === "shut");
  await hub.teach({ state: SHUT, action: "knock" });
  await answer(page, "go");
  await sees(statusBar(page), "Not saved");
  await page.keyboard.press("u");
  await sees(statusBar(page), /^Saved/);
  await hub.untilTaught("go", "knock");
});

test("a second press of the pause button resumes nothing", async (t) => {
  const { hub, page } = await atOpenDoor(t);
  const button = await page.getByRole("button", { name: "Pause all" }).boundingBox();
  const click = () => page.mouse.click(button.x + button.width - 15, button.y + button.height / 2);
  await click();
  await sees(page, "The fleet is paused");
  await page.keyboard.press("Space");
  await click();
  await goTo(page, "History");
  await sees(page, "Paused the fleet");
  assert.equal((await hub.call("GET", "status")).paused, true);
});

test("a held key answers one card", async (t) => {
  const { hub, agent, page } = await atOpenDoor(t);
  agent.see("r2", SHUT);
  await page.keyboard.down("2");
  await until(async () => (await readCard(page)).door === "shut");
  for (let repeats = 0; repeats < 5; repeats++) await page.keyboard.down("2");
  await page.keyboard.up("2");
  await answer(page, "knock");
  await hub.untilTaught("go", "knock");
});

test("a barred action keeps its place and its key, and cannot be chosen", async (t) => {
  const { hub, page } = await atOpenDoor(t, { allowed: ["knock"] });
  await sees(page, "Not allowed now");
  await page.keyboard.press("2");
  await page.keyboard.press("3");
  assert.deepEqual((await hub.untilTaught("knock"))[0].allowed, ["wait", "knock"]);
});

test("an answer given while the hub is down is pending, and saved once when it is back", async (t) => {
  const { hub, agent, page } = await atOpenDoor(t);
  await hub.kill();
  await sees(page, "Connection lost");
  await answer(page, "go");
  await sees(statusBar(page), "Pending");
  // A second look at this answer could otherwise take the card before the robot asks again.
  await justWatch(page);
  await hub.start();
  await sees(statusBar(page), "Saved");
  await hub.untilTaught("go");
  agent.see("r1", SHUT);
  await until(async () => (await readCard(page)).door === "shut");
});

test("a question shows the robot's picture and words", async (t) => {
  const dot =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const { page } = await atOpenDoor(t, { picture: dot, context: "Ward 3, east door" });
  await sees(region(page, "Question"), "Ward 3, east door");
  await until(() =>
    page.getByAltText("What the robot saw").evaluate((image) => image.naturalWidth === 1),
  );
});

test("a skipped question waits in the queue, where it can be picked", async (t) => {
  const { agent, page } = await atOpenDoor(t);
  agent.see("r2", AJAR);
  await sees(region(page, "Queue"), "door ajar");
  await page.keyboard.press("n");
  await until(async () => (await readCard(page)).door === "ajar");
  await region(page, "Queue").getByText("door open").click();
  assert.equal((await readCard(page)).door, "open");
});

test("teachers get different questions, and one comes back when its teacher goes", async (t) => {
  const { hub, agent, page } = await atOpenDoor(t);
  agent.see("r2", SHUT);
  const ann = await logIn(t, hub, { token: hub.addToken("ann", "teacher") });
  assert.equal((await readCard(ann)).door, "shut");
  await sees(region(page, "Queue"), "with ann");
  // A second look at her answer could otherwise take her card before the other's hold lapses.
  await justWatch(ann);
  await answer(ann, "knock");
  await sees(ann, "Nothing for you just now");
  await page.close();
  assert.equal((await readCard(ann)).door, "open");
  assert.equal((await hub.lessons())[0].teacher, "ann");
});

test("the fleet and a single robot can be paused, and an offline robot stays in view", async (t) => {
  const { hub, agent, page } = await atOpenDoor(t);
  await hub.teach({ state: SHUT, action: "knock" });
  agent.see("r2", SHUT);
  await page.keyboard.press("p");
  await sees(page, "The fleet is paused");
  await agent.untilTold("r2", { status: "paused", do: "wait" });
  await press(page, "Resume all");
  await agent.untilTold("r2", { do: "knock" });

  agent.freeze("r1");
  await region(page, "Fleet").getByRole("link", { name: "r1 offline" }).waitFor();
  await goTo(page, "Fleet");
  await page.getByRole("link", { name: "r2" }).click();
  await press(page, "Pause this robot");
  await agent.untilTold("r2", { status: "paused" });
  await press(page, "Resume this robot");
  await agent.untilTold("r2", { do: "knock" });
});
