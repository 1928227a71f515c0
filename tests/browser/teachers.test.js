// Two teachers at one hub.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  answer,
  goTo,
  logIn,
  press,
  readCard,
  region,
  sees,
  setHidden,
  statusBar,
} from "./support/browser.js";
import { serve } from "./support/hub.js";
import { AJAR, DOOR, OPEN, SHUT } from "./support/tasks.js";
import { until } from "./support/until.js";

const event = (page, words) =>
  page.getByRole("main").getByRole("listitem").filter({ hasText: words });

function logInAs(t, hub, name) {
  return logIn(t, hub, { token: hub.addToken(name, "teacher") });
}

test("a teacher whose tab was hidden learns who has the question, and who answered it", async (t) => {
  const hub = await serve(t, DOOR);
  hub.agent().see("r1", OPEN);
  const ann = await logInAs(t, hub, "ann");
  await readCard(ann);
  await setHidden(ann, true);
  const bob = await logInAs(t, hub, "bob");
  assert.equal((await readCard(bob)).door, "open");

  await setHidden(ann, false);
  await sees(region(ann, "Question"), "bob has this question now");
  await answer(bob, "go");
  await sees(region(ann, "Question"), "bob has answered this");
  await answer(ann, "go");
  await sees(statusBar(ann), "Confirmed");
  await hub.untilTaught("go");
  await bob.keyboard.press("u");
  await hub.untilTaught();
});

test("the foot follows when another teacher undoes an answer, and brings it back", async (t) => {
  const hub = await serve(t, DOOR);
  hub.agent().see("r1", OPEN);
  const ann = await logInAs(t, hub, "ann");
  await answer(ann, "go");
  const [lesson] = await hub.untilTaught("go");
  await hub.teach({ state: SHUT, action: "knock" });
  await hub.call("POST", "undo", { since: 0 });
  await sees(statusBar(ann), "Undone by owner");
  await press(statusBar(ann), "Bring back");
  assert.deepEqual(await hub.untilTaught("go"), [lesson]);
  await hub.teach({ state: OPEN, action: "wait", replaces: [lesson.id] });
  await sees(statusBar(ann), "Replaced");
});

test("one teacher's undo of a correction is taken back by another, later and exactly", async (t) => {
  const hub = await serve(t, DOOR);
  await hub.teach({ state: AJAR, action: "wait" });
  const slip = await hub.teach({ state: OPEN, action: "knock" });
  await hub.teach({ state: SHUT, action: "knock" });
  await hub.teach({ state: OPEN, action: "go", replaces: [slip.id] });
  const before = await hub.lessons();

  const ann = await logInAs(t, hub, "ann");
  await goTo(ann, "Lessons");
  await press(event(ann, "door shut"), "Undo all newer");
  await press(statusBar(ann), "Undo them");
  await hub.untilTaught("wait", "knock", "knock");
  await press(ann, "Pause all");
  await sees(ann, "The fleet is paused");
  await statusBar(ann).getByRole("button", { name: "Bring back" }).waitFor();
  await ann.close();

  const bob = await logInAs(t, hub, "bob");
  await goTo(bob, "History");
  await sees(event(bob, "Paused the fleet"), "ann");
  await press(event(bob, "Undid 1 lesson"), "Bring back");
  await sees(event(bob, "Undid 1 lesson"), "Since brought back");
  await sees(event(bob, "Brought back 1 lesson"), "bob");
  assert.deepEqual(await hub.lessons(), before);
  await until(async () => (await hub.call("GET", "disputes")).total === 0);
});
