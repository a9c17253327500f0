// What the dock says while no question is open: that the command works, has ended or has gone.

import { link, make } from "./dom.js";
import { openMessages } from "./overview.js";
import { listen, post } from "./server.js";
import { state } from "./state.js";

/** @type {Record<number, string>} */
const ENDINGS = {
  0: "Done.",
  2: "Refused as over budget.",
  3: "Done, with findings at or above fail-on.",
  130: "Cancelled.",
};

export function idleBar() {
  const { ending, isCutOff, account } = state;
  if (ending) {
    const staysUp = ending.staysUp && !isCutOff;
    const rest = staysUp ? "Nothing is left to decide." : `The command has ended with exit code ${ending.exitCode}.`;
    const close = staysUp && button("Close", () => post("close"));
    const hasFailed = ending.exitCode === 1 && state.messages.length > 0;
    const links = [
      link(account?.url, "Open the review"),
      hasFailed && !close && button("Show all messages", openMessages),
    ];
    return bar(ENDINGS[ending.exitCode] ?? "Not everything succeeded.", rest, ...links, close);
  }
  if (isCutOff) {
    return bar("The command has gone.", "What it showed stays until you close this tab.", button("Try again", listen));
  }
  return bar("", "Working…");
}

/**
 * @param {string} headline
 * @param {string} rest
 * @param {...import("./dom.js").Child} controls
 */
function bar(headline, rest, ...controls) {
  const words = [headline && make("strong", {}, headline), make("span", { class: "muted" }, rest)];
  return make("p", { class: "bar" }, ...words, ...controls);
}

/**
 * @param {string} label
 * @param {() => unknown} act
 */
function button(label, act) {
  const element = make("button", { type: "button", class: "primary" }, label);
  element.onclick = act;
  return element;
}
