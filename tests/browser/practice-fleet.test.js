// The Practice view of a fleet, and what the other views say of it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, goTo, logIn, press, region, sees, setHidden } from "./support/browser.js";
import { afterPolls, chasers, countRequests, HERE, rowsOf, untilColumn } from "./support/chase.js";
import { until } from "./support/until.js";

/** After one guided trial, r1 catches slowly, r2 never, and r3 at once. */
async function practised(t, options) {
  const fleet = await chasers(t, options);
  await fleet.playGuided("r1", { reward: 1 });
  await fleet.setStage("practise");
  await fleet.play("r1", { steps: 4, reward: 50, action: "right", times: 2 });
  await fleet.play("r2", { steps: 7, reward: 0, goal: false });
  await fleet.play("r3", { steps: 1, reward: 20, action: "right" });
  return { ...fleet, page: await logIn(t, fleet.hub) };
}

function link(scope, name) {
  return scope.getByRole("link", { name, exact: true });
}

test("the fleet's results rank its robots, and the worst is a click away", async (t) => {
  const { hub, page, trials } = await practised(t);
  const ranking = region(page, "Ranking");
  await untilColumn(ranking, 1, ["r2", "r1", "r3"]);
  assert.deepEqual((await rowsOf(ranking))[1], ["2", "r1", "2 of 2", "4", "50"]);
  const results = region(page, "Results");
  assert.deepEqual(await results.locator("dd strong").allTextContents(), ["75%", "4", "30"]);
  await results.getByRole("img", { name: "Steps over 5 trials: from 4 to 1" }).waitFor();

  await link(page, "Worst: r2").click();
  await sees(page, "Rank 3 of 3");
  assert.equal(new URL(page.url()).hash, "#/practice/r2");
  await page.reload();
  await sees(region(page, "Now"), "Cut off.");
  await press(ranking, "Best first");
  await page.mouse.move(0, 0);
  await untilColumn(ranking, 1, ["r3", "r1", "r2"]);

  const [{ id }] = await trials("robot=r2");
  await hub.call("DELETE", `trials/${id}`);
  await untilColumn(ranking, 1, ["r3", "r1"]);
  await sees(results.locator("dd"), "100%");
  await hub.call("POST", `trials/${id}/redo`);
  await untilColumn(ranking, 1, ["r3", "r1", "r2"]);
});

test("a robot's page in Fleet leads to its practice, and one that has left keeps its history", async (t) => {
  const { agent, page, join, setStage } = await practised(t);
  await setStage("imitate");
  await goTo(page, "Fleet");
  await page.locator(".tile", { hasText: "r3" }).click();
  await link(page, "Its practice").click();
  await sees(region(page, "Guide"), "r3");

  agent.say({ robot: "r3", leave: true });
  await sees(region(page, "r3 is not connected"), "It has left");
  await untilColumn(region(page, "Trials"), 0, [5]);
  await region(page, "Q table").getByRole("cell", { name: "best" }).waitFor();
  // The list of robots may lag a moment behind the 404.
  await until(async () => {
    const asked = countRequests(page, "r3");
    await afterPolls(page, 4);
    return asked.count === 0;
  });
  await join("r3");
  await sees(region(page, "Guide"), "r3");
});

test("a key guides the robot that was just chosen, and leaving the view stops it", async (t) => {
  const { hub, agent } = await chasers(t);
  agent.see("r1", HERE);
  agent.see("r2", HERE);
  const page = await logIn(t, hub);
  const list = page.getByLabel("Robot", { exact: true });
  await list.focus();
  await list.selectOption("r2");
  await page.waitForURL("**/practice/r2");
  await sees(region(page, "Guide"), "r2");
  await list.focus();

  // A guide would lapse by itself after a while, so the test looks for the page's word to stop.
  const stops = async (leave) => {
    await answer(page, "left");
    await agent.untilTold("r2", { do: "left" });
    const stop = page.waitForRequest((request) => request.postDataJSON()?.for_ms === 0);
    await leave();
    assert.match((await stop).url(), /robots\/r2\/guide/);
    await agent.untilTold("r2", { reason: "unguided" });
  };
  await stops(() => setHidden(page, true));
  await setHidden(page, false);
  await stops(() => goTo(page, "Lessons"));
});

test("Is it done?, Lessons and Policy tell what practice has come to", async (t) => {
  const { page } = await practised(t);
  await goTo(page, "Is it done?");
  const role = region(page, "Role chaser");
  await sees(role, "1 guided trial and 4 practice trials");
  await sees(role, "75%");
  await link(role, "Worst: r2").waitFor();

  await goTo(page, "Lessons");
  await sees(region(page, "Trials"), "1 guided trial and 4 practice trials");
  await sees(page, "There are no lessons.");

  await goTo(page, "Policy");
  await sees(region(page, "Q table"), "overruled in 1 state");
  await press(region(page, "Q table"), "near no");
  await sees(region(page, "Try a state"), "Would do right");
  await sees(page, "By the table that r1 acts on. Before practice, it would do left.");
  await page.getByLabel("Robot", { exact: true }).selectOption("r2");
  await sees(page, "By the table that r2 acts on");
  await sees(region(page, "Try a state"), "Would do left");
});

test("a pooled robot chooses from the fleet's table, and its share is taken out and put back", async (t) => {
  const { hub, page } = await practised(t, { pooled: true });
  const table = region(page, "Q table");
  const pool = region(page, "Pool");
  await sees(table, "r1 chooses from the fleet's table");
  await sees(table, "4 practice trials of 3 robots");
  await sees(pool, "Nobody is left out.");
  await press(table, "Its own table");
  await sees(table, "2 practice trials ·");

  await press(table, "Take its share out");
  await sees(table, "Its share is taken out.");
  await sees(pool, "r1 is left out, because a teacher took its share out.");
  await sees(pool, "2 practice trials of 2 robots");
  await sees(region(page, "Ranking").getByRole("row", { name: "r1" }), "Taken out");
  assert.deepEqual((await hub.call("GET", "pool")).taken_out, ["r1"]);
  await press(pool, "Put back");
  await sees(pool, "4 practice trials of 3 robots");

  // Its own table says left.
  await goTo(page, "Policy");
  await page.getByLabel("Robot", { exact: true }).selectOption("r2");
  await sees(page, "By the table that r2 acts on");
  await sees(region(page, "Try a state"), "Would do right");
});
