// The bar at the top: what is reviewed, what it has cost, and whose turn it is.

import { byId } from "./dom.js";
import { state, watch } from "./state.js";

const STATUSES = {
  working: "Working",
  waiting: "Waiting for you",
  done: "Done",
  ended: "Ended",
  failed: "Failed",
  gone: "The command has gone",
};

export function startHeader() {
  watch(["change", "question", "ending", "isCutOff"], showStatus);
  // Only the account knows what an unfinished request may have cost.
  watch(["progress"], () => showCost(state.progress?.cost));
  watch(["account"], () => showCost(state.account?.cost));
  document.documentElement.style.colorScheme = sessionStorage.getItem("theme") ?? "";
  byId("theme").onclick = switchTheme;
}

/** @param {string | null | undefined} cost */
function showCost(cost) {
  if (cost) byId("cost").textContent = `Cost ${cost}`;
}

/** @returns {keyof typeof STATUSES} */
function status() {
  // Only a command that succeeded shows green.
  if (state.ending?.exitCode === 0) return "done";
  if (state.ending) return [3, 130].includes(state.ending.exitCode) ? "ended" : "failed";
  if (state.isCutOff) return "gone";
  return state.question ? "waiting" : "working";
}

function showStatus() {
  const name = status();
  const pill = byId("status");
  // A screen reader would say it again.
  if (pill.dataset.status !== name) pill.textContent = STATUSES[name];
  pill.dataset.status = name;
  const title = state.change?.title || state.change?.place || "reviewer";
  byId("title").textContent = title;
  byId("place").textContent = state.change?.place === title ? "" : (state.change?.place ?? "");
  document.title = `${STATUSES[name]} · ${title}`;
  document.body.classList.toggle("has-change", state.change !== null);
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  sessionStorage.setItem("theme", style.colorScheme);
}
