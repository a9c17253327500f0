// What stands above the diff: the verdict, each agent's progress, the files that nobody read, and the messages.

import { byId, count, fill, make } from "./dom.js";
import { markdown } from "./markdown.js";
import { scrollTo } from "./scroll.js";
import { state, watch } from "./state.js";

export function startOverview() {
  watch(["account", "change", "ending"], showAccount);
  watch(["account", "change"], showUnread);
  watch(["progress"], showWorkers);
  watch(["messages"], () => {
    byId("log").hidden = false;
    byId("log-title").textContent = `Messages (${state.messages.length})`;
    byId("messages").textContent = state.messages.join("\n");
  });
}

/** A test run's output is among them. */
export function openMessages() {
  byId("log").toggleAttribute("open", true);
  byId("messages").scrollTop = byId("messages").scrollHeight;
  scrollTo(byId("log"));
}

function showAccount() {
  const { account, change } = state;
  const error = state.ending && state.messages.findLast((message) => message.startsWith("error: "));
  if (!account && error) {
    return fill(byId("account"), [make("h2", { class: "unfinished" }, "The command failed"), make("p", {}, error)]);
  }
  if (!account) {
    return fill(byId("account"), [change && make("h2", {}, `${count(change.files.length, "file")} in the diff`)]);
  }
  const isUnfinished = ["partial", "failed", "over-budget"].includes(account.status);
  const parts = account.walkthrough.map((part) => make("li", {}, markdown(part)));
  const notes = account.notes.map((note) => make("li", {}, note));
  fill(byId("account"), [
    make("h2", { id: "verdict", class: account.isClean ? "clean" : isUnfinished ? "unfinished" : "" }, account.verdict),
    account.reason && make("p", {}, account.reason),
    make("p", { class: "muted" }, [account.coverage, account.spending].filter(Boolean).join(" ")),
    account.summary.length > 0 && markdown(account.summary),
    parts.length > 0 && make("ul", { "aria-label": "Walkthrough" }, ...parts),
    notes.length > 0 && make("ul", { class: "muted", "aria-label": "Notes" }, ...notes),
  ]);
}

function showUnread() {
  const files = state.account?.unread ?? state.change?.unread ?? [];
  byId("unread").hidden = files.length === 0;
  byId("unread-title").textContent = `Set aside or not reviewed (${count(files.length, "file")})`;
  /** @param {UnreadFile} file */
  const entry = ({ path, state, reason }) =>
    make("li", {}, make("code", {}, path), make("span", { class: "muted" }, ` ${state}${reason ? `: ${reason}` : ""}`));
  fill(byId("unread-files"), files.map(entry));
}

function showWorkers() {
  byId("agents").hidden = false;
  fill(byId("workers"), state.progress?.workers.map(worker) ?? []);
}

/** @param {Work} work */
function worker({ name, begun, ended, hasFailed, wait, tokens, cost }) {
  const stage = hasFailed ? "failed" : ended < begun ? "working" : "finished";
  const tasks = begun > 1 ? `${stage} ${ended}/${begun}` : stage;
  return make(
    "li",
    { class: `worker ${stage}` },
    make("strong", {}, name),
    make("span", { class: "stage" }, tasks),
    make("span", { class: "spent" }, wait ?? (ended > 0 ? `${cost} · ${tokens} tokens` : "…")),
  );
}
