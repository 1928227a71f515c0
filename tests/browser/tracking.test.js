// The Practice view under a tracker that is as unreliable as a real one.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";

import { answer, logIn, press, region, sees, statusBar } from "./support/browser.js";
import { camera, chasers, HERE, untilColumn } from "./support/chase.js";
import { until } from "./support/until.js";

const R1 = { x: 0, y: 0, heading: 0 };
const MOUSE = { x: 2, y: 1 };
const BOTH = { r1: R1, mouse: MOUSE };

async function tracked(t, options) {
  const fleet = await chasers(t, options);
  const tracker = camera(t, fleet.hub, "pitch-1", BOTH);
  fleet.agent.see("r1", HERE, { team: "pitch-1" });
  const page = await logIn(t, fleet.hub);
  const map = region(page, "Map");
  await region(page, "Guide").waitFor();
  await map.getByRole("img", { name: "mouse" }).waitFor();
  return { ...fleet, tracker, page, map };
}

test("the map names what the tracker has lost, until it is in sight again", async (t) => {
  const { agent, tracker, page, map } = await tracked(t, { silentAfterMs: 2000 });
  await press(page, "Practise");
  tracker.poses = { r1: R1 };
  await sees(map.getByRole("status"), "The tracker has lost mouse.");
  await agent.untilTold("r1", { reason: "untracked" });
  tracker.poses = { mouse: MOUSE };
  await sees(map.getByRole("status"), "The tracker has lost r1.");
  tracker.poses = {};
  await sees(map.getByRole("status"), /has lost (r1 and mouse|mouse and r1)\./);
  tracker.stop();
  await sees(map.getByRole("status"), "The tracker is silent.");

  tracker.poses = BOTH;
  tracker.start();
  await map.getByText("The tracker").waitFor({ state: "detached" });
  await agent.untilTold("r1", { status: "acting" });
});

test("a robot whose team has no frames gets no other team's map, and no guide", async (t) => {
  const { hub, agent, page, map } = await tracked(t);
  agent.see("r3", HERE, { team: "pitch-3" });
  agent.see("r4", HERE);
  await page.getByLabel("Robot", { exact: true }).selectOption("r4");
  await sees(map, "It is in no team");
  await page.getByLabel("Robot", { exact: true }).selectOption("r3");
  await sees(map, "No frames for pitch-3");
  assert.equal(await map.getByRole("img").count(), 0);
  await answer(page, "left");
  await sees(statusBar(page), /not guided: No frames for .?pitch-3/i);

  camera(t, hub, "pitch-3", { r3: R1, mouse: MOUSE });
  await map.getByRole("img", { name: "Map of r3, mouse" }).waitFor();
});

test("the map recovers from a stray pose at 900 m", async (t) => {
  const { tracker, map } = await tracked(t);
  const scale = () => map.locator("text.ruler").textContent();
  const before = await scale();
  tracker.poses = { ...BOTH, mouse: { x: 900, y: 0 } };
  await until(async () => (await scale()) === "100 m");
  tracker.poses = BOTH;
  await until(async () => (await scale()) === before);
});

test("dropped, late, doubled and partial frames make one trial with one goal, which can be replayed", async (t) => {
  const { hub, agent, tracker, page, map } = await tracked(t);
  tracker.stop();
  await answer(page, "left");
  await agent.untilTold("r1", { do: "left" });
  const frames = Array.from({ length: 12 }, (_, at) => {
    const r1 = { ...R1, x: at / 10 };
    const poses = [{ r1, mouse: MOUSE }, { r1 }, { mouse: MOUSE }, {}][at % 4];
    return { team: "pitch-1", frame: randomUUID(), poses, events: at === 11 ? ["caught"] : [] };
  });
  for (const at of [0, 1, 4, 2, 3, 3, 8, 5, 9]) {
    await hub.call("POST", "tracking", frames[at]);
    await page.waitForResponse("**/api/robots/r1");
  }
  await map.getByRole("img", { name: "Map of r1, mouse" }).waitFor();
  // A slow machine may have let the guide lapse.
  await answer(page, "left");
  await agent.untilTold("r1", { do: "left" });
  for (const at of [11, 10, 11]) await hub.call("POST", "tracking", frames[at]);

  await sees(page.getByRole("status", { name: "Last trial" }), /Goal!.* reward of 10\./);
  await untilColumn(region(page, "Trials"), 0, [1]);
  await press(region(page, "Trials"), "Replay");
  await sees(region(page, "Replay of trial 1"), "the end");
});
