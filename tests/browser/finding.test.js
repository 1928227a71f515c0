import assert from "node:assert/strict";
import { test } from "node:test";

import { goTo, justWatch, logIn, press, readCard, region, sees } from "./support/browser.js";
import { serve, simulate } from "./support/hub.js";
import { DOOR, OPEN, SHUT } from "./support/tasks.js";
import { until } from "./support/until.js";

/** Waits until the list of robots starts with these. */
function lists(page, ...names) {
  const tiles = region(page, "Robots").locator(".tile strong");
  return until(async () => {
    return String((await tiles.allTextContents()).slice(0, names.length)) === String(names);
  });
}

test("robots are searched, filtered and paged in natural order, and the address keeps the place", async (t) => {
  const page = await logIn(t, await simulate(t, "ball-sorting", "--robots", "300"));
  await sees(region(page, "Fleet"), "300 waiting");
  await goTo(page, "Fleet");
  await lists(page, "a-1", "a-2", "a-3");
  await page.getByLabel("Role", { exact: true }).selectOption("b");
  await lists(page, "b-1", "b-2");
  await press(page, "Next");
  await lists(page, "b-49", "b-50");
  await page.reload();
  await lists(page, "b-49", "b-50");
  await page.getByRole("link", { name: "b-50" }).click();
  await page.getByRole("link", { name: "All robots" }).click();
  await lists(page, "b-49", "b-50");
  await press(page, "Previous");
  await lists(page, "b-1", "b-2");

  await page.getByLabel("Robot's name").fill("B-14");
  await lists(page, "b-14", "b-140", "b-141");
  await sees(region(page, "Robots"), "11 robots");
  await page.getByLabel("Status").selectOption("offline");
  await sees(page, "No robot matches");
});

test("a lesson is found by what its row shows, also after a reload", async (t) => {
  const hub = await serve(t, DOOR.replace("loaded =", '"has load" ='));
  await hub.teach({ state: { door: "open", "has load": true }, action: "go" });
  await hub.teach({ state: { door: "shut", "has load": false }, action: "knock" });
  const page = await logIn(t, hub);
  await goTo(page, "Lessons");
  const actions = region(page, "Live lessons").locator(".lesson p > strong");
  const shows = (action) => until(async () => String(await actions.allTextContents()) === action);
  for (const [search, action] of [
    ["has load", "go"],
    ["has load=no", "knock"],
    ["has load=yes", "go"],
    ["door shut", "knock"],
  ]) {
    await page.getByLabel("Search").fill(search);
    await shows(action);
  }
  await page.reload();
  await shows("knock");
  assert.equal(await page.getByLabel("Search").inputValue(), "door shut");
});

test("a role with 24 numbers and 10,000 lessons can be searched, read and taught", async (t) => {
  const names = Array.from({ length: 24 }, (_, at) => `sonar_${at + 1}`);
  const hub = await serve(
    t,
    `name = "wide"
    [roles.rover]
    actions = ["stop", "forward", "turn"]
    while_waiting = "stop"
    [roles.rover.observes]
    ${names.map((name) => `${name} = { type = "number", min = 0, max = 5, unit = "m" }`).join("\n")}`,
  );
  let seed = 1;
  const reading = () =>
    Math.round(((seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff) * 5000) / 1000;
  const rows = Array.from({ length: 10_000 }, () => names.map(reading));
  const lines = rows.map((row) => [...row, row[18] < 2 ? "turn" : "forward"]);
  await hub.call("POST", "imports?format=csv", [[...names, "action"], ...lines].join("\n"));

  const page = await logIn(t, hub);
  await goTo(page, "Lessons");
  const list = region(page, "Live lessons");
  await sees(list, "10,000 lessons");
  const firsts = await list.locator(".line span:first-child").allTextContents();
  const clear = rows
    .slice(-50)
    .reverse()
    .map((row) => Math.abs(row[18] - 2) > 0.5);
  assert.equal(firsts.length, 50);
  assert.deepEqual(
    firsts.filter((words, at) => clear[at] && !words.startsWith("sonar_19 ")),
    [],
  );

  const sought = `sonar_23 ${rows[7][22]} m sonar_12=${rows[7][11]}`;
  await page.getByLabel("Search").fill(sought);
  await until(async () => (await list.getByRole("listitem").count()) === 1);
  await sees(list, `sonar_23 ${rows[7][22]} m`);

  const state = Object.fromEntries(names.map((name, at) => [name, at === 3 ? null : rows[0][at]]));
  hub.agent().see("r1", state);
  const { id } = await hub.question(({ reason }) => reason === "missing");
  await justWatch(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await goTo(page, "Teach");
  const card = await readCard(page);
  assert.deepEqual([Object.keys(card), card.sonar_4], [names, "unknown"]);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360));
  await page.getByRole("button", { name: "turn" }).click();
  await until(async () => (await hub.call("GET", "status")).lessons === 10_001);
  await until(async () => !(await hub.call("GET", "questions")).questions.some((q) => q.id === id));
});

test("a mistyped robot's name gets a warning before anything is taught to it", async (t) => {
  const hub = await serve(t, DOOR.replace("while_waiting", 'policy = "own"\nwhile_waiting'));
  hub.agent().see("porter-1", OPEN);
  await hub.question(() => true);
  const page = await logIn(t, hub);
  await goTo(page, "Policy");
  await page.getByLabel("Robot", { exact: true }).fill("portr-1");
  await sees(page, "The hub knows no robot named “portr-1”.");
  await page.getByLabel("Robot", { exact: true }).fill("porter-1");
  await page.getByText("knows no robot").waitFor({ state: "detached" });
});

test("an import says when the file's own roles overrule the chosen one", async (t) => {
  const hub = await serve(
    t,
    DOOR + DOOR.slice(DOOR.indexOf("[roles")).replaceAll("porter", "guard"),
  );
  const line = JSON.stringify({ role: "porter", state: SHUT, action: "knock" });
  const page = await logIn(t, hub);
  await goTo(page, "Lessons");
  await page.getByLabel("A CSV or JSON Lines file").setInputFiles(hub.write("one.jsonl", line));
  await region(page, "Import").getByRole("combobox").selectOption("guard");
  await press(page, "Dry run");
  await sees(page, "lines that name another keep it (1 in this file)");
});
