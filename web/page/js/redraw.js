// The page is a function of its models. Whatever changes one calls `redraw`.

let draw = () => {};
let due = false;

/** Names the function that draws the page. @param {() => void} drawPage */
export function drawWith(drawPage) {
  draw = drawPage;
  redraw();
}

/** Draws the page once the current work is done, however often it is called until then. */
export function redraw() {
  if (due) return;
  due = true;
  // Not an animation frame: a hidden tab gets none, and its title must still change.
  queueMicrotask(() => {
    due = false;
    draw();
  });
}
