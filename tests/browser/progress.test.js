import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, goTo, logIn, readCard, region, sees, statusBar } from "./support/browser.js";
import { serve } from "./support/hub.js";
import { DOOR, OPEN, SHUT, WALL, WALL_LESSONS } from "./support/tasks.js";
import { until } from "./support/until.js";

/** Skips the card, and waits until it has gone. */
async function skip(page) {
  const skipped = JSON.stringify(await readCard(page));
  await page.keyboard.press("n");
  await until(async () => JSON.stringify(await readCard(page)) !== skipped);
}

test("a check is blind, and its answer goes into the error rate", async (t) => {
  const hub = await serve(t, WALL);
  await hub.call("POST", "imports?format=csv", WALL_LESSONS);
  hub.agent().see("r1", { front: 4, side: 2.2 });
  const page = await logIn(t, hub);
  // Second looks at imported lessons go before checks.
  while ((await readCard(page)).side !== "2.2 m") await skip(page);
  await sees(page, "What should I have done here?");
  assert.equal(await page.getByText("forward").count(), 1);
  await answer(page, "stop");
  await sees(statusBar(page), "The robot had chosen forward");

  await goTo(page, "Is it done?");
  const role = region(page, "Role rover");
  await sees(role, "Not yet");
  await sees(role, /95% interval [\d.]+% to 100%; 1 wrong in 1 blind check/);
  await sees(role, /Decided alone\s*[\d.]+%/);
  await sees(region(page, "What it has cost"), /Time per answer\s*[\d.]+ s/);
});

test("the page gives the hub's verdict, and says when errors rise", async (t) => {
  const hub = await serve(t, WALL);
  const { revision } = await hub.call("POST", "imports?format=csv", WALL_LESSONS);
  const agent = hub.agent();
  agent.see("r1", { front: 4, side: 2.5 });
  await agent.untilTold("r1", { revision });
  const checkAt = (side) => {
    agent.see("r1", { front: 4, side });
    return until(async () => {
      const { questions } = await hub.call("GET", "questions");
      return questions.find(({ reason, state }) => reason === "check" && state.side === side);
    });
  };
  const teach = ({ id, state }, action) => hub.teach({ state, question: id, action });
  const later = [await checkAt(1), await checkAt(2), await checkAt(4)];
  for (let count = 0; count < 80; count++) await teach(await checkAt(2.5), "forward");
  const page = await logIn(t, hub);
  await goTo(page, "Is it done?");
  const role = region(page, "Role rover");
  await sees(role, "Looks done");
  await sees(role, /Waiting\s*0%/);

  for (const check of later) await teach(check, "stop");
  await sees(page, "Errors are rising for role rover.");
  await sees(role, "Not yet");
});

test("a robot in shadow mode is scored, and where it disagrees the teacher is asked", async (t) => {
  const hub = await serve(t, DOOR);
  await hub.teach({ state: OPEN, action: "go" });
  const agent = hub.agent();
  agent.see("r1", OPEN, { did: "go" });
  const page = await logIn(t, hub);
  await goTo(page, "Is it done?");
  await sees(page, /Agreed\s*100%/);
  agent.see("r1", OPEN, { did: "knock" });
  await sees(page, /Agreed\s*\d\d(\.\d)?%/);
  await goTo(page, "Teach");
  await sees(page, "What should I have done here?");
});

test("an open page follows a task that gains a feature, with lessons and keys kept", async (t) => {
  const hub = await serve(t, DOOR);
  await hub.teach({ state: OPEN, action: "go" });
  const agent = hub.agent();
  agent.see("r1", OPEN);
  const page = await logIn(t, hub);
  await agent.untilTold("r1", { do: "go" });
  agent.freeze("r1");

  await hub.kill();
  const reordered = DOOR.replace('["wait", "go", "knock"]', '["knock", "wait", "go"]');
  hub.write("task.toml", `${reordered}person_near = { type = "bool", before = false }\n`);
  await hub.start();
  await goTo(page, "Policy");
  await page.getByRole("row", { name: "open yes no go" }).waitFor();

  agent.see("r1", SHUT);
  await hub.question(({ state }) => state.person_near === null);
  await goTo(page, "Teach");
  await until(async () => (await readCard(page)).person_near === "unknown");
  await page.keyboard.press("3");
  await hub.untilTaught("go", "knock");
});
