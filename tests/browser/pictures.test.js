import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, goTo, logIn, press, readCard, region, sees } from "./support/browser.js";
import { serve } from "./support/hub.js";
import { DOOR, OPEN, SHUT } from "./support/tasks.js";
import { until } from "./support/until.js";

const DOT =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("a lesson shows its question's words and picture, which enlarges", async (t) => {
  const hub = await serve(t, DOOR);
  await hub.teach({ state: SHUT, action: "knock" });
  hub.agent().see("r1", OPEN, { picture: DOT, context: "Ward <b>3</b>" });
  const page = await logIn(t, hub);
  assert.equal((await readCard(page)).door, "open");
  await answer(page, "go");
  await hub.untilTaught("knock", "go");

  await goTo(page, "Lessons");
  const list = region(page, "Live lessons");
  await sees(list, "Ward <b>3</b>");
  const image = list.getByAltText("What the robot saw");
  await until(() => image.evaluate(({ naturalWidth }) => naturalWidth === 1));
  const { width } = await image.boundingBox();
  await press(list, "Enlarge the picture");
  await until(async () => (await image.boundingBox()).width > 3 * width);
});
