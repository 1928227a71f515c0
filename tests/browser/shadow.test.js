import assert from "node:assert/strict";
import { test } from "node:test";

import {
  answer,
  ANSWERABLE,
  goTo,
  logIn,
  press,
  region,
  sees,
  statusBar,
} from "./support/browser.js";
import { serve } from "./support/hub.js";
import { AJAR, DOOR, OPEN, SHUT } from "./support/tasks.js";
import { until } from "./support/until.js";

/** Waits for a disagreement that takes answers, and gives its door. */
async function door(page, other) {
  const card = region(page, "Disagreement");
  const ready = card.filter({ has: page.locator(ANSWERABLE) });
  const value = ready.locator(".readings li", { hasText: "door" }).locator("strong");
  return until(async () => {
    const [shown] = await value.allTextContents();
    return shown !== other && shown;
  });
}

test("disagreements are listed in groups, and one key settles each", async (t) => {
  const hub = await serve(t, DOOR);
  for (const state of [OPEN, SHUT, AJAR]) await hub.teach({ state, action: "go" });
  const agent = hub.agent();
  agent.see("r1", OPEN);
  await agent.untilTold("r1", { do: "go" });
  agent.freeze("r1");
  const times = (count, state, did) => Array(count).fill({ robot: "r1", state, did });
  agent.say(...times(600, SHUT, "knock"), ...times(2, AJAR, "knock"), ...times(1, OPEN, "wait"));
  await until(async () => (await hub.call("GET", "status")).shadow.seen === 603);

  const page = await logIn(t, hub);
  await goTo(page, "Fleet");
  await region(page, "Robots").getByRole("link", { name: "r1" }).click();
  await sees(region(page, "Timeline"), /knock\s*×600\s*Tutela disagreed/);

  await goTo(page, /Shadow\s*3/);
  const groups = region(page, "To settle").locator(".disagreements");
  await sees(groups.first(), "The program did knock, Tutela would do go");
  await sees(groups.first(), "602 decisions in 2 states");
  await sees(groups.last(), "The program did wait, Tutela would do go");
  await sees(region(page, "Role porter"), /Agreed\s*0%/);

  assert.equal(await door(page), "shut");
  await answer(page, "knock");
  await sees(region(page, "Role porter"), "600 of the sure ones");
  assert.equal(await door(page, "shut"), "ajar");
  await page.keyboard.press("n");
  assert.equal(await door(page, "ajar"), "open");
  await answer(page, "go");
  await sees(statusBar(page), "Confirmed");
  await sees(region(page, "Settled for Tutela"), "The program did wait");
  assert.equal(await door(page, "open"), "ajar");
  await page.keyboard.press("=");
  await sees(page, "Nothing to settle");
  const taught = (await hub.lessons()).map(({ state, action, also }) => [state.door, action, also]);
  assert.deepEqual(taught, [
    ["open", "go", undefined],
    ["shut", "knock", undefined],
    ["ajar", "go", ["knock"]],
  ]);

  await hub.kill();
  await hub.start();
  await page.reload();
  await sees(region(page, "Role porter"), "602 of the sure ones");
  await press(page, "Start afresh…");
  await press(page, "Forget for good");
  await region(page, "Settled for Tutela").waitFor({ state: "detached" });
  await region(page, "Role porter").waitFor({ state: "detached" });
});
