// Brings a new card into view. A teacher who has scrolled down to the buttons would otherwise have
// the next question's buttons under the thumb, and its state off the screen.

/** Gives a function to call at each drawing, with the id of the question on the card. */
export function revealer() {
  /** @type {string | undefined} */
  let shown;
  let isFirst = true;
  return (/** @type {string | undefined} */ id) => {
    if (id === shown) return;
    shown = id;
    // The first card leaves the task's description in view.
    if (id !== undefined && !isFirst) requestAnimationFrame(reveal);
    isFirst &&= id === undefined;
  };
}

function reveal() {
  const card = document.querySelector(".card");
  const covered = document.querySelector(".banners")?.getBoundingClientRect().bottom ?? 0;
  if (!card) return;
  const { top, bottom } = card.getBoundingClientRect();
  // A teacher who is reading further down has no button in reach, and is left there.
  const isCutOff = top < covered && bottom > covered;
  if (!isCutOff && top < innerHeight / 3) return;
  scrollBy(0, top - stuckHeight() - 8);
}

/** How much of the screen's top the header and the banners keep. */
function stuckHeight() {
  const banners = document.querySelector(".banners");
  return banners ? parseFloat(getComputedStyle(banners).top) + banners.clientHeight : 0;
}
