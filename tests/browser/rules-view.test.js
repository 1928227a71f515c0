// The Rules view, and rules in the other views.

import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, goTo, logIn, press, readCard, sees, statusBar } from "./support/browser.js";
import { serve } from "./support/hub.js";
import { contestedRule, editor, preview, save, tapFeature } from "./support/rules.js";
import { UNCHECKED_WALL } from "./support/tasks.js";

const NEAR = { when: [{ feature: "front", below: 1 }], action: "turn" };
const ALWAYS = { when: [], action: "forward" };
const NEAR_WORDS = "Whenever front is below 1 m, do turn.";
const ALWAYS_WORDS = "In any state, do forward.";

const row = (page, words) => page.locator(".listed-rule", { hasText: words });

async function withRules(t, ...rules) {
  const hub = await serve(t, UNCHECKED_WALL);
  for (const rule of rules) await hub.addRule(rule);
  const page = await logIn(t, hub);
  await goTo(page, "Rules");
  return { hub, page };
}

test("a rule that can never apply says so, until it is moved", async (t) => {
  const { hub, page } = await withRules(t, ALWAYS);
  await press(page, "Add a rule");
  await tapFeature(page, "front");
  await page.getByRole("textbox", { name: "front, upper bound" }).fill("1");
  await editor(page).getByRole("button", { name: "turn" }).click();
  await sees(editor(page), "It can never apply");
  await save(page);
  await press(row(page, NEAR_WORDS), "Move it before rule 1");
  await hub.untilRules(NEAR_WORDS, ALWAYS_WORDS);
  await page.getByRole("main").getByText("It can never apply").waitFor({ state: "detached" });

  await sees(statusBar(page), "Saved");
  await page.keyboard.press("u");
  await hub.untilRules(ALWAYS_WORDS, NEAR_WORDS);
  await press(row(page, NEAR_WORDS), "Move up");
  await page.locator(".listed-rule:first-child", { hasText: NEAR_WORDS }).waitFor();
  assert.equal(await row(page, NEAR_WORDS).locator(":focus").textContent(), "Move up");
  await press(row(page, NEAR_WORDS), "Move down");
  await hub.untilRules(ALWAYS_WORDS, NEAR_WORDS);
});

test("a rule keeps its place when it is changed, and when it is undone and brought back", async (t) => {
  const { hub, page } = await withRules(t, NEAR, ALWAYS);
  hub.agent().see("r1", { front: 1.5, side: 1 });
  await sees(row(page, ALWAYS_WORDS), /Made \d+ decision/);
  await press(row(page, NEAR_WORDS), "Change");
  await page.getByRole("textbox", { name: "front, upper bound" }).fill("2");
  await sees(preview(page), "100% of decisions");
  await save(page);
  await hub.untilRules(NEAR_WORDS.replace("1 m", "2 m"), ALWAYS_WORDS);
  await press(page, "Undo change");
  await hub.untilRules(NEAR_WORDS, ALWAYS_WORDS);
  await press(row(page, NEAR_WORDS), "Undo");
  await hub.untilRules(ALWAYS_WORDS);
  await press(statusBar(page), "Bring back");
  await hub.untilRules(NEAR_WORDS, ALWAYS_WORDS);
});

test("an edit that the hub refuses is shown with the cause", async (t) => {
  const { hub, page } = await withRules(t, NEAR, ALWAYS);
  await press(page, "Add a rule");
  await tapFeature(page, "side");
  await page.getByRole("textbox", { name: "side, upper bound" }).fill("1");
  await editor(page).getByRole("button", { name: "stop" }).click();
  await page.getByLabel("Put it before the other rules").check();
  // Another teacher undoes the first rule while this one is on its way.
  await page.route(/api\/rules\/[\w-]+$/, async (route) => {
    const { before } = route.request().postDataJSON();
    if (before) await hub.call("DELETE", `rules/${before}`);
    await route.continue();
  });
  await save(page);
  await sees(statusBar(page), "Refused");
  await sees(statusBar(page), "before");
  await press(statusBar(page), "Put it last");
  await hub.untilRules(ALWAYS_WORDS, "Whenever side is below 1 m, do stop.");
});

