// Keeps each finding's card on its line, and knows which one is selected.

import { card } from "./card.js";
import { mark, viewOf } from "./diff.js";
import { passes } from "./filters.js";
import { scrollTo } from "./scroll.js";
import { state, update, watch } from "./state.js";

/**
 * By position, each with the JSON that it was built from.
 * @type {{element: HTMLElement, source: string}[]}
 */
const cards = [];

export function startCards() {
  watch(["findings"], placeCards);
  // Lines wrap anew at another width, which moves every card.
  let width = innerWidth;
  addEventListener("resize", () => {
    const selected = cardAt(state.selected);
    if (selected && innerWidth !== width) scrollTo(selected);
    width = innerWidth;
  });
  watch(["findings", "filter", "selected"], () => {
    for (const [position, finding] of state.findings.entries()) {
      const isSelected = position === state.selected;
      cardAt(position)?.classList.toggle("selected", isSelected);
      cardAt(position)?.toggleAttribute("hidden", !isSelected && !passes(finding));
    }
    const selected = state.findings[state.selected ?? -1];
    if (selected) mark(viewOf(selected.file).row(selected.side, selected.line));
  });
}

/** @param {number | null} position */
export function cardAt(position) {
  return cards[position ?? -1]?.element;
}

/**
 * Selects a finding and scrolls to it.
 * @param {number} position
 */
export function goTo(position) {
  const [finding, element] = [state.findings[position], cardAt(position)];
  if (!finding || !element) return;
  viewOf(finding.file).open();
  update({ selected: position });
  scrollTo(element);
  if (!document.activeElement?.matches("input, textarea")) element.focus({ preventScroll: true });
}

/** Builds only the cards that have changed. */
function placeCards() {
  for (const { element } of cards.splice(state.findings.length)) element.remove();
  for (const [position, finding] of state.findings.entries()) {
    const source = JSON.stringify(finding);
    if (cards[position]?.source === source) continue;
    cardAt(position)?.remove();
    const view = viewOf(finding.file);
    const row = view.row(finding.side, finding.line);
    const element = card(finding, row !== undefined);
    element.addEventListener("focusin", () => state.selected === position || update({ selected: position }));
    if (row) lastCardAfter(row).after(element);
    else view.top.append(element);
    cards[position] = { element, source };
  }
}

/**
 * The row itself if it has no card yet.
 * @param {Element} row
 */
function lastCardAfter(row) {
  let last = row;
  while (last.nextElementSibling?.matches(".card")) last = last.nextElementSibling;
  return last;
}
