import assert from "node:assert/strict";
import { test } from "node:test";

import {
  answer,
  ANSWERABLE,
  goTo,
  logIn,
  readCard,
  region,
  sees,
  statusBar,
} from "./support/browser.js";
import { simulate } from "./support/hub.js";
import { until } from "./support/until.js";

function rightAction(role, yes) {
  const [own, other] = role === "a" ? ["red", "blue"] : ["blue", "red"];
  if (yes(own)) return "sort_left";
  if (yes(other)) return "pass";
  if (yes("yellow")) return yes("teammate_empty") ? "pass" : "sort_right";
  return "wait";
}

/** What the card shows is all that this teacher knows. */
async function answerCard(page, change = (action) => action) {
  const state = await readCard(page);
  const [, role] = /role (\w)/.exec(await region(page, "Question").locator(".asker").textContent());
  await answer(page, change(rightAction(role, (name) => state[name] === "yes")));
}

/** Waits for `expected`, and answers the second looks that fill any lull of 8 s before it. */
async function confirmUntil(page, expected) {
  const secondLook = page.getByRole("heading", { name: "What is right here?" });
  const open = region(page, "Question").filter({ has: secondLook }).locator(ANSWERABLE);
  for (;;) {
    await expected.or(open).first().waitFor();
    if ((await open.count()) === 0) return;
    await answerCard(page);
    await sees(statusBar(page), "Confirmed");
  }
}

/** Waits for the card of a robot's question. */
function nextQuestion(page) {
  const card = region(page, "Question").filter({ hasNotText: "What is right here?" });
  return confirmUntil(page, card.locator(ANSWERABLE));
}

test("the first screen tells the task, and shows B's seven balls and A's one", async (t) => {
  const page = await logIn(t, await simulate(t, "ball-sorting"));
  await sees(page, "Two robots sort the balls");
  await sees(page, "What should I do now?");
  await sees(page, "Put the ball on the teammate's ramp");
  const stations = region(page, "Question").locator(".stations svg");
  await stations.first().waitFor();
  const balls = await stations.evaluateAll((all) =>
    all.map((one) => one.querySelectorAll(".ball").length),
  );
  assert.deepEqual(balls, [1, 7]);
  await until(async () => (await page.title()).startsWith("(2) "));
});

test("a question whose robot has moved on is drawn from its state, and its answer frees nobody", async (t) => {
  const hub = await simulate(t, "ball-sorting");
  const red = await hub.question(({ role }) => role === "a");
  const overtaken = await hub.question(({ role }) => role === "b");
  await hub.teach({ role: "a", state: red.state, action: "sort_left" });
  await hub.question(({ id, waiting }) => id === overtaken.id && waiting === 0);
  const page = await logIn(t, hub);
  await page.getByRole("img", { name: "b-1:" }).first().waitFor();
  await until(async () => {
    const { yellow, teammate_empty } = await readCard(page);
    if (yellow === "yes" && teammate_empty === "no") return true;
    const state = await region(page, "Question").locator(".state").elementHandle();
    await page.keyboard.press("n");
    await state.waitForElementState("hidden");
  });
  await sees(page, "The robot has moved on");
  await page.getByRole("img", { name: "b: yellow on the ramp" }).waitFor();
  await answer(page, "sort_right");
  await sees(statusBar(page), "Saved");
  assert.doesNotMatch(await statusBar(page).textContent(), /Freed/);
});

test("the whole task is taught by keyboard, through a wrong answer and a hub restart", async (t) => {
  const hub = await simulate(t, "ball-sorting");
  const page = await logIn(t, hub);

  await answerCard(page, () => "wait");
  await sees(statusBar(page), "Saved");
  await page.keyboard.press("u");
  await sees(statusBar(page), "Undone");
  assert.deepEqual(await hub.lessons(), []);

  for (let taught = 1; taught <= 16; taught++) {
    await nextQuestion(page);
    await answerCard(page);
    await until(async () => (await hub.lessons()).length === taught);
    if (taught !== 2) continue;
    await readCard(page);
    await hub.kill();
    await sees(page, "Connection lost");
    await hub.start();
    await page.getByText("Connection lost").waitFor({ state: "detached" });
  }

  for (const { role, state, action } of await hub.lessons()) {
    assert.equal(
      action,
      rightAction(role, (name) => state[name]),
    );
  }
  await confirmUntil(page, page.getByText("No questions"));
  assert.equal((await hub.lessons()).length, 16);
  await page.getByRole("img", { name: /alone after 16 lessons/ }).waitFor();

  await goTo(page, "Fleet");
  await page.locator(".tile").first().click();
  await until(async () => (await page.locator(".timeline .names strong").count()) === 2);
  await sees(region(page, "Timeline"), "alone");
  await sees(region(page, "Timeline"), "shared state");
});

test("a large fleet shows at a glance, and any one robot on demand", async (t) => {
  const hub = await simulate(t, "ball-sorting", "--robots", "1000");
  const page = await logIn(t, hub);
  await sees(region(page, "Fleet"), "1,000 waiting");
  await answerCard(page);
  await sees(statusBar(page), /Freed [1-9]\d+ robots/);

  const { name } = (await hub.call("GET", "robots?limit=200")).robots.at(-1);
  await goTo(page, "Fleet");
  await sees(region(page, "Role a"), "500 robots");
  await page.getByLabel("Robot's name").fill(name);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name }).waitFor();
  await page.getByRole("img", { name: `${name}:` }).waitFor();
});
