import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";

import { answer, goTo, logIn, press, readCard, sees, statusBar, visit } from "./support/browser.js";
import { serve, simulate } from "./support/hub.js";
import { contestedRule, openEditor, preview, tapFeature } from "./support/rules.js";
import { WALL, WALL_LESSONS } from "./support/tasks.js";
import { until } from "./support/until.js";

const PHONE = { width: 360, height: 740 };

/** Scans what is on show in light and dark, on a desk and on a phone. */
async function scan(page, name) {
  await page.evaluate(axe.source);
  const desk = page.viewportSize();
  for (const [colorScheme, viewport] of [
    ["light", PHONE],
    ["dark", PHONE],
    ["dark", desk],
    ["light", desk],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    const { violations } = await page.evaluate(() =>
      window.axe.run({ resultTypes: ["violations"] }),
    );
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      );
    const where = `${name}, ${colorScheme}, ${viewport.width} wide`;
    assert.deepEqual(serious, [], where);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(width <= viewport.width, `${where}: scrolls sideways`);
  }
}

test("no view of ball sorting has a serious fault of accessibility", async (t) => {
  const hub = await simulate(t, "ball-sorting", "--communication", "active");
  const page = await logIn(t, hub);
  await readCard(page);
  await answer(page, "sort_left");
  await sees(statusBar(page), "Freed");
  await readCard(page);
  await scan(page, "Teach");

  await press(page, "Pause all");
  await sees(page, "The fleet is paused");
  for (const [view, text] of [
    ["Lessons", "taught by"],
    ["Policy", "Would"],
    ["History", "Paused the fleet"],
    ["Is it done?", "Not yet"],
    ["Fleet", "paused"],
  ]) {
    await goTo(page, view);
    await sees(page.getByRole("main"), text);
    await scan(page, view);
  }
  await page.locator(".tile").first().click();
  await press(page, "Step back");
  await sees(page, "Would");
  await press(page, "Settings");
  await scan(page, "a robot");
  await hub.kill();
  await sees(page, "Connection lost");
  await scan(page, "offline");
});

test("nor has the map, a contradiction or the login", async (t) => {
  const hub = await serve(t, WALL);
  await hub.call("POST", "imports?format=csv", `${WALL_LESSONS}\n1,2.5,stop`);
  const page = await logIn(t, hub);
  for (const [view, text] of [
    ["Teach", "No robot"],
    ["Policy", "front (m)"],
    ["Contradictions", "is right"],
  ]) {
    await goTo(page, view);
    await sees(page.getByRole("main"), text);
    if (view === "Policy") await page.locator(".map").waitFor();
    await scan(page, view);
  }
  const stranger = await visit(t, `${hub.url}/#token=wrong`);
  await sees(stranger, "refused");
  await scan(stranger, "login");
});

test("the rule editor and the Rules view have no serious fault of accessibility", async (t) => {
  const hub = await serve(t, WALL);
  await contestedRule(hub);
  await hub.addRule({ when: [{ feature: "front", from: 1 }], action: "stop" });
  hub.agent().see("r1", { front: 0.7, side: null });
  await hub.question(({ waiting }) => waiting === 1);
  const page = await logIn(t, hub);
  await openEditor(page);
  await tapFeature(page, "front");
  await page.getByLabel("Test of front").selectOption("is between");
  await answer(page, "stop");
  await press(page, "Suggest a rule");
  await sees(preview(page), "robot");
  await scan(page, "the rule editor");
  await goTo(page, "Rules");
  await sees(page, "Contested");
  await scan(page, "Rules");
});

test("the practice view has no serious fault of accessibility", async (t) => {
  const hub = await simulate(
    t,
    "soccer",
    "--robots",
    "3",
    "--teacher",
    "script",
    "--steps",
    "1000000",
  );
  await until(async () => (await hub.call("GET", "practice")).ranked === 3);
  await hub.call("PUT", "pause", { paused: true });
  await hub.call("PUT", "stage", { stage: "imitate" });
  const page = await logIn(t, hub);
  await sees(page, "the robot's choice");
  await page.getByRole("button", { name: "Replay" }).first().waitFor();
  await sees(page, "Worst first");
  await scan(page, "Practice");
  await goTo(page, "Policy");
  await sees(page, "the robot's choice");
  await scan(page, "Policy");
});
