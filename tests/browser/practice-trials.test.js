// The list of a robot's trials, while it goes on practising.

import assert from "node:assert/strict";
import { test } from "node:test";

import { logIn, press, region, sees, statusBar } from "./support/browser.js";
import { chasers, HERE, rowsOf, untilColumn } from "./support/chase.js";
import { until } from "./support/until.js";

async function practising(t, times) {
  const fleet = await chasers(t);
  await fleet.playGuided("r1");
  await fleet.setStage("practise");
  await fleet.play("r1", { times });
  const page = await logIn(t, fleet.hub);
  return { ...fleet, page, list: region(page, "Trials") };
}

function row(list, number) {
  const cell = list.page().locator("td:first-child", { hasText: new RegExp(`^${number}$`) });
  return list.getByRole("row").filter({ has: cell });
}

test("Undo hits the trial that is pointed at although others end, and Redo brings it back", async (t) => {
  const { agent, page, list, play, trials } = await practising(t, 3);
  await untilColumn(list, 0, [4, 3, 2, 1]);
  await region(page, "Q table").getByRole("cell", { name: "best" }).waitFor();
  await row(list, 3).getByRole("button", { name: "Undo" }).hover();
  await sees(list, "holds still");

  // A new state makes the Q table above the list a row taller.
  await until(
    async () => (await agent.decide({ robot: "r1", state: { near: true } })).status === "acting",
  );
  await play("r1", { times: 2 });
  await sees(page.getByRole("status", { name: "Last trial" }), "Trial 6");
  await until(async () => (await rowsOf(region(page, "Q table"))).length === 2);
  await page.mouse.down();
  await page.mouse.up();
  await sees(statusBar(page), "Trial 3 is out of every table");
  await sees(row(list, 3), "Undone");
  const standing = async () => (await trials()).map(({ number }) => number);
  assert.deepEqual(await standing(), [1, 2, 4, 5, 6]);

  await page.mouse.move(0, 0);
  await untilColumn(list, 0, [6, 5, 4, 3, 2, 1]);
  await press(row(list, 3), "Redo");
  await sees(statusBar(page), "Trial 3 is back");
  assert.deepEqual(await standing(), [1, 2, 3, 4, 5, 6]);
});

test("a goal is announced, and a rollback marks the trials that it leaves out", async (t) => {
  const { page, list, play } = await practising(t, 1);
  const announced = page.getByRole("status", { name: "Last trial" });
  await play("r1", { steps: 2, reward: 0, goal: false });
  await sees(announced, "Cut off. Trial 3 took 2 steps");
  await play("r1", { steps: 3, reward: 12 });
  await sees(announced, "Goal! Trial 4 took 3 steps, for a reward of 12.");

  await press(row(list, 2), "Roll back");
  const [kept, left] = ["Practise", "Practise Rolled back"];
  await untilColumn(list, 1, [left, left, kept, "Imitate"]);
  await sees(region(page, "Learning curves"), "Rolled back");
  await press(row(list, 4), "Roll back");
  await untilColumn(list, 1, [kept, kept, kept, "Imitate"]);
});

test("every one of over 200 trials can be reached, and the guided one at once", async (t) => {
  const { agent, list, trials } = await practising(t, 1);
  const step = { robot: "r1", state: HERE };
  for (let trial = 0; trial < 208; trial += 1) agent.say(step, { ...step, end: "terminated" });
  await until(async () => (await trials()).length === 210);
  const from = (first, length, by) => Array.from({ length }, (_, at) => first + at * by);

  await untilColumn(list, 0, from(210, 100, -1));
  await press(list, "Older");
  await untilColumn(list, 0, from(110, 100, -1));
  await press(list, "Older");
  await untilColumn(list, 0, from(10, 10, -1));
  await list.getByLabel("First").selectOption("oldest");
  await untilColumn(list, 0, from(1, 100, 1));
  await list.getByLabel("Show").selectOption("guided");
  await untilColumn(list, 1, ["Imitate"]);
});
