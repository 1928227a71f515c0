// A key presses the button that names it in `aria-keyshortcuts`.

const TYPING = "select, textarea, input:not([type=checkbox], [type=radio], [type=file])";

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
  // By position too, since some layouts need Shift for a digit.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  const key = digit ?? event.key;
  const button = document.querySelector(`button[aria-keyshortcuts="${CSS.escape(key)}" i]`);
  return button instanceof HTMLElement ? button : null;
}
