import assert from "node:assert/strict";
import { test } from "node:test";

import { logIn, press, sees, visit } from "./support/browser.js";
import { serve } from "./support/hub.js";
import { DOOR, OPEN, SHUT } from "./support/tasks.js";

/** A hub that has been restored to before two lessons and an undo, which its agent holds. */
async function restored(t) {
  const hub = await serve(t, DOOR);
  const viewer = hub.addToken("ada", "viewer");
  const restore = hub.backUp();
  const agent = hub.agent();
  const undone = await hub.teach({ state: SHUT, action: "go" });
  await hub.call("DELETE", `lessons/${undone.id}`);
  await hub.teach({ state: OPEN, action: "go" });
  agent.see("r1", OPEN);
  await agent.untilTold("r1", { do: "go", revision: 3 });
  await restore();
  return { hub, agent, viewer };
}

test("a restored hub says what it lacks, and its owner alone can take that back", async (t) => {
  const { hub, agent, viewer } = await restored(t);
  const watcher = await visit(t, `${hub.url}/#token=${viewer}`);
  await sees(watcher, "2 lessons, 1 undo");
  assert.equal(await watcher.getByRole("button", { name: "Take back" }).count(), 0);

  const page = await logIn(t, hub);
  await sees(page, "held by the agent “owner” (r1)");
  await press(page, "Take back");
  await sees(page, "Took back 2 lessons, 1 undo.");
  await hub.untilTaught("go");
  await agent.untilTold("r1", { do: "go", connected: true });
  await page.getByText("This hub has lost part of its log").waitFor({ state: "detached" });
});

test("a discard takes two presses", async (t) => {
  const { hub, agent } = await restored(t);
  const page = await logIn(t, hub);
  await press(page, "Discard…");
  await sees(page, "this cannot be undone");
  await press(page, "Discard for good");
  await agent.untilTold("r1", { status: "waiting", connected: true });
});
