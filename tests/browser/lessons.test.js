import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import {
  answer,
  goTo,
  logIn,
  press,
  readCard,
  region,
  sees,
  statusBar,
} from "./support/browser.js";
import { serve } from "./support/hub.js";
import { AJAR, DOOR, OPEN, SHUT, UNCHECKED_WALL } from "./support/tasks.js";
import { until } from "./support/until.js";

const TWO_ANSWERS = "door,loaded,action\nshut,true,knock\nshut,true,wait\n";

async function atLessons(t, ...lessons) {
  const hub = await serve(t, DOOR);
  for (const [state, action] of lessons) await hub.teach({ state, action });
  const page = await logIn(t, hub);
  await goTo(page, "Lessons");
  return { hub, page, rows: region(page, "Live lessons").getByRole("listitem") };
}

test("a lesson is found by search, undone, and brought back", async (t) => {
  const { hub, page, rows } = await atLessons(t, [OPEN, "go"], [SHUT, "knock"], [AJAR, "wait"]);
  await page.getByLabel("Search").fill("door=shut");
  await until(async () => (await rows.count()) === 1);
  await press(rows, "Undo");
  await hub.untilTaught("go", "wait");
  await sees(page, "No lesson matches");
  await press(statusBar(page), "Bring back");
  await hub.untilTaught("go", "knock", "wait");
});

test("everything since a revision is undone, and can be brought back", async (t) => {
  const { hub, page, rows } = await atLessons(t, [OPEN, "go"], [SHUT, "knock"], [AJAR, "wait"]);
  await press(rows.filter({ hasText: "door open" }), "Undo all newer");
  await sees(statusBar(page), "This would undo 2 lessons");
  await hub.untilTaught("go", "knock", "wait");
  await press(statusBar(page), "Undo them");
  await sees(statusBar(page), "Undid 2 lessons");
  await hub.untilTaught("go");
  await press(page, "Bring back");
  await hub.untilTaught("go", "knock", "wait");
});

test("a file is refused by row, tried dry, imported, exported and undone", async (t) => {
  const { hub, page } = await atLessons(t, [AJAR, "wait"]);
  const choose = (name, rows) =>
    page
      .getByLabel("A CSV or JSON Lines file")
      .setInputFiles(hub.write(name, `door,loaded,action\n${rows}`));

  await choose("bad.csv", "open,true,go\nshut,true,fly\n");
  await press(page, "Import");
  await sees(page, /Nothing was imported.*3.*fly/s);
  await choose("good.csv", "open,true,go\nshut,true,knock\n");
  await press(page, "Dry run");
  await sees(page, "Would add 2 lessons");
  await hub.untilTaught("wait");
  await press(page, "Import");
  await hub.untilTaught("wait", "go", "knock");

  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "CSV")]);
  assert.equal(download.suggestedFilename(), "door-lessons.csv");
  assert.match(readFileSync(await download.path(), "utf8"), /shut,true,knock/);
  await press(page, "Undo import");
  await hub.untilTaught("wait");
  await press(page, "Bring back");
  await sees(statusBar(page), "Brought back 2 lessons");
});

test("contradicting lessons stand side by side, and one click settles them", async (t) => {
  const { hub, page } = await atLessons(t);
  await hub.call("POST", "imports?format=csv", TWO_ANSWERS);
  await goTo(page, "Contradictions");
  await page.getByRole("button", { name: "wait is right" }).waitFor();
  await press(page, "knock is right");
  await until(async () => (await hub.lessons()).every(({ action }) => action === "knock"));
  await sees(page, "No lesson contradicts another");
});

test("a disputed question shows both sides, and its answer settles them", async (t) => {
  const hub = await serve(t, DOOR);
  await hub.call("POST", "imports?format=csv", TWO_ANSWERS);
  const agent = hub.agent();
  agent.see("r1", SHUT);
  const page = await logIn(t, hub);
  await readCard(page);
  assert.equal(await region(page, "Question").getByText("imported by").count(), 2);
  await answer(page, "knock");
  await agent.untilTold("r1", { do: "knock" });
});

test("a state whose answer keeps changing is put down to a missing feature", async (t) => {
  const { hub, page } = await atLessons(t);
  let replaces = [];
  for (const action of ["go", "wait", "go", "wait", "go"]) {
    replaces = [(await hub.teach({ state: AJAR, action, replaces })).id];
  }
  await goTo(page, "Contradictions");
  await sees(page, "A feature is probably missing");
  await press(page, "go is right");
  await sees(page, "No lesson contradicts another");
  await hub.untilTaught("go");
});

test("thirty contested states can all be settled, and no lesson is added", async (t) => {
  const hub = await serve(t, UNCHECKED_WALL);
  const rows = Array.from({ length: 30 }, (_, at) =>
    ["turn", "stop", "turn"].map((action) => `${at / 10},5,${action}`),
  );
  await hub.call("POST", "imports?format=csv", ["front,side,action", ...rows.flat()].join("\n"));
  const page = await logIn(t, hub);
  await goTo(page, "Contradictions");
  for (let settled = 0; settled < 30; settled++) {
    const card = page.locator(".dispute", {
      has: page.getByText(`${settled / 10} m`, { exact: true }),
    });
    await press(
      card.filter({ hasNotText: "feature is probably missing" }).first(),
      "turn is right",
    );
    await until(async () => (await hub.lessons()).length === 89 - settled);
  }
  await sees(page, "No lesson contradicts another");
  await page.getByRole("link", { name: "Contradictions", exact: true }).waitFor();
});

test("settling a contradiction leaves the state's second choice alone", async (t) => {
  const { hub, page } = await atLessons(t);
  await hub.teach({ state: SHUT, action: "wait", allowed: ["wait"] });
  await hub.call("POST", "imports?format=csv", "door,loaded,action\nshut,true,knock\nshut,true,go");
  await goTo(page, "Contradictions");
  await press(page, "knock is right");
  await hub.untilTaught("wait", "knock");
});

test("a refused file is mended, chosen again and imported", async (t) => {
  const { hub, page } = await atLessons(t);
  const input = page.getByLabel("A CSV or JSON Lines file");
  const choose = async (action) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), input.click()]);
    // A browser reports a choice only if it differs from what the field holds.
    assert.equal(await input.inputValue(), "");
    await chooser.setFiles(hub.write("mine.csv", `door,loaded,action\nopen,true,${action}\n`));
    await press(page, "Import");
  };
  await choose("fly");
  await sees(page, "Nothing was imported");
  await choose("go");
  await hub.untilTaught("go");
});
