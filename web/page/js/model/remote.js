// Something that a view reads from the hub.

import { HubError } from "../hub/api.js";
import { redraw } from "../redraw.js";

const RETRY_MS = 2000;

/**
 * A view says what it wants each time it is drawn, and gets what has arrived so far. At most one
 * request is under way.
 * @template Query, Value
 */
export class Remote {
  /** @type {{asked: string, version: unknown, at: number, value?: Value, error?: HubError} | undefined} */
  #last;
  #busy = false;
  #load;
  #isFinal;

  /**
   * @param {(query: Query) => Promise<Value>} load
   * @param {(error: HubError) => boolean} [isFinal] Whether an error stands until the version changes.
   */
  constructor(load, isFinal = () => false) {
    this.#load = load;
    this.#isFinal = isFinal;
  }

  /**
   * `value` is the reply to this very query, and `latest` to the last one, whatever it was.
   * @param {Query} query
   * @param {unknown} [version] A change in it loads the query again.
   */
  read(query, version) {
    const asked = JSON.stringify(query);
    const last = this.#last;
    const same = last?.asked === asked ? last : undefined;
    const retry =
      same?.error && !this.#isFinal(same.error) && performance.now() - same.at > RETRY_MS;
    if (!this.#busy && (!same || same.version !== version || retry)) {
      this.#fetch(query, asked, version, same?.value);
    }
    return { value: same?.value, latest: last?.value, error: same?.error };
  }

  /** @param {Query} query @param {string} asked @param {unknown} version @param {Value} [old] */
  async #fetch(query, asked, version, old) {
    this.#busy = true;
    const outcome = await this.#load(query).then(
      (value) => ({ value }),
      (thrown) => {
        const error = HubError.from(thrown);
        return { error, value: error.passing ? old : undefined };
      },
    );
    this.#last = { asked, version, at: performance.now(), ...outcome };
    this.#busy = false;
    redraw();
  }
}

/** A version that changes every `ms`, for what must be polled. @param {number} ms */
export function every(ms) {
  return Math.floor(performance.now() / ms);
}
