// Writing a rule on a card.

import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, logIn, press, readCard, region, sees, statusBar } from "./support/browser.js";
import { serve } from "./support/hub.js";
import { editor, openEditor, preview, save, tapFeature } from "./support/rules.js";
import { DOOR, OPEN, SHUT, UNCHECKED_WALL, WALL, WALL_LESSONS } from "./support/tasks.js";
import { until } from "./support/until.js";

const UPPER = "front, upper bound";

/** Three robots wait, at 0.3, 0.8 and 4 m from the wall. The editor is open on the first. */
async function atTheWall(t, options) {
  const hub = await serve(t, UNCHECKED_WALL);
  const agent = hub.agent();
  agent.see("r1", { front: 0.3, side: 1 });
  const page = await logIn(t, hub, options);
  await readCard(page);
  agent.see("r2", { front: 0.8, side: 1 });
  agent.see("r3", { front: 4, side: 1 });
  await until(async () => (await hub.call("GET", "status")).robots.waiting === 3);
  await openEditor(page);
  await tapFeature(page, "front");
  await answer(page, "turn");
  return { hub, agent, page };
}

/** Where a share of the slider's length lies on the screen. */
async function onRail(page, share) {
  const rail = page.locator(".rail");
  await rail.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const { x, y, width, height } = await rail.boundingBox();
  return { x: x + share * width, y: y + height / 2 };
}

test("a dragged bound is previewed, and the saved rule frees robots and can be undone", async (t) => {
  const { hub, agent, page } = await atTheWall(t);
  await sees(preview(page), "1 robot");
  const start = await onRail(page, 0.07);
  const end = await onRail(page, 0.2);
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(end.x, end.y, { steps: 5 });
  await sees(preview(page), "2 robots");
  await page.mouse.up();
  assert.deepEqual(await hub.rules(), []);

  const drafted = await page.locator(".draft").textContent();
  await save(page);
  const [rule] = await hub.untilRules("Whenever front is below 1 m, do turn.");
  assert.equal(drafted, rule.sentence);
  await sees(statusBar(page), "Freed 2 robots.");
  await agent.untilTold("r2", { do: "turn" });
  assert.deepEqual(await hub.lessons(), []);

  await page.keyboard.press("u");
  await sees(statusBar(page), "Undone");
  await agent.untilTold("r2", { status: "waiting" });
  await press(statusBar(page), "Bring back");
  await agent.untilTold("r2", { do: "turn" });
});

test("bounds are stepped and typed, and what is no range cannot be saved", async (t) => {
  const { hub, page } = await atTheWall(t);
  await page.getByRole("slider", { name: UPPER }).focus();
  for (const key of ["PageUp", "ArrowLeft"]) await page.keyboard.press(key);
  await sees(editor(page), "below 0.8 m");
  await page.getByLabel("Test of front").selectOption("is between");
  const lower = page.getByRole("textbox", { name: "front, lower bound" });
  for (const [text, problem] of [
    ["near", "Type a number for front"],
    ["0.9", "must be below the second"],
  ]) {
    await lower.fill(text);
    await sees(editor(page), problem);
    assert.ok(await page.getByRole("button", { name: "Save rule" }).isDisabled());
  }
  await lower.fill("0,51");
  await sees(editor(page), "does not cover the state on the card");
  await lower.fill("0.125");
  await sees(preview(page), "1 robot");
  await page.keyboard.press("Control+Enter");
  await hub.untilRules("Whenever front is at least 0.125 m and below 0.8 m, do turn.");
});

test("a finger drags a bound, with the preview in view", async (t) => {
  const phone = { viewport: { width: 360, height: 640 }, hasTouch: true };
  const { hub, page } = await atTheWall(t, phone);
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", await onRail(page, 0.07));
  for (const share of [0.3, 0.6, 0.9]) await touch("touchMove", await onRail(page, share));
  await sees(preview(page), "3 robots");
  const { y, height } = await preview(page).boundingBox();
  assert.ok(y >= 0 && y + height <= phone.viewport.height);
  await touch("touchEnd");
  await save(page);
  await hub.untilRules("Whenever front is below 4.5 m, do turn.");
});

