// The login token: taken from a link, and kept in this browser's storage.

import { Api, HubError } from "./api.js";

const STORED = "tutela.token";

/** Moves a login link's token from the address to storage, and says whether there was one. */
export function takeTokenFromLink() {
  if (!location.hash.startsWith("#token=")) return false;
  keepToken(location.hash);
  history.replaceState(null, "", location.pathname);
  return true;
}

/**
 * Trades the one-time code in the address, if it has one, for a token.
 * @returns {Promise<HubError | undefined>} Why that failed.
 */
export async function redeemCodeFromLink() {
  if (!location.hash.startsWith("#code=")) return undefined;
  const code = location.hash.slice("#code=".length);
  history.replaceState(null, "", location.pathname);
  try {
    keepToken((await new Api(code).send("POST", "../login")).token);
    return undefined;
  } catch (thrown) {
    return HubError.from(thrown);
  }
}

/** @param {string} pasted A token, or a whole login link. */
export function keepToken(pasted) {
  localStorage.setItem(STORED, pasted.trim().replace(/^.*#token=/, ""));
}

export function storedToken() {
  return localStorage.getItem(STORED);
}

export function forgetToken() {
  localStorage.removeItem(STORED);
}
