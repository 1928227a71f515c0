// The login token: taken from a link, and kept in this browser's storage.

const STORED = "tutela.token";

/** Moves a login link's token from the address to storage, and says whether there was one. */
export function takeTokenFromLink() {
  if (!location.hash.startsWith("#token=")) return false;
  keepToken(location.hash);
  history.replaceState(null, "", location.pathname);
  return true;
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
