import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, goTo, logIn, region, sees, statusBar } from "./support/browser.js";
import { serve } from "./support/hub.js";
import { AJAR, DOOR, OPEN, SHUT, WALL, WALL_LESSONS } from "./support/tasks.js";
import { until } from "./support/until.js";

test("a teacher steps back through a robot's decisions and corrects the wrong one", async (t) => {
  const hub = await serve(t, DOOR);
  await hub.teach({ state: SHUT, action: "go" });
  await hub.teach({ state: OPEN, action: "wait" });
  const agent = hub.agent();
  agent.see("r1", SHUT);
  await agent.untilTold("r1", { do: "go" });
  agent.see("r1", OPEN);
  await agent.untilTold("r1", { do: "wait", status: "acting" });

  const page = await logIn(t, hub);
  await region(page, "Fleet").getByRole("link", { name: "r1" }).click();
  await sees(region(page, "Timeline"), "door open");
  await page.keyboard.press("ArrowLeft");
  await sees(region(page, "This decision"), "Would do wait");
  await page.keyboard.press("ArrowLeft");
  await sees(region(page, "This decision"), "Would do go");
  await sees(region(page, "This decision"), "taught by owner");
  await answer(page, "knock");
  await sees(statusBar(page), "Replaced 1 lesson");
  assert.deepEqual((await hub.untilTaught("wait", "knock"))[1].state, SHUT);
  agent.see("r1", SHUT);
  await agent.untilTold("r1", { do: "knock" });
});

test("a typed-in state is explained and taught, and the table shows it", async (t) => {
  const hub = await serve(t, DOOR);
  await hub.teach({ state: OPEN, action: "go" });
  const page = await logIn(t, hub);
  await goTo(page, "Policy");
  await page.getByRole("row", { name: "open yes go" }).click();
  await sees(page, "Would do go");
  await sees(page, "100% sure");

  await page.getByLabel("door", { exact: true }).selectOption({ label: "ajar" });
  await sees(page, "Would ask");
  await page.getByRole("button", { name: "knock" }).dblclick();
  await sees(statusBar(page), "Saved");
  assert.deepEqual((await hub.untilTaught("go", "knock"))[1].state, AJAR);
  await sees(page, "Would do knock");
  await page.getByRole("row", { name: "ajar yes knock" }).waitFor();
});

test("a task with numbers has a map, whose places can be tried", async (t) => {
  const hub = await serve(t, WALL);
  await hub.call("POST", "imports?format=csv", WALL_LESSONS);
  const page = await logIn(t, hub);
  await goTo(page, "Policy");
  const surface = page.locator(".map .surface");
  const { width, height } = await surface.boundingBox();
  await surface.click({ position: { x: width * 0.15, y: height / 2 } });
  await sees(page, "Would do turn");
  await surface.click({ position: { x: width * 0.8, y: height / 2 } });
  await sees(page, "Would do forward");
  await sees(region(page, "Try a state"), "imported by owner");
  assert.equal(await page.locator(".map circle").count(), 18);

  const front = page.getByLabel("front (m)");
  const before = Number(await front.inputValue());
  await page.keyboard.press("ArrowLeft");
  assert.ok(Number(await front.inputValue()) < before);

  await front.fill("near");
  await sees(page, "Type a number");
  await front.clear();
  // The digits are typed, and answer nothing.
  await front.pressSequentially("1,2");
  await sees(page, "Would do turn");
  assert.equal((await hub.lessons()).length, 18);
});

test("where each robot has its own policy, a lesson is for the robot named", async (t) => {
  const hub = await serve(t, DOOR.replace("while_waiting", 'policy = "own"\nwhile_waiting'));
  const page = await logIn(t, hub);
  await goTo(page, "Policy");
  await page.getByLabel("Robot").fill("r7");
  await page.getByRole("button", { name: "knock" }).click();
  assert.equal((await hub.untilTaught("knock"))[0].robot, "r7");
});

test("teaching a place on the map of a large policy changes no value of the form", async (t) => {
  const names = Array.from({ length: 24 }, (_, at) => `s${at}`);
  const observes = names.map((name) => `${name} = "number"`);
  const role = ['actions = ["stop", "go", "turn"]', 'while_waiting = "stop"', 'learner = "table"'];
  const task = ['name = "wide"', "[roles.r]", ...role, "[roles.r.observes]", ...observes];
  const hub = await serve(t, task.join("\n"));
  const rows = Array.from({ length: 10_000 }, (_, row) => [
    ...names.map((_, at) => (Math.sin(row * 24 + at) * 5).toFixed(3)),
    "go",
  ]);
  await hub.call("POST", "imports?format=csv", [[...names, "action"], ...rows].join("\n"));
  const page = await logIn(t, hub);
  await goTo(page, "Policy");
  await page.locator(".map .surface").click();
  const values = () =>
    page.locator(".state-form input").evaluateAll((all) => all.map(({ value }) => value));
  const before = await values();
  const dots = await page.locator(".map circle").count();
  await answer(page, "turn");
  await until(async () => (await page.locator(".map circle").count()) !== dots);
  await sees(page, "Would do turn");
  assert.deepEqual(await values(), before);
});
