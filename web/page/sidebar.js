// The lists of findings and of files. In a narrow window they are a drawer.

import { outcomeTag, severityTag } from "./card.js";
import { goTo } from "./cards.js";
import { reveal } from "./diff.js";
import { byId, fill, make, placeName } from "./dom.js";
import { tally } from "./file.js";
import { shownPositions } from "./filters.js";
import { plainText } from "./markdown.js";
import { decisionOn } from "./offers.js";
import { scrollTo } from "./scroll.js";
import { state, watch } from "./state.js";

export function startSidebar() {
  watch(["change", "findings", "filter", "offers", "fixed"], showFindings);
  watch(["findings", "filter", "offers", "fixed", "selected"], markSelected);
  watch(["change"], () => fill(byId("file-list"), state.change?.files.map(fileEntry) ?? []));
  // The verdict stays in sight, since the page scrolls away from it to the first finding.
  watch(["account"], () => {
    byId("to-overview").textContent = state.account?.verdict ?? "Overview";
  });
  byId("to-overview").onclick = () => {
    setDrawer(false);
    scrollTo(byId("overview"));
  };
  byId("drawer").onclick = () => setDrawer(byId("drawer").ariaExpanded !== "true");
}

/** @param {boolean} isOpen */
export function setDrawer(isOpen) {
  byId("drawer").ariaExpanded = `${isOpen}`;
  document.body.classList.toggle("drawer-open", isOpen);
}

function showFindings() {
  const [shown, total] = [shownPositions(), state.findings.length];
  byId("list-title").textContent = `Findings (${shown.length < total ? `${shown.length} of ${total}` : total})`;
  fill(byId("list"), shown.map(findingEntry));
}

/** @param {number} position */
function findingEntry(position) {
  const finding = state.findings[position];
  if (!finding) return null;
  const decision = decisionOn(position);
  const advice = finding.group === "advice" && make("span", { class: "tag" }, "Advice");
  const tag = decision
    ? make("span", { class: `tag ${decision.look}` }, decision.label)
    : outcomeTag(finding) || advice;
  const name = make("span", { class: "where" }, placeName(finding).split("/").at(-1));
  const entry = button(
    placeName(finding),
    () => goTo(position),
    make("span", { class: "entry-head" }, severityTag(finding.severity), name, tag),
    make("span", { class: "entry-text" }, plainText(finding.issue)),
  );
  entry.dataset.position = `${position}`;
  return make("li", {}, entry);
}

/** @param {ChangedFile} file */
function fileEntry(file) {
  const name = make("span", { class: "where" }, make("bdi", {}, file.path));
  const go = () => reveal({ file: file.path, side: "RIGHT", line: null });
  return make("li", {}, button(file.path, go, name, tally(file)));
}

/**
 * @param {string} title
 * @param {() => void} go
 * @param {...HTMLElement} children
 */
function button(title, go, ...children) {
  const element = make("button", { type: "button", class: "entry", title }, ...children);
  element.onclick = () => {
    setDrawer(false);
    go();
  };
  return element;
}

function markSelected() {
  byId("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const entry = byId("list").querySelector(`[data-position="${state.selected}"]`);
  entry?.setAttribute("aria-current", "true");
  entry?.scrollIntoView({ block: "nearest" });
}
