import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import {
  answer,
  goTo,
  logIn,
  newTab,
  press,
  readCard,
  region,
  sees,
  visit,
} from "./support/browser.js";
import { serve, simulateAndOpen } from "./support/hub.js";
import { DOOR, OPEN, SHUT } from "./support/tasks.js";

test("a login link leaves its token in no address, and the page asks no other host", async (t) => {
  const hub = await serve(t, DOOR);
  const page = await logIn(t, hub);
  assert.equal(page.url(), `${hub.url}/`);
  const history = await page.evaluate(() => window.navigation.entries().map(({ url }) => url));
  assert.deepEqual(history, [`${hub.url}/`]);

  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  page.on("websocket", (socket) => asked.push(socket.url().replace("ws", "http")));
  await page.reload();
  await sees(page, "No robot is connected");
  assert.ok(asked.includes(`${hub.url}/api/live`));
  assert.deepEqual(
    asked.filter((url) => url.includes(hub.token) || !url.startsWith(hub.url)),
    [],
  );
});

test("the address that the hub opens logs one browser in, and no second", async (t) => {
  const link = await simulateAndOpen(t, "ball-sorting");
  const page = await visit(t, link);
  await sees(page, "What should I do now?");
  assert.ok(!page.url().includes("code"));
  await sees(await visit(t, link), "works only once");
});

test("a wrong token is refused in words, a pasted link logs in, and logging out forgets it", async (t) => {
  const hub = await serve(t, DOOR);
  const page = await visit(t, `${hub.url}/#token=wrong`);
  await sees(page, "The hub refused your token");
  await page.getByLabel("Link or token").fill(` ${hub.url}/#token=${hub.token} `);
  await press(page, "Log in");
  await press(page, "Settings");
  await press(page, "Log out");
  await sees(page, "Log in to Tutela");
  assert.deepEqual(
    await page.evaluate(() => Object.values(localStorage).filter((v) => v.length > 20)),
    [],
  );
});

test("a wrong link leaves a good login alone, and logging out ends every tab", async (t) => {
  const hub = await serve(t, DOOR);
  const page = await logIn(t, hub);
  const other = await newTab(page, `${hub.url}/#token=wrong`);
  await sees(other, "You are still logged in as owner");
  await press(page, "Settings");
  await press(page, "Log out");
  await sees(other, "Log in to Tutela");
});

test("a viewer sees questions and lessons, and holds and teaches nothing", async (t) => {
  const hub = await serve(t, DOOR);
  await hub.teach({ state: SHUT, action: "knock" });
  hub.agent().see("r1", OPEN);
  const page = await logIn(t, hub, { token: hub.addToken("guest", "viewer") });
  const writes = [];
  page.on("request", (request) => request.method() !== "GET" && writes.push(request.url()));
  await sees(region(page, "Question"), "What should I do now?");
  for (const key of ["2", "p"]) await page.keyboard.press(key);
  await goTo(page, "Lessons");
  await sees(page, "door shut");
  assert.equal(await page.getByRole("button", { name: /Undo|Import|Pause/ }).count(), 0);
  assert.deepEqual(writes, []);
});

test("another site in the teacher's browser can neither read nor teach", async (t) => {
  const hub = await serve(t, DOOR);
  const site = createServer((_, response) => response.end("<!doctype html>")).listen(
    0,
    "127.0.0.1",
  );
  t.after(() => site.close());
  await once(site, "listening");
  const teacher = await logIn(t, hub);
  const other = await teacher.context().newPage();
  await other.goto(`http://127.0.0.1:${site.address().port}/`);

  const lesson = { id: randomUUID(), state: OPEN, action: "go" };
  const outcomes = await other.evaluate(
    async ([url, lesson]) => {
      const body = JSON.stringify(lesson);
      const ask = (path, request) =>
        fetch(`${url}/api/${path}`, { credentials: "include", ...request }).then(
          ({ type }) => type,
          () => "blocked",
        );
      const socket = new WebSocket(`${url.replace("http", "ws")}/api/live`, ["tutela"]);
      const live = new Promise((resolve) => {
        socket.onmessage = () => resolve("read");
        socket.onclose = () => resolve("blocked");
      });
      const frame = Object.assign(document.createElement("iframe"), { src: url });
      await new Promise((resolve) => (document.body.appendChild(frame).onload = resolve));
      return [
        await ask("lessons"),
        await ask(`lessons/${lesson.id}`, { method: "PUT", body }),
        await ask("imports?format=jsonl", { method: "POST", body, mode: "no-cors" }).then(
          () => "sent",
        ),
        await live,
      ];
    },
    [hub.url, lesson],
  );
  assert.deepEqual(outcomes, ["blocked", "blocked", "sent", "blocked"]);
  assert.deepEqual(await hub.lessons(), []);
  assert.equal(await other.frames()[1].locator("#app").count(), 0);
});

test("names that look like markup, formulas or patterns stay text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const hub = await serve(
    t,
    `
    name = "${markup}"
    description = "${markup}"
    [roles."a.b.*"]
    actions = ["=1+1", "${markup}"]
    while_waiting = "=1+1"
    observes = { "__proto__" = "bool", "${markup}" = { type = "choice", values = ["${markup}"] } }
  `,
  );
  const robot = `cell/${markup}?#%`;
  const state = { ["__proto__"]: true, [markup]: markup };
  hub.agent().see(robot, state, { context: markup, team: markup });
  const page = await logIn(t, hub);
  const staysText = async (text) => {
    await sees(page.getByRole("main"), text);
    assert.equal(await page.locator("img:not([src='icon.svg'])").count(), 0);
  };

  assert.equal((await readCard(page))[markup], markup);
  await staysText(robot);
  await answer(page, markup);
  assert.deepEqual((await hub.untilTaught(markup))[0].state, state);
  for (const [view, text] of [
    ["Lessons", markup],
    ["History", markup],
    ["Policy", "=1+1"],
    ["Is it done?", "a.b.*"],
    ["Fleet", robot],
  ]) {
    await goTo(page, view);
    await staysText(text);
  }
  await page.getByRole("link", { name: robot }).click();
  await sees(region(page, "Timeline"), markup);
  await staysText(robot);
});
