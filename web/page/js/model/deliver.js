/** @import { Api } from "../hub/api.js" */

import { HubError } from "../hub/api.js";
import { wait } from "./wait.js";

const RETRY_MS = 1000;

/**
 * Tries until the hub says yes or no.
 * @param {Api} api @param {string} method @param {string} path @param {object} [body]
 * @returns {Promise<{reply?: any, error?: HubError}>}
 */
export async function deliver(api, method, path, body) {
  for (;;) {
    try {
      return { reply: await api.send(method, path, body) };
    } catch (thrown) {
      const error = HubError.from(thrown);
      if (!error.passing) return { error };
      await wait(RETRY_MS);
    }
  }
}
