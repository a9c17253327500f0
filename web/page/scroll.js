// Scrolls the diff to an element.

/** Blocks of rows get their real heights only near the window, which moves the element for a frame or two. */
const FRAMES = 4;

let nextFrame = 0;

/** @param {Element} element */
export function scrollTo(element, framesLeft = FRAMES) {
  cancelAnimationFrame(nextFrame);
  element.scrollIntoView();
  if (framesLeft > 0) nextFrame = requestAnimationFrame(() => scrollTo(element, framesLeft - 1));
}
