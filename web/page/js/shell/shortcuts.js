// A key presses the button that names it in `aria-keyshortcuts`.

const TYPING =
  "select:not([data-passes-keys]), textarea, input:not([type=checkbox], [type=radio], [type=file])";

/** @param {KeyboardEvent} event */
export function pressShortcut(event) {
  if (event.repeat) {
    // A held Enter would press a focused button again and again.
    if (event.key === "Enter") event.preventDefault();
    return;
  }
  const button = shortcutButton(event);
  if (!button) return;
  event.preventDefault();
  button.click();
}

/** The button that a key stands for, unless the teacher is typing. @param {KeyboardEvent} event */
export function shortcutButton(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return null;
  if (event.target instanceof Element && event.target.matches(TYPING)) return null;
  const key = keyOf(event);
  const button = document.querySelector(`button[aria-keyshortcuts="${CSS.escape(key)}" i]`);
  return button instanceof HTMLElement ? button : null;
}

/**
 * Keys go by position where the layout has no Latin letter on them, and for digits, which some
 * layouts give only with Shift.
 * @param {KeyboardEvent} event
 */
function keyOf({ key, code }) {
  const [, digit, letter] = /^(?:Digit(\d)|Key([A-Z]))$/.exec(code) ?? [];
  return digit ?? (/^[a-z]$/i.test(key) ? key : (letter ?? key));
}
