// Scans on a card, in a rule and among the lessons.

import assert from "node:assert/strict";
import { test } from "node:test";

import { nearestBeam, withMiddle, withSide } from "../../web/page/js/logic/scan.js";
import { answer, goTo, logIn, press, region, sees, statusBar } from "./support/browser.js";
import { serve, simulate } from "./support/hub.js";
import { editor, openEditor, save, tapFeature } from "./support/rules.js";

const TASK = `
name = "lidar"

[roles.rover]
actions = ["stop", "forward", "turn"]
while_waiting = "stop"
checks = 0

[roles.rover.observes]
scan = { type = "scan", beams = 360, max = 4, unit = "m" }
look = { type = "vector", length = 3 }
`;
/** A post stands 1 m away, from 40° to 49° on the left. One beam is dropped. */
const scan = Array.from({ length: 360 }, (_, at) => (at >= 40 && at < 50 ? 1 : "inf")).with(
  9,
  null,
);
const SEEN = { scan, look: [1, 2, 3] };

async function asked(t) {
  const hub = await serve(t, TASK);
  const agent = hub.agent();
  agent.see("r1", SEEN);
  return { hub, agent, page: await logIn(t, hub) };
}

/** Where a place round the robot lies on the screen. */
function onScreen(drawing, degrees, metres) {
  const [radians, radius] = [(degrees * Math.PI) / 180, (metres / 4) * 100];
  const place = { x: -Math.sin(radians) * radius, y: -Math.cos(radians) * radius };
  return drawing.evaluate((svg, place) => {
    svg.scrollIntoView({ block: "center" });
    const { x, y } = DOMPoint.fromPoint(place).matrixTransform(svg.getScreenCTM());
    return [x, y];
  }, place);
}

async function drag(page, from, to) {
  const drawing = page.getByRole("group", { name: "Wedge of scan" });
  await page.mouse.move(...(await onScreen(drawing, ...from)));
  await page.mouse.down();
  await page.mouse.move(...(await onScreen(drawing, ...to)), { steps: 3 });
  await page.mouse.up();
}

test("a card draws a scan with a scale, and its lesson has a thumbnail", async (t) => {
  const { hub, page } = await asked(t);
  const card = region(page, "Question");
  const drawing = card.getByRole("img", { name: "nearest 1 m, 40° to the left" });
  await sees(drawing, "4 m");
  await sees(card, "3 numbers");
  const hits = await drawing.locator(".hits").evaluate((path) => path.getBBox().x);
  assert.ok(hits < -15, "what is on the left is drawn on the left");
  await press(card, "Zoom in on scan");
  await sees(drawing, "2 m");

  await answer(page, "turn");
  await sees(statusBar(page), "Saved");
  assert.deepEqual((await hub.lessons())[0].state.scan.slice(8, 11), [4, null, 4]);
  await goTo(page, "Lessons");
  await page.getByRole("main").getByRole("img", { name: "scan from above" }).first().waitFor();
  await goTo(page, "Policy");
  await region(page, "Newest lessons").getByRole("button", { name: "turn" }).click();
  await sees(region(page, "Try a state"), "taught by");
});

test("a rule's wedge is dragged on the scan, or stepped with the keys", async (t) => {
  const { hub, agent, page } = await asked(t);
  await openEditor(page);
  await tapFeature(page, "scan");
  await answer(page, "turn");
  await page.getByLabel("Test of scan").selectOption("is below");
  await page.getByRole("textbox", { name: "scan, upper bound" }).fill("3");
  await sees(editor(page), "does not cover the state on the card");

  await drag(page, [0, 3], [0, 2]);
  await sees(editor(page), "from -30° to 30° is below 2 m");
  await drag(page, [30, 4], [60, 4]);
  await sees(editor(page), "from -30° to 60°");
  await drag(page, [-20, 3], [0, 3]);
  await sees(editor(page), "from -10° to 80°");
  await page.getByRole("slider", { name: "first angle" }).press("ArrowLeft");
  await sees(editor(page), "on the card: 1 m");

  const drafted = await page.locator(".draft").textContent();
  await save(page);
  await hub.untilRules("Whenever the nearest in scan from -9° to 80° is below 2 m, do turn.");
  assert.equal(drafted, (await hub.rules())[0].sentence);
  await agent.untilTold("r1", { do: "turn" });
});

test("a wedge stays within its scan, and goes round a circle", () => {
  const front = { beams: 19, from_deg: 90, to_deg: -90 };
  assert.deepEqual(withSide(front, [-30, 30], 1, 140), [-30, 90]);
  assert.deepEqual(withSide(front, [-30, 30], 0, 50), [20, 30]);
  assert.deepEqual(withMiddle(front, [-30, 30], -100), [-90, -30]);
  const circle = { beams: 4, from_deg: 0, to_deg: 270 };
  assert.deepEqual(withMiddle(circle, [120, 220], 200), [-210, -110]);
  assert.deepEqual(nearestBeam(circle, [1, 2, 3, 0.5], [260, 10]), { angle: 270, distance: 0.5 });
});

test("a rover asks with its scan and the way to its flag, beside a picture of the yard", async (t) => {
  const hub = await simulate(t, "rovers");
  const page = await logIn(t, hub);
  await region(page, "Question").getByRole("img", { name: "scan from above" }).waitFor();
  await sees(region(page, "Question"), "My flag is");
  await page.getByRole("img", { name: "The yard: 0 flags reached" }).waitFor();
});
