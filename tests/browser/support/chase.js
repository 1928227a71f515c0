// A role that learns from rewards, its robots' trials, and a tracker.

import { randomUUID } from "node:crypto";

import { serve } from "./hub.js";
import { until } from "./until.js";

export const HERE = { near: false };

/** By default nothing falls silent, however slow the machine is. */
export function chaseTask({ silentAfterMs = 600_000, pooled = false } = {}) {
  return `
name = "chase"
silent_after_ms = ${silentAfterMs}

[roles.chaser]
actions = ["stand", "left", "right"]
while_waiting = "stand"
learner = "q"
observes = { near = "bool" }
rewards.caught = { event = "caught", value = 10, ends_trial = true }
rewards.approach = { closer_to = "mouse", per_metre = 0 }
q = { explore = 0, pooled = ${pooled} }
`;
}

/** Robots with no tracker, which play the trials that a test dictates. */
export async function chasers(t, options) {
  const hub = await serve(t, chaseTask(options));
  const agent = hub.agent();
  const trials = async (query = "") =>
    (await hub.call("GET", `trials?q=false&limit=10000&${query}`)).trials;
  let played = 0;

  /** Plays one trial `times` over, and waits until the hub has them all. */
  async function play(robot, { steps = 1, reward = 10, goal = true, action = "left", times = 1 }) {
    const step = { robot, state: HERE, allowed: [action] };
    const end = { ...step, reward, end: goal ? "terminated" : "truncated" };
    for (let trial = 0; trial < times; trial += 1) {
      for (let taken = 0; taken < steps; taken += 1) {
        await until(async () => (await agent.decide(step)).status === "acting");
      }
      await agent.decide(end);
    }
    played += times;
    await until(async () => (await trials("all=true")).length === played);
  }

  async function join(robot) {
    await agent.decide({ robot, state: HERE });
    await until(async () => (await hub.call("GET", `robots?search=${robot}`)).total > 0);
  }

  async function playGuided(robot, course = {}) {
    await join(robot);
    await hub.call("PUT", `robots/${robot}/guide`, { action: "left", for_ms: 600_000 });
    await play(robot, course);
  }

  const setStage = (stage) => hub.call("PUT", "stage", { stage });
  return { hub, agent, trials, play, playGuided, join, setStage };
}

/** A camera that sends its `poses` for a team ten times a second, until it is stopped. */
export function camera(t, hub, team, poses) {
  const tracker = {
    poses,
    send: (poses, events = []) =>
      hub.call("POST", "tracking", { team, frame: randomUUID(), poses, events }),
    stop: () => clearInterval(timer),
    start: () => (timer = setInterval(() => tracker.send(tracker.poses).catch(() => {}), 100)),
  };
  let timer;
  tracker.start();
  t.after(tracker.stop);
  return tracker;
}

/** Counts the page's requests whose address has `part`. */
export function countRequests(page, part) {
  const counter = { count: 0 };
  page.on("request", (request) => (counter.count += Number(request.url().includes(part))));
  return counter;
}

/** Waits until the page has asked for the fleet's results so many more times, a second apart. */
export async function afterPolls(page, polls) {
  const counter = countRequests(page, "/api/practice");
  await until(() => counter.count >= polls);
}

/** The cells of a table's rows, as text. */
export function rowsOf(scope) {
  return scope
    .locator("tbody tr")
    .evaluateAll((rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())),
    );
}

/** Waits until a table's column holds just these. */
export function untilColumn(scope, at, expected) {
  return until(
    async () => String((await rowsOf(scope)).map((row) => row[at])) === String(expected),
  );
}
