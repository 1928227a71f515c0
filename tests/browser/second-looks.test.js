import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, goTo, logIn, press, region, sees, statusBar } from "./support/browser.js";
import { serve } from "./support/hub.js";
import { DOOR, OPEN, SHUT } from "./support/tasks.js";
import { until } from "./support/until.js";

/** A hub with a robot that keeps doing what it was taught at an open door. */
async function withRobot(t, action) {
  const hub = await serve(t, DOOR);
  await hub.teach({ state: SHUT, action: "knock" });
  const { id } = await hub.teach({ state: OPEN, action });
  hub.agent().see("r1", OPEN);
  await until(async () => (await hub.call("GET", "doubts")).total === 1);
  const isConfirmed = async () => (await hub.call("GET", "lessons?usage=true")).usage[id].confirmed;
  return { hub, isConfirmed, page: await logIn(t, hub) };
}

test("a second look is blind, and the same answer confirms until it is undone", async (t) => {
  const { hub, page, isConfirmed } = await withRobot(t, "go");
  await sees(region(page, "Question"), "Second look");
  assert.doesNotMatch(await region(page, "Fleet").textContent(), /go/);
  await answer(page, "go");
  await sees(statusBar(page), "Confirmed");
  assert.ok(await isConfirmed());
  await page.keyboard.press("u");
  await sees(statusBar(page), "Undone");
  assert.ok(!(await isConfirmed()));
  await hub.untilTaught("knock", "go");
});

test("after another answer, the teacher replaces the lesson", async (t) => {
  const { hub, page } = await withRobot(t, "wait");
  await answer(page, "go");
  await sees(statusBar(page), "This contradicts");
  await page.keyboard.press("r");
  await hub.untilTaught("knock", "go");
  await sees(page, "No questions");
});

test("keeping the lesson after another answer confirms it", async (t) => {
  const { page, isConfirmed } = await withRobot(t, "go");
  await answer(page, "wait");
  await press(statusBar(page), "Keep it");
  await until(isConfirmed);
});

test("the Lessons view shows each lesson's use, and a doubtful one is confirmed there", async (t) => {
  const { page } = await withRobot(t, "go");
  await goTo(page, "Lessons");
  const [doubts, live] = [region(page, "Doubtful lessons"), region(page, "Live lessons")];
  await sees(live, /used about \d+ times/);
  await sees(live, "no use seen");
  await sees(doubts, "A robot does it over and over");
  await press(doubts, "It is right");
  await doubts.waitFor({ state: "detached" });
  await sees(live, "confirmed");
});
