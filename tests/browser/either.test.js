import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, logIn, press, readCard, region, sees, statusBar } from "./support/browser.js";
import { serve } from "./support/hub.js";
import { DOOR, OPEN, WALL, WALL_LESSONS } from "./support/tasks.js";

async function atOpenDoor(t, options) {
  const hub = await serve(t, DOOR);
  const agent = hub.agent();
  agent.see("r1", OPEN);
  const page = await logIn(t, hub, options);
  await readCard(page);
  return { hub, agent, page };
}

test("keys pressed while Shift is held make one answer", async (t) => {
  const { hub, agent, page } = await atOpenDoor(t);
  await page.keyboard.down("Shift");
  await answer(page, "knock");
  await answer(page, "go");
  await sees(page, "Teach knock or go");
  assert.deepEqual(await hub.lessons(), []);
  await page.keyboard.up("Shift");
  const [lesson] = await hub.untilTaught("knock");
  assert.deepEqual(lesson.also, ["go"]);
  await sees(statusBar(page), "knock or go");
  await agent.untilTold("r1", { do: "knock" });
});

test("on a phone several actions are picked by tapping, and can be given up", async (t) => {
  const { hub, page } = await atOpenDoor(t, { viewport: { width: 390, height: 800 } });
  const tap = (action) => page.locator(".action", { hasText: action }).click();
  await press(page, "Either is fine…");
  await tap("wait");
  await press(page, "Cancel");
  await press(page, "Either is fine…");
  await tap("go");
  await tap("knock");
  await press(page, "Teach go or knock");
  const [lesson] = await hub.untilTaught("go");
  assert.deepEqual(lesson.also, ["knock"]);
});

test("answers both ways along one line raise the question, and count as evidence", async (t) => {
  const hub = await serve(
    t,
    WALL.replace("checks = 1.0", "checks = 0\nsure_above = 1\nmax_error = 1"),
  );
  const byTheLine = ["1.9,2.5,turn", "2.1,2.5,forward"];
  await hub.call("POST", "imports?format=csv", [WALL_LESSONS, ...byTheLine].join("\n"));
  const agent = hub.agent();
  const closeCall = (front) => {
    agent.see("r1", { front, side: 2.5 });
    return hub.question(({ state, reason }) => state.front === front && reason === "unsure");
  };
  // Each answer is undone again, so that the line stays as wide as it was.
  for (const [at, action] of ["turn", "forward", "turn", "forward"].entries()) {
    const { id, state } = await closeCall(1.96 + at / 50);
    const lesson = await hub.teach({ state, action, question: id });
    const { revision } = await hub.call("DELETE", `lessons/${lesson.id}`);
    // Until the agent has the undo, it judges the next close call by that answer too.
    await agent.untilTold("r1", { revision });
  }
  assert.deepEqual((await closeCall(2.01)).either, ["forward", "turn"]);
  const page = await logIn(t, hub);
  await sees(region(page, "Close calls"), "of your last 4 answers");
  await press(page, "Let them go ahead");
  await agent.untilTold("r1", { status: "acting", guessed: true });
  await press(page, "Make them wait");
  await agent.untilTold("r1", { status: "waiting" });
  await readCard(page);
  await press(page, "Both are fine");
  await sees(statusBar(page), "forward or turn");
});
