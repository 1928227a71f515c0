// The teacher's settings, kept in this browser.

const DEFAULTS = {
  theme: "system",
  speak: "no",
  notify: "no",
  optional: "shown",
  introduction: "shown",
};

/** @param {keyof typeof DEFAULTS} name */
export function preference(name) {
  return localStorage.getItem(`tutela.${name}`) ?? DEFAULTS[name];
}

/** @param {keyof typeof DEFAULTS} name @param {string} value */
export function prefer(name, value) {
  localStorage.setItem(`tutela.${name}`, value);
}
