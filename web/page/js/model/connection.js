// Keeps a session in touch with the hub, through restarts and lost networks.

/** @import { Snapshot, Task } from "../types.js" */

import { Api, HubError } from "../hub/api.js";
import { follow } from "../hub/feed.js";
import { redraw } from "../redraw.js";
import { Session } from "./session.js";
import { Unsent } from "./unsent.js";
import { wait } from "./wait.js";

const RECONNECT_MS = 1000;

export class Connection {
  /** There once the hub has been heard. @type {Session | undefined} */
  session;
  /** Why the last attempt failed. @type {HubError | undefined} */
  error;
  #api;

  /** @param {string} token */
  constructor(token) {
    this.#api = new Api(token);
    this.#run();
  }

  /** Whether the hub will not have this token. */
  get refused() {
    return this.error?.status === 401 || this.error?.status === 403;
  }

  async #run() {
    const unsent = await Unsent.open(this.#api.token);
    while (!this.refused) {
      try {
        await this.#stayConnected(unsent);
      } catch (thrown) {
        this.error = HubError.from(thrown);
      }
      if (this.session) this.session.online = false;
      redraw();
      await wait(RECONNECT_MS);
    }
  }

  /** @param {Unsent} unsent */
  async #stayConnected(unsent) {
    const api = this.#api;
    const me = await api.get("me");
    /** @type {Task} */
    let task = await api.get("task");
    await follow(api.token, async (/** @type {Snapshot} */ live) => {
      this.session ??= new Session(api, unsent, me, task, live);
      this.session.hear(task, live);
      redraw();
      // If this fails, the next snapshot asks again.
      if (live.status.task_revision !== task.revision)
        task = await api.get("task").catch(() => task);
    });
  }
}
