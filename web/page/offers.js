// Deciding on findings where they stand, in any order, or on all that the filters leave.

import { answerButton, send } from "./answers.js";
import { cardAt, goTo } from "./cards.js";
import { fill, make } from "./dom.js";
import { clearFilters, passes, shownPositions } from "./filters.js";
import { openQuestion, state, update, watch } from "./state.js";

/** The shortcuts of an offer's options, and the positions of two of them. */
const KEYS = ["p", "e", "s"];
const POST = 0;
const SKIP = 2;

export function startOffers() {
  watch(["question", "ending", "isCutOff"], () => {
    const question = openQuestion();
    if (question?.kind === "offers") return update({ offers: question.offers });
    const isOver = state.ending || state.isCutOff || (question && !["edit", "elsewhere"].includes(question.kind));
    if (state.offers.length > 0) update({ offers: isOver ? [] : state.offers });
  });
  watch(["offers", "findings"], showButtons);
}

/** @param {number} position */
export function decisionOn(position) {
  const offer = state.offers.find((each) => each.position === position);
  if (offer?.chosen === POST) return { look: "post", label: "To post" };
  if (offer?.chosen === SKIP) return { look: "skip", label: "To skip" };
  if (state.fixed.includes(position)) return { look: "post", label: "Fixed" };
  return offer?.isEdited ? { look: "", label: "Edited" } : null;
}

/**
 * Keys decide the selected finding, so it is never one that the filters leave out.
 * @param {number | null} wanted
 */
export function selectOffer(wanted) {
  const shown = shownPositions();
  const undecided = new Set(state.offers.filter((offer) => offer.chosen === null).map((offer) => offer.position));
  const next = shown.find((position) => position === wanted) ?? shown.find((position) => undecided.has(position));
  if (next === undefined) update({ selected: null });
  else goTo(next);
}

/** How far the decisions have got, with buttons for the rest. */
export function offersBar() {
  const { offers, findings } = state;
  const undecided = [...offers.entries()].filter(([, offer]) => offer.chosen === null);
  const shown = undecided.filter(([, { position }]) => findings[position] && passes(findings[position]));
  // Someone's own words are skipped only one at a time.
  const untouched = shown.filter(([, offer]) => !offer.isEdited);
  const which = shown.length < undecided.length ? "shown" : "remaining";
  /**
   * @param {string} label
   * @param {[number, Offer][]} some
   * @param {number} option
   */
  const all = (label, some, option) =>
    some.length > 0 && answerButton(label, () => send({ choices: some.map(([index]) => [index, option]) }));
  const decided = offers.length - undecided.length;
  return [
    make("strong", {}, `${decided} of ${offers.length} decided`),
    make("progress", { value: `${decided}`, max: `${offers.length}`, "aria-label": "Findings decided" }),
    all(`Post ${shown.length} ${which}`, shown, POST),
    all(`Skip ${untouched.length} ${untouched.length < shown.length ? "unedited" : which}`, untouched, SKIP),
    shown.length === 0 && answerButton(`Show the other ${undecided.length}`, clearFilters),
  ];
}

/** Touches only the cards whose buttons change, so that a hundred of them stay quick. */
function showButtons() {
  const question = openQuestion();
  const indexes = new Map(state.offers.map((offer, index) => [offer.position, index]));
  for (const position of state.findings.keys()) {
    const footer = cardAt(position)?.querySelector("footer");
    const index = indexes.get(position) ?? -1;
    const offer = state.offers[index];
    if (!footer) continue;
    footer.hidden = !offer;
    footer.inert = question?.kind !== "offers";
    if (!offer || question?.kind !== "offers" || footer.dataset.chosen === `${offer.chosen}`) continue;
    footer.dataset.chosen = `${offer.chosen}`;
    const buttons = offer.options.map((label, option) => {
      const look = option === POST && offer.chosen === null ? "primary" : "";
      const button = answerButton(label, () => send({ choices: [[index, option]] }), { key: KEYS[option], look });
      if (offer.chosen === option) button.ariaPressed = "true";
      return button;
    });
    fill(footer, [make("span", {}, question.text), ...buttons]);
  }
}
