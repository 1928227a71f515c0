// The login token: taken from a link, and kept in this browser's storage.

import { Api, HubError } from "./api.js";

const STORED = "tutela.token";

/** Whether the address is a login link. */
export function isLoginLink() {
  return /^#(token|code)=/.test(location.hash);
}

/**
 * Takes the token or the one-time code out of a login link, and logs in with it. A link that does
 * not work leaves the stored token as it is.
 * @returns {Promise<HubError | undefined>} Why it did not work.
 */
export async function logInFromLink() {
  if (!isLoginLink()) return undefined;
  const isCode = location.hash.startsWith("#code=");
  const api = new Api(location.hash.slice(location.hash.indexOf("=") + 1).trim());
  history.replaceState(null, "", location.pathname);
  try {
    if (isCode) keepToken((await api.send("POST", "../login")).token);
    else if (storedToken() === null || (await api.get("task"))) keepToken(api.token);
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

/** Calls `react` when another tab logs out. @param {() => void} react */
export function onLogOut(react) {
  addEventListener(
    "storage",
    ({ key, newValue }) => key === STORED && newValue === null && react(),
  );
}
