// One finding, as it stands in the diff.

import { link, make, placeName } from "./dom.js";
import { markdown } from "./markdown.js";

/** @type {Record<string, string>} */
const VERDICTS = { confirmed: "Verified", unverified: "Not verified", advice: "Advice", rejected: "Rejected" };
/** @type {Record<string, string>} */
const OUTCOMES = {
  posted: "Posted",
  listed: "In the review's body",
  skipped: "Skipped",
  carried: "From an earlier review",
  duplicate: "Repeated",
  dropped: "Not raised",
};

/**
 * @param {Finding} finding
 * @param {boolean} isOnRow If not, the card names its line and quotes it.
 */
export function card(finding, isOnRow) {
  const { severity, line, quote, suggestion, reason, verdict, outcome } = finding;
  const facts = [finding.agent, finding.rule, !isOnRow && (line === null ? "whole file" : `line ${line}`)];
  // A rejection's reason repeats the evidence.
  const hasOwnReason = reason && verdict !== "rejected" && outcome !== "skipped";
  return make(
    "article",
    { class: `card ${severity} ${finding.group}`, tabindex: "-1", "aria-label": `${severity}, ${placeName(finding)}` },
    make(
      "header",
      {},
      severityTag(severity),
      make("span", { class: "facts" }, facts.filter(Boolean).join(" · ")),
      VERDICTS[verdict] && make("span", { class: `tag ${verdict}` }, VERDICTS[verdict]),
      outcomeTag(finding),
    ),
    !isOnRow && quote && make("pre", {}, quote),
    make("div", { class: "issue" }, markdown(finding.issue)),
    finding.comment.length > 0 && markdown(finding.comment),
    finding.fix.length > 0 && part("Fix", markdown(finding.fix)),
    suggestion !== null && part("Suggestion", make("pre", { class: "suggestion" }, suggestion)),
    finding.evidence.length > 0 && part("Evidence", markdown(finding.evidence)),
    hasOwnReason && part("Why here", make("div", {}, reason)),
    link(finding.url, "The earlier comment"),
    make("footer", { hidden: "" }),
  );
}

/** @param {Severity} severity */
export function severityTag(severity) {
  return make("span", { class: `severity ${severity}` }, severity);
}

/** @param {Finding} finding */
export function outcomeTag({ outcome }) {
  return OUTCOMES[outcome] && make("span", { class: `tag ${outcome}` }, OUTCOMES[outcome]);
}

/**
 * @param {string} label
 * @param {HTMLElement} content
 */
function part(label, content) {
  return make("div", { class: "part" }, make("span", { class: "label" }, label), content);
}
