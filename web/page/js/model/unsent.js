// What a tab has yet to send, kept in the browser so that it outlasts the tab. Each tab holds a
// lock on its own list, and another tab of the same teacher takes the list over when that is free.

/** Resolves once this tab has the lock, which it keeps until it closes. @param {string} name @returns {Promise<void>} */
function lockForGood(name) {
  return new Promise((resolve) => {
    navigator.locks.request(name, () => {
      resolve();
      return new Promise(() => {});
    });
  });
}

export class Unsent {
  #prefix;
  #key;
  /** The lists of other tabs that this one waits for. @type {Set<string>} */
  #awaited = new Set();

  /** @param {string} prefix @param {string} key */
  constructor(prefix, key) {
    this.#prefix = prefix;
    this.#key = key;
  }

  /** The list of a new tab. Only a tab with the same token, and so of the same hub, finds it. @param {string} token */
  static async open(token) {
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(token));
    const prefix = `tutela.unsent.${new BigUint64Array(digest)[0].toString(16)}.`;
    const key = prefix + crypto.randomUUID();
    await lockForGood(key);
    return new Unsent(prefix, key);
  }

  /** @param {object[]} list */
  save(list) {
    if (list.length > 0) localStorage.setItem(this.#key, JSON.stringify(list));
    else localStorage.removeItem(this.#key);
  }

  /** Calls `take` with the list of each tab that has closed, now or later. @param {(list: any[]) => void} take */
  inherit(take) {
    const awaitList = (/** @type {string | null} */ key) => {
      if (!key?.startsWith(this.#prefix) || key === this.#key || this.#awaited.has(key)) return;
      this.#awaited.add(key);
      navigator.locks.request(key, () => {
        take(JSON.parse(localStorage.getItem(key) ?? "[]"));
        localStorage.removeItem(key);
      });
    };
    Object.keys(localStorage).forEach(awaitList);
    addEventListener("storage", ({ key }) => awaitList(key));
  }
}
