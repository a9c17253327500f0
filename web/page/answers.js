// Sends answers, and drops the clicks and keys that were meant for an earlier question.

import { make } from "./dom.js";
import { post } from "./server.js";
import { openQuestion, state, update, watch } from "./state.js";

/** About as long as it takes to notice that the terminal has answered, in milliseconds. */
const REACTION = 500;

/** The numbers of the latest question, and of the latest one that this page answered. */
let asked = 0;
let answered = 0;
let pause = 0;

export function startAnswers() {
  watch(["question"], () => {
    const number = state.question?.number;
    if (!number || number === asked) return;
    const wasOvertaken = asked !== answered;
    asked = number;
    clearTimeout(pause);
    if (wasOvertaken) holdOff();
    else setBusy(false);
  });
}

function holdOff() {
  setBusy(true);
  pause = setTimeout(() => setBusy(false), REACTION);
}

/** @param {Answer} answer */
export async function send(answer) {
  const number = openQuestion()?.number;
  if (!number || document.body.classList.contains("busy")) return;
  answered = number;
  setBusy(true);
  const refusal = await post("answer", { number, answer });
  if (refusal) {
    // The terminal was first, or the answer did not fit.
    answered = 0;
    clearTimeout(pause);
    holdOff();
  }
  update({ refusal });
}

/**
 * @param {string} label
 * @param {() => void} act
 * @param {{key?: string, look?: string}} [options] `key` is its shortcut, and `look` its class.
 */
export function answerButton(label, act, { key, look = "" } = {}) {
  const hint = key && make("kbd", { "aria-hidden": "true" }, key);
  const button = make("button", { type: "button", class: look }, label, hint);
  if (key) button.setAttribute("aria-keyshortcuts", key);
  // The second click of a double click would land on the next question.
  button.onclick = (event) => event.detail > 1 || act();
  return button;
}

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  document.body.classList.toggle("busy", isBusy);
}