test("a preview of an earlier draft is marked so, and nothing is saved on it", async (t) => {
  const { hub, page } = await atTheWall(t);
  await sees(preview(page), "1 robot");
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route(/dry_run/, (route) => held.then(() => route.continue()));
  await page.getByRole("textbox", { name: UPPER }).fill("5");
  await sees(editor(page), "Updating…");
  assert.equal(await preview(page).count(), 0);
  await page.keyboard.press("Control+Enter");
  release();
  await sees(preview(page), "3 robots");
  assert.deepEqual(await hub.rules(), []);
});

test("the card and the draft stay when the question is settled elsewhere", async (t) => {
  const { hub, page } = await atTheWall(t);
  await hub.teach({ state: { front: 0.3, side: 1 }, action: "stop" });
  await sees(region(page, "Question"), "Closed");
  await page.keyboard.press("n");
  await sees(preview(page), "1 lesson");
  await sees(region(page, "Lessons that it overrules"), "front 0.3 m");
  assert.equal((await readCard(page)).front, "0.3 m");
  await page.keyboard.press("Escape");
  await editor(page).waitFor({ state: "detached" });
  assert.equal((await readCard(page)).front, "0.3 m");
  assert.deepEqual(await hub.rules(), []);
});

test("a rule is pending until the hub has it, also through a reload", async (t) => {
  const { hub, page } = await atTheWall(t);
  const saving = /api\/rules\/[\w-]+$/;
  await page.route(saving, (route) => route.abort());
  await save(page);
  await sees(statusBar(page), "Pending");
  await page.reload();
  await sees(statusBar(page), "Pending");
  await page.unroute(saving);
  await sees(statusBar(page), "Saved");
  await hub.untilRules("Whenever front is below 0.35 m, do turn.");
});

test("a never is written on a check, and a suggested rule is taken only when asked for", async (t) => {
  const hub = await serve(t, WALL);
  await hub.call("POST", "imports?format=csv", WALL_LESSONS);
  hub.agent().see("r1", { front: 0.7, side: 2.5 });
  await hub.question(({ reason }) => reason === "check");
  const page = await logIn(t, hub);
  // Second looks may come first.
  await until(async () => {
    await readCard(page);
    const isCheck = await page.getByText("What should I have done here?").isVisible();
    if (!isCheck) await page.keyboard.press("n");
    return isCheck;
  });
  await openEditor(page);
  assert.equal(await region(page, "Suggested rules").count(), 0);
  await press(page, "Suggest a rule");
  const offer = region(page, "Suggested rules").getByRole("button").first();
  const offered = await offer.textContent();
  await offer.click();
  await sees(editor(page), /It agrees with \d+ lessons/);
  assert.equal(await page.locator(".draft").textContent(), offered);

  await press(page, "never do");
  await sees(editor(page), "Pick what a robot must never do");
  assert.ok(await editor(page).getByRole("button", { name: /^stop/ }).isDisabled());
  await answer(page, "forward");
  await save(page);
  await hub.untilRules(offered.replace("do turn", "never do forward"));
});

test("a rule from a card with an unknown covers that card, and names only what is tapped", async (t) => {
  const hub = await serve(t, DOOR);
  const agent = hub.agent();
  agent.see("r1", { ...OPEN, loaded: null });
  const page = await logIn(t, hub);
  await openEditor(page);
  await tapFeature(page, "door");
  await press(editor(page), "ajar");
  await answer(page, "go");
  await answer(page, "knock");
  await save(page);
  await hub.untilRules(
    "Whenever loaded is anything, even unknown and door is open or ajar, do go (or knock).",
  );
  await agent.untilTold("r1", { do: "go" });
  agent.see("r1", SHUT);
  await agent.untilTold("r1", { status: "waiting" });
});
