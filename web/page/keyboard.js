// Single-key shortcuts. One that answers does so by pressing the button that shows it.

import { cardAt, goTo } from "./cards.js";
import { byId } from "./dom.js";
import { shownPositions } from "./filters.js";
import { setDrawer } from "./sidebar.js";
import { openQuestion, state } from "./state.js";

const help = /** @type {HTMLDialogElement} */ (byId("keys"));
const useKeys = /** @type {HTMLInputElement} */ (byId("use-keys"));

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  j: () => move(1),
  k: () => move(-1),
  "?": () => help.showModal(),
  "/": () => {
    setDrawer(true);
    byId("words").focus();
  },
};

export function startKeyboard() {
  byId("show-keys").onclick = () => help.showModal();
  byId("hide-keys").onclick = () => help.close();
  document.addEventListener("keydown", (event) => {
    if (help.open || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") {
      event.preventDefault();
      setDrawer(false);
      return byId("main").focus({ preventScroll: true });
    }
    if (!useKeys.checked || document.activeElement?.matches("input, textarea, select")) return;
    // A key that is held down must not answer one question after another.
    const button = event.repeat ? undefined : buttonFor(event.key);
    const act = SHORTCUTS[event.key] ?? (button && (() => press(button)));
    if (!act) return;
    event.preventDefault();
    act();
  });
}

/** @param {string} key */
function buttonFor(key) {
  const scope = openQuestion()?.kind === "offers" ? cardAt(state.selected) : byId("question");
  const buttons = [...(scope?.querySelectorAll("button") ?? [])];
  return buttons.find((button) => button.getAttribute("aria-keyshortcuts") === key);
}

/**
 * A finding that has been scrolled away is brought back first, since the key may have been meant for another.
 * @param {HTMLButtonElement} button
 */
function press(button) {
  const [card, view] = [button.closest(".card")?.getBoundingClientRect(), byId("main").getBoundingClientRect()];
  const isOutOfSight = card && (card.bottom < view.top || card.top > view.bottom);
  if (isOutOfSight && state.selected !== null) goTo(state.selected);
  else button.click();
}

/** @param {1 | -1} step */
function move(step) {
  const shown = shownPositions();
  const index = shown.indexOf(state.selected ?? -1);
  const next = shown[index < 0 ? 0 : index + step];
  if (next !== undefined) goTo(next);
}
