// Requests to the hub's HTTP API.

/** @import { Lesson } from "../types.js" */

const PATIENCE_MS = 10_000;

/** A request that the hub refused, or that never reached it. */
export class HubError extends Error {
  /**
   * @param {number} status 0 if there was no reply.
   * @param {{message: string, code?: string, conflicts?: string[], lessons?: Lesson[]}} error
   */
  constructor(status, { message, code, conflicts = [], lessons = [] }) {
    super(message);
    this.status = status;
    this.code = code;
    this.conflicts = conflicts;
    this.lessons = lessons;
  }

  /** Whether the same request may well succeed in a moment. */
  get passing() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }

  /** @param {unknown} thrown */
  static from(thrown) {
    if (thrown instanceof HubError) return thrown;
    return new HubError(0, { message: "The hub cannot be reached." });
  }
}

/**
 * A path with a query, which leaves out empty parameters.
 * @param {string} path
 * @param {Record<string, string | number | boolean | null | undefined>} parameters
 */
export function withQuery(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  return `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** As `AbortSignal.timeout`, which Safari 15 lacks. @param {number} ms */
function timeout(ms) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), ms);
  return controller.signal;
}

export class Api {
  /** @param {string} token */
  constructor(token) {
    this.token = token;
  }

  /** @param {string} path Under `api/`. @returns {Promise<any>} */
  get(path) {
    return this.send("GET", path);
  }

  /** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
  async send(method, path, body) {
    const request = {
      method,
      body: JSON.stringify(body),
      signal: timeout(PATIENCE_MS),
    };
    return (await this.#fetch(path, request, "application/json")).json();
  }

  /**
   * As `send`, for a small request that must arrive even if the page is being closed.
   * @param {string} method @param {string} path @param {object} body @returns {Promise<any>}
   */
  async sendLasting(method, path, body) {
    const request = {
      method,
      body: JSON.stringify(body),
      signal: timeout(PATIENCE_MS),
      keepalive: true,
    };
    return (await this.#fetch(path, request, "application/json")).json();
  }

  /**
   * As `send`, for a request that takes as long as a transfer does.
   * @param {string} method @param {string} path @param {object} body @returns {Promise<any>}
   */
  async sendPatiently(method, path, body) {
    const request = { method, body: JSON.stringify(body) };
    return (await this.#fetch(path, request, "application/json")).json();
  }

  /** @param {string} path @param {Blob} file @returns {Promise<any>} */
  async upload(path, file) {
    const request = { method: "POST", body: file };
    return (await this.#fetch(path, request, "application/octet-stream")).json();
  }

  /** @param {string} path */
  async download(path) {
    return (await this.#fetch(path, {})).blob();
  }

  /** @param {string} path @param {RequestInit} request @param {string} [type] Of the body. */
  async #fetch(path, request, type) {
    const headers = new Headers({ authorization: `Bearer ${this.token}` });
    if (type && request.body) headers.set("content-type", type);
    const response = await fetch(`api/${path}`, { ...request, headers });
    if (response.ok) return response;
    const body = await response.json().catch(() => null);
    const error = body?.error ?? { message: `The hub answered with status ${response.status}.` };
    throw new HubError(response.status, error);
  }
}
