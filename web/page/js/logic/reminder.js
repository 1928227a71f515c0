// When to tell a teacher who is away that robots wait.

/** No two reminders come closer than this. Nor does one come sooner after the teacher has left
 * robots waiting, since the teacher knows of those. */
export const QUIET_MS = 60_000;

export class Reminder {
  #quietUntil = -Infinity;
  #isShown = false;

  /**
   * @param {boolean} robotsWait @param {boolean} isAway @param {number} now
   * @returns {"show" | "withdraw" | undefined}
   */
  step(robotsWait, isAway, now) {
    if (!isAway) this.#quietUntil = robotsWait ? now + QUIET_MS : -Infinity;
    const isDue = robotsWait && isAway && (this.#isShown || now >= this.#quietUntil);
    if (isDue === this.#isShown) return undefined;
    this.#isShown = isDue;
    if (isDue) this.#quietUntil = now + QUIET_MS;
    return isDue ? "show" : "withdraw";
  }
}
