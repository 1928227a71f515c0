import { test } from "node:test";

import { logIn, press, region, sees } from "./support/browser.js";
import { serve } from "./support/hub.js";

const CONVOY = `
name = "convoy"

[roles.scout]
actions = ["look"]
while_waiting = "look"
shares = ["blocked"]
observes = { blocked = "bool" }

[roles.carrier]
actions = ["stop", "drive"]
while_waiting = "stop"
hears = { blocked = { role = "scout", feature = "blocked" } }
`;

test("a question links to a silent teammate, and retiring it there frees the team", async (t) => {
  const hub = await serve(t, CONVOY);
  await hub.teach({ role: "scout", state: { blocked: false }, action: "look" });
  await hub.teach({ role: "carrier", state: { blocked: false }, action: "drive" });
  const agent = hub.agent();
  agent.see("scout-1", { blocked: false }, { role: "scout", team: "t" });
  agent.see("scout-2", { blocked: false }, { role: "scout", team: "t" });
  agent.see("carrier", {}, { role: "carrier", team: "t" });
  await agent.untilTold("carrier", { do: "drive" });
  agent.freeze("scout-2");
  // A page that came before the question would hold a second look instead.
  await hub.question(({ silent }) => silent.includes("scout-2"));

  const page = await logIn(t, hub);
  await region(page, "Question").getByRole("link", { name: "scout-2" }).click();
  await press(page, "Retire this robot");
  await sees(page, "Retired scout-2.");
  await agent.untilTold("carrier", { do: "drive" });
});
