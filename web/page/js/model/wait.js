const POLL_MS = 20;

/** @param {number} ms @returns {Promise<void>} */
export function wait(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Waits until `holds`, but no longer than `mostMs`. @param {() => boolean} holds @param {number} [mostMs] */
export async function waitUntil(holds, mostMs = Infinity) {
  const until = performance.now() + mostMs;
  while (!holds() && performance.now() < until) await wait(POLL_MS);
}
