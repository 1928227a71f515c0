import { setTimeout } from "node:timers/promises";

/** Generous, since it is reached only by a test that fails. */
export const PATIENCE_MS = 60_000;

/** Resolves to the first truthy result of `condition`. */
export async function until(condition) {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const result = await condition();
    if (result) return result;
    if (performance.now() > deadline) throw new Error(`never came true: ${condition}`);
    await setTimeout(25);
  }
}