test("a contested rule shows the answers against it, and its narrower rule is taken", async (t) => {
  const { hub, page } = await withRules(t);
  await contestedRule(hub);
  await sees(page.getByRole("navigation").getByRole("link", { name: "Rules" }), "1");
  await sees(row(page, "Contested"), "4 answers for, 2 against");
  await sees(row(page, "Contested"), "front 0.5 m");
  const [{ narrower }] = await hub.rules();
  await sees(page, narrower.sentence);
  await press(page, "Use the narrower rule");
  const [rule] = await hub.untilRules(narrower.sentence);
  assert.equal(rule.contested, false);
});

test("an explanation names the rule that decides, and the never that binds", async (t) => {
  const never = { when: [{ feature: "side", below: 1 }], never: ["forward"] };
  const { page } = await withRules(t, never, NEAR);
  await goTo(page, "Policy");
  for (const name of ["front", "side"]) await page.getByRole("textbox", { name }).fill("0.5");
  await sees(page, `By rule 2: ${NEAR_WORDS}`);
  await sees(page, "Bound by rule 1: Whenever side is below 1 m, never do forward.");
  await page.getByRole("link", { name: "rule 2" }).click();
  await sees(page.locator(".wanted"), NEAR_WORDS);
});

test("rules that are undone with all newer lessons come back in their order", async (t) => {
  const { hub, page } = await withRules(t);
  await hub.teach({ state: { front: 4, side: 1 }, action: "forward" });
  const always = await hub.addRule(ALWAYS);
  await hub.addRule({ ...NEAR, before: always.id });
  await hub.teach({ state: { front: 0.1, side: 1 }, action: "stop", also: ["forward"] });
  await goTo(page, "Lessons");
  await sees(page, "CSV leaves rules out, and you have 2 rules");
  await press(page, "Undo all newer");
  await press(page, "Undo them");
  await sees(page, "Undid 1 lesson and 2 rules");
  await press(page, "Bring back");
  const [near] = await hub.untilRules(NEAR_WORDS, ALWAYS_WORDS);
  const [, exception] = await hub.lessons();
  assert.deepEqual(exception.also, ["forward"]);
  assert.ok(exception.revision > near.revision);
});

test("a viewer reads the rules, and can change none", async (t) => {
  const hub = await serve(t, UNCHECKED_WALL);
  await contestedRule(hub);
  await hub.addRule({ when: [{ feature: "front", from: 1 }], action: "stop" });
  hub.agent().see("r1", { front: null, side: 1 });
  const page = await logIn(t, hub, { token: hub.addToken("guest", "viewer") });
  await sees(page, "role rover");
  await page.keyboard.press("w");
  assert.equal(await editor(page).count(), 0);
  await goTo(page, "Rules");
  await sees(page, "A narrower rule that fits");
  await sees(page, "It can never apply");
  assert.equal(await page.getByRole("main").getByRole("button").count(), 0);
});

test("names that look like markup stay text in a rule", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const task = `
    name = "names"
    [roles.any]
    actions = ["wait", "${markup}"]
    while_waiting = "wait"
    observes = { "__proto__" = "bool", "${markup}" = { type = "choice", values = ["${markup}"] } }`;
  const hub = await serve(t, task);
  hub.agent().see("r1", { ["__proto__"]: true, [markup]: markup });
  const page = await logIn(t, hub);
  await readCard(page);
  await press(page, "Whenever…");
  for (const name of ["__proto__", markup]) await tapFeature(page, name);
  await answer(page, markup);
  await save(page);
  const words = `Whenever __proto__ is true and ${markup} is ${markup}, do ${markup}.`;
  await hub.untilRules(words);
  await goTo(page, "Rules");
  await press(row(page, words), "Change");
  await sees(editor(page), words);
  assert.equal(await page.locator("img:not([src='icon.svg'])").count(), 0);
});
