// Chromium, from `CHROMIUM` or the PATH, and the ways in which a teacher uses the page.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after } from "node:test";

import { chromium } from "playwright-core";

import { PATIENCE_MS } from "./until.js";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  chromiumSandbox: process.getuid?.() !== 0,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/** The button of an action that can be chosen now. */
export const ANSWERABLE = ".action:not([aria-disabled])";

/** A browser of its own, at `url`. The test fails if a script throws or breaks the page's policy. */
export async function visit(t, url, options = {}) {
  const context = await browser.newContext({ reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (line) => {
    if (/Content Security Policy|<\w+> attribute/.test(line.text())) faults.push(line.text());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export async function logIn(t, hub, { token = hub.token, ...options } = {}) {
  const page = await visit(t, `${hub.url}/#token=${token}`, options);
  await page.getByRole("navigation").waitFor();
  return page;
}

/** Another tab of the browser that `page` is in. */
export async function newTab(page, url) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}

/** Has the page take its tab for hidden or shown. A browser without a screen shows them all. */
export function setHidden(page, hidden) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
}

export async function goTo(page, view) {
  await page.getByRole("navigation").getByRole("link", { name: view }).click();
  await page.locator("nav [aria-current]", { hasText: view }).waitFor();
}

export function region(page, name) {
  return page.getByRole("region", { name, exact: true });
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

export function sees(scope, text) {
  return scope.getByText(text).first().waitFor();
}

/** Has the page show only the questions on which robots wait, as "Just watch" does. */
export function justWatch(page) {
  return page.evaluate(() => localStorage.setItem("tutela.optional", "hidden"));
}

/** Waits for a card that takes answers, and gives the state on it in the card's own words. */
export async function readCard(page) {
  const card = region(page, "Question");
  await card.locator(ANSWERABLE).first().waitFor();
  const readings = await card
    .locator(".readings li")
    .evaluateAll((items) =>
      items.map((item) => [".name", "strong"].map((part) => item.querySelector(part).textContent)),
    );
  return Object.fromEntries(readings);
}

/** Presses the key that is printed on an action's button. */
export async function answer(page, action) {
  const named = page.getByText(action, { exact: true });
  const button = page.locator(ANSWERABLE, { has: named });
  await page.keyboard.press(await button.locator("kbd").textContent());
}

export function statusBar(page) {
  return region(page, "Latest answer");
}
