// The panel at the bottom: the current step, its question, and at last how the command ended.

import { cardAt, goTo } from "./cards.js";
import { reveal } from "./diff.js";
import { byId, fill } from "./dom.js";
import { form } from "./forms.js";
import { idleBar } from "./idle.js";
import { selectOffer } from "./offers.js";
import { screen } from "./screens.js";
import { openQuestion, state, watch } from "./state.js";

const LAST_MESSAGES = 60;

/** What is drawn now, as JSON, to tell what is new. */
let drawn = /** @type {string[]} */ ([]);
let followed = "";

export function startDock() {
  watch(["step", "question", "ending", "isCutOff"], () => {
    showStep();
    showQuestion();
    follow();
  });
  watch(["filter"], () => {
    if (openQuestion()?.kind !== "offers") return;
    showQuestion(true);
    selectOffer(state.selected);
  });
  watch(["refusal"], () => {
    byId("refusal").textContent = state.ending ? "" : state.refusal;
  });
  byId("fold").onclick = () => setFolded(!byId("dock").classList.contains("folded"));
}

/** Leaves out what the page says elsewhere, or what no longer matters. */
function screensToShow() {
  const { step, ending } = state;
  const notices = step.filter((shown) => shown.kind === "notice" && shown.text !== "Cancelled.");
  if (step[0]?.kind !== "heading") return ending && ending.exitCode !== 0 ? notices : [];
  // What led to a failure, such as a test's output, came before the last step.
  if (ending?.exitCode === 1 && notices.length === step.length - 1) return [step[0], ...lastMessages()];
  const wasDecided = ending && step.some((shown) => shown.kind === "finding" || shown.kind === "delivery");
  return wasDecided || openQuestion()?.kind === "offers" ? notices : step;
}

/** @returns {StepScreen[]} */
function lastMessages() {
  return state.messages.slice(-LAST_MESSAGES).map((text) => ({ kind: "notice", text }));
}

function showStep() {
  const screens = screensToShow();
  const sources = screens.map((shown) => JSON.stringify(shown));
  const kept = drawn.every((source, index) => source === sources[index]) ? drawn.length : 0;
  const added = screens.slice(kept).flatMap((shown) => screen(shown) ?? []);
  drawn = sources;
  const list = byId("screens");
  const title = screens[0]?.kind === "heading" ? screens[0].text : "";
  const isSameStep = title === byId("step-title").textContent;
  const top = list.scrollTop;
  const wasAtEnd = top + list.clientHeight >= list.scrollHeight - 4;
  if (kept === 0) list.replaceChildren();
  list.append(...added);
  byId("step-title").textContent = title;
  byId("step-bar").hidden = title === "" || list.childElementCount === 0;
  const isLong = screens.some((shown) => shown.kind === "delivery") || list.querySelectorAll(".comment").length > 1;
  byId("dock").classList.toggle("tall", isLong);
  byId("dock").hidden = list.childElementCount === 0 && !state.question && !state.ending && !state.isCutOff;
  if (added.length === 0) return;
  const isOutput = added.every((element) => element.matches(".notice"));
  if (!isOutput || !isSameStep) setFolded(false);
  // Output is followed to its end, unless the reader has scrolled up. Anything else is read from its start.
  if (isOutput) list.scrollTop = wasAtEnd || !isSameStep ? list.scrollHeight : top;
  else list.scrollTop = kept > 1 ? (added[0]?.offsetTop ?? 0) : 0;
}

/** A form is built once, so that nothing disturbs whoever is typing in it. */
function showQuestion(isStale = false) {
  const [question, place] = [openQuestion(), byId("question")];
  const identity = JSON.stringify([question?.number, state.ending, state.isCutOff]);
  if (place.dataset.identity === identity && !isStale) return;
  place.dataset.identity = identity;
  fill(place, [question ? form(question) : idleBar()]);
  if (!question || isStale || document.activeElement?.matches("input")) return;
  const first = question.kind === "offers" ? cardAt(state.selected) : place.querySelector("#text, .bar");
  if (first instanceof HTMLElement) first.focus({ preventScroll: true });
}

/** Scrolls the diff to what a new step is about. */
function follow() {
  const subjects = state.step.filter((shown) => shown.kind === "finding" || shown.kind === "comment");
  const subject = subjects.length === 1 ? subjects[0] : null;
  // Each decision on an offer moves on, also when the next finding is the same as before.
  const question = openQuestion();
  const identity = JSON.stringify([subject, question?.kind === "offers" && question.number]);
  if (identity === followed || state.ending) return;
  followed = identity;
  if (subject?.kind === "comment" && subject.place) reveal(subject.place);
  if (subject?.kind !== "finding") return;
  if (question?.kind === "offers") return selectOffer(subject.position);
  const focused = document.activeElement;
  goTo(subject.position);
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}

/** @param {boolean} isFolded */
function setFolded(isFolded) {
  byId("dock").classList.toggle("folded", isFolded);
  byId("fold").ariaExpanded = `${!isFolded}`;
  byId("fold").textContent = isFolded ? "Show" : "Hide";
}
