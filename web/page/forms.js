// The controls with which a question is answered.

import { answerButton, send } from "./answers.js";
import { make } from "./dom.js";
import { offersBar } from "./offers.js";

/** @param {Question} question */
export function form(question) {
  const title = make("strong", {}, question.text);
  switch (question.kind) {
    case "offers":
      return bar(question, ...offersBar());
    case "choice":
      return bar(question, title, ...question.options.map(option));
    case "confirm": {
      const yes = answerButton("Yes", () => send({ confirm: true }), { key: "y", look: "primary" });
      const no = answerButton("No", () => send({ confirm: false }), { key: "n" });
      const back = question.mayGoBack && answerButton("Back to the findings", () => send("back"), { key: "b" });
      return bar(question, title, yes, no, back);
    }
    case "elsewhere":
      return make("p", { class: "bar" }, "This text is being edited in the terminal.");
    default:
      return textForm(question);
  }
}

/**
 * @param {string} label
 * @param {number} choice
 */
function option(label, choice) {
  return answerButton(label, () => send({ choice }), { key: `${choice + 1}`, look: choice === 0 ? "primary" : "" });
}

/**
 * @param {Question} question
 * @param {...import("./dom.js").Child} controls
 */
function bar(question, ...controls) {
  // After the first question there are answers to lose, so it takes a second click.
  let isSure = question.number === 1;
  const cancelOrAsk = () => {
    if (isSure) return send("cancel");
    isSure = true;
    cancel.textContent = "Discard my answers, and cancel";
  };
  const cancel = answerButton("Cancel the command", cancelOrAsk, { look: "quiet cancel" });
  const attributes = { class: `bar ${question.kind}`, role: "group", "aria-label": question.text, tabindex: "-1" };
  return make("div", attributes, ...controls, cancel);
}

/**
 * What is typed is kept in the tab's storage, so that it survives a reload.
 * @param {Question} question
 */
function textForm(question) {
  const isLine = question.kind === "line";
  const original = question.kind === "edit" ? question.draft : null;
  const field = isLine ? make("input", { id: "text", type: "text" }) : make("textarea", { id: "text", rows: "5" });
  const draftKey = `${location.pathname}draft/${question.number}`;
  field.value = sessionStorage.getItem(draftKey) ?? original ?? "";

  const finish = answerButton(original === null ? "Send" : "Use this text", () => send({ text: field.value }), {
    look: "primary",
  });
  // Only a text that is edited may be blank.
  const check = () => finish.toggleAttribute("disabled", original === null && field.value.trim() === "");
  check();
  field.oninput = () => {
    sessionStorage.setItem(draftKey, field.value);
    check();
  };
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !(isLine || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    finish.click();
  };
  const keep = original !== null && answerButton("Keep the original", () => send({ text: original }));
  const hint = !isLine && make("span", { class: "muted hint" }, "Ctrl+Enter finishes");
  const label = make("label", { for: "text" }, question.text);
  return make("div", { class: "text-form" }, label, field, bar(question, finish, keep, hint));
}
