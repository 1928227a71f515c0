import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";

import { answer, logIn, press, region, sees, statusBar } from "./support/browser.js";
import { serve, simulate } from "./support/hub.js";
import { until } from "./support/until.js";

const NAME = "<img src=x>/r1";
const HERE = { near: false };
const CHASE = `
name = "chase"
silent_after_ms = 5000

[roles.chaser]
actions = ["stand", "left", "right"]
while_waiting = "stand"
learner = "q"
observes = { near = "bool" }
rewards = { caught = { event = "caught", value = 10, ends_trial = true } }
q = { explore = 0 }
`;

/** A robot of the user's own, under a tracker that sends ten frames a second until it is stopped. */
async function chase(t) {
  const hub = await serve(t, CHASE);
  const agent = hub.agent();
  let x = 0;
  const frame = (...events) => {
    const poses = { [NAME]: { x: (x += 0.01), y: 0, heading: 0 }, mouse: { x: 2, y: 1 } };
    return hub.call("POST", "tracking", { team: "t", frame: randomUUID(), poses, events });
  };
  const camera = setInterval(() => frame().catch(() => {}), 100);
  const stopTracker = () => clearInterval(camera);
  t.after(stopTracker);
  agent.see(NAME, HERE, { team: "t" });
  const page = await logIn(t, hub);
  await region(page, "Map").getByRole("img", { name: "mouse" }).waitFor();
  return { hub, agent, page, frame, stopTracker };
}

async function guideToACatch({ agent, page, frame }) {
  await answer(page, "left");
  await agent.untilTold(NAME, { do: "left" });
  await frame("caught");
  await region(page, "Trials").getByRole("cell", { name: "Imitate" }).waitFor();
}

test("a key guides a robot until its trial ends, and the trial can be replayed and undone", async (t) => {
  const chased = await chase(t);
  const { agent, page } = chased;
  await guideToACatch(chased);
  await agent.untilTold(NAME, { reason: "unguided" });
  await region(page, "Q table").getByRole("cell", { name: "best" }).waitFor();
  await region(page, "Learning curves").getByRole("img", { name: "lately 10" }).waitFor();

  await press(region(page, "Trials"), "Replay");
  await sees(region(page, "Replay of trial 1"), "the end");
  await press(region(page, "Trials"), "Undo");
  await sees(statusBar(page), "Trial 1 is out of every table");
  await sees(region(page, "Q table"), "It is empty");
});

test("the heat map shows where practice has overruled the teacher, until a rollback", async (t) => {
  const chased = await chase(t);
  const { agent, page, frame } = chased;
  await guideToACatch(chased);
  agent.see(NAME, HERE, { team: "t", allowed: ["right"], reward: 50 });
  await press(page, "Practise");
  await agent.untilTold(NAME, { do: "right" });
  await frame("caught");
  await sees(region(page, "Q table"), "overruled in 1 state");

  await press(region(page, "Trials").getByRole("row", { name: "Imitate" }), "Roll back");
  await sees(region(page, "Q table"), "overruled in 0 states");
});

test("the heat map shows the start that a lesson gives, before anything is tried", async (t) => {
  const { hub, page } = await chase(t);
  await hub.call("PUT", `lessons/${randomUUID()}`, { state: HERE, action: "right" });
  const row = region(page, "Q table").getByRole("row", { name: "From a lesson" });
  await row.getByRole("cell", { name: "taught – best" }).waitFor();
  await region(page, "Q table").getByRole("columnheader", { name: "right" }).waitFor();
});

test("a silent tracker is shown, and the practising robot waits for it", async (t) => {
  const { agent, page, stopTracker } = await chase(t);
  await press(page, "Practise");
  await agent.untilTold(NAME, { status: "acting" });
  stopTracker();
  await sees(region(page, "Map"), "The tracker is silent");
  await agent.untilTold(NAME, { reason: "untracked" });
});

test("a striker runs for longer than a guide lasts while the page is open, and Escape stops it", async (t) => {
  const hub = await simulate(t, "soccer");
  const page = await logIn(t, hub);
  await region(page, "Map").getByRole("img", { name: "striker-1, ball" }).waitFor();
  await answer(page, "find_ball");
  const striker = () => hub.call("GET", "robots/striker-1");
  await until(async () => (await striker()).trial.steps > 40);
  await page.keyboard.press("Escape");
  await until(async () => (await striker()).robot.status === "waiting");
  assert.equal((await striker()).trial.guide, null);
});
