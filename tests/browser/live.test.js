import assert from "node:assert/strict";
import { test } from "node:test";

import { goTo, logIn, press, readCard, region, sees } from "./support/browser.js";
import { serve, simulate } from "./support/hub.js";
import { WALL } from "./support/tasks.js";
import { until } from "./support/until.js";

test("beside a check, the car is seen to drive and the world's counts grow", async (t) => {
  const hub = await simulate(t, "driving");
  await hub.addRule({ when: [{ feature: "lane", in: ["centre"] }], action: "forward" });
  const page = await logIn(t, hub);
  await sees(region(page, "Question"), "What should I have done here?");
  const live = region(page, "Live");
  await sees(live, /collisions \d+/);
  const markings = () => live.locator("[stroke-dashoffset]").getAttribute("stroke-dashoffset");
  const steps = () => live.getByText(/^steps [\d,]+$/).textContent();
  for (const read of [markings, steps]) {
    const before = await read();
    await until(async () => (await read()) !== before);
  }
});

test("checks are optional work, which a teacher can leave to watch the outcomes", async (t) => {
  const hub = await serve(t, WALL);
  await hub.addRule({ when: [], action: "forward" });
  const agent = hub.agent();
  agent.see("r1", { front: 4, side: 2 }, { outcomes: { delivered: 1 } });
  await hub.question(({ reason }) => reason === "check");
  const page = await logIn(t, hub);
  await readCard(page);
  await sees(region(page, "Question"), "Optional");
  await sees(region(page, "Queue"), /\d+ optional/);
  await sees(region(page, "Live"), /[1-9]\d* in the last minute/);
  assert.equal(await page.title(), "wall · Tutela");

  agent.see("r2", { front: null, side: 2 });
  await sees(region(page, "Question"), "1 robot waiting elsewhere");
  await until(async () => (await page.title()) === "(1) wall · Tutela");
  await press(page, "Just watch");
  await until(async () => (await readCard(page)).front === "unknown");
  await page.keyboard.press("1");
  await sees(page, /You are watching\. \d+ optional question/);
  await press(page, "Take optional work");
  await sees(region(page, "Question"), "Optional");

  await goTo(page, "Is it done?");
  await sees(region(page, "Outcomes"), /delivered \d+/);
});
