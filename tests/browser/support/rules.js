// The ways in which a teacher uses the rule editor.

import { randomUUID } from "node:crypto";

import { press, readCard, region } from "./browser.js";

export function editor(page) {
  return region(page, "Rule editor");
}

/** The preview, once it is of the draft on show. */
export function preview(page) {
  return page.locator(".preview:not([aria-busy])");
}

export async function openEditor(page) {
  await readCard(page);
  await page.keyboard.press("w");
  await editor(page).waitFor();
}

export function tapFeature(page, name) {
  return page.getByRole("group", { name: "Features" }).getByRole("button", { name }).click();
}

export function save(page) {
  return press(page, "Save rule");
}

/** "Always forward", and answers that stood on a second look to say that a near wall is different. */
export async function contestedRule(hub) {
  await hub.addRule({ when: [], action: "forward" });
  for (const front of [2.5, 3, 4, 4.5]) {
    await hub.teach({ state: { front, side: front - 2 }, action: "forward" });
  }
  for (const front of [0.5, 1]) {
    const { id } = await hub.teach({ state: { front, side: front + 1 }, action: "turn" });
    await hub.call("PUT", `confirmations/${randomUUID()}`, { lesson: id });
  }
}
