import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, logIn, readCard, region, sees, statusBar } from "./support/browser.js";
import { simulate } from "./support/hub.js";

test("a driver's question shows the road, with the robot in the lane that it asks about", async (t) => {
  const hub = await simulate(t, "driving");
  const page = await logIn(t, hub);
  const { lane } = await readCard(page);
  await region(page, "Question")
    .getByRole("img", { name: `robot in lane ${lane},` })
    .waitFor();
  await answer(page, "forward");
  await sees(statusBar(page), "Saved");
  assert.equal((await hub.lessons())[0].state.lane, lane);
});
