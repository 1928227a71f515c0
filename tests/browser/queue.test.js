import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, logIn, region, sees } from "./support/browser.js";
import { serve } from "./support/hub.js";
import { WALL } from "./support/tasks.js";
import { until } from "./support/until.js";

test("the page says whom an answer may free, and offers a question that was kept", async (t) => {
  const hub = await serve(t, WALL);
  const agent = hub.agent();
  agent.see("lone", { front: 0.5, side: 0.5 });
  await agent.untilTold("lone", { status: "waiting" });
  for (const [at, name] of ["lone", "a", "b"].entries()) {
    agent.see(name, { front: 4 + at / 1000, side: 4 });
  }
  await until(async () => (await hub.call("GET", "questions")).total === 4);

  const page = await logIn(t, hub);
  await sees(region(page, "Question"), "may free about 3 robots");
  await sees(region(page, "Queue"), "may free about 3");
  await region(page, "Queue").getByRole("button", { name: "kept for later" }).click();
  await sees(region(page, "Question"), "The robot has moved on");
  await answer(page, "turn");
  assert.deepEqual((await hub.untilTaught("turn"))[0].state, { front: 0.5, side: 0.5 });
});
