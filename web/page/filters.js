// Which findings are shown, and in what order.

import { byId, fill, make, placeName } from "./dom.js";
import { plainText } from "./markdown.js";
import { NO_FILTER, state, update, watch } from "./state.js";

const SEVERITIES = { critical: "Critical", high: "High", medium: "Medium", low: "Low", nit: "Nit" };
const GROUPS = { open: "Open", advice: "Advice", aside: "Not raised" };

export function startFilters() {
  const words = /** @type {HTMLInputElement} */ (byId("words"));
  const agent = /** @type {HTMLSelectElement} */ (byId("agent"));
  // A filter outlasts a reload, or a button that skipped the findings shown would now skip them all.
  const key = `${location.pathname}filter`;
  state.filter = JSON.parse(sessionStorage.getItem(key) ?? "null") ?? NO_FILTER;
  watch(["filter"], () => sessionStorage.setItem(key, JSON.stringify(state.filter)));
  words.value = state.filter.words;
  words.onkeydown = (event) => {
    if (event.key === "Enter") byId("main").focus({ preventScroll: true });
  };
  words.oninput = () => change({ words: words.value.toLowerCase() });
  agent.onchange = () => change({ agent: agent.value });
  watch(["findings"], () => {
    const agents = new Set([state.filter.agent, ...state.findings.map((finding) => finding.agent), ""]);
    const options = [...agents].sort().map((name) => make("option", { value: name }, name || "All agents"));
    fill(agent, options);
    agent.value = state.filter.agent;
    showChips("groups", GROUPS, (finding, name) => finding.group === name);
    showChips("severities", SEVERITIES, (finding, name) => finding.severity === name && finding.group !== "aside");
    document.body.classList.toggle("has-findings", state.findings.length > 0);
  });
}

export function clearFilters() {
  for (const field of ["words", "agent"]) /** @type {HTMLInputElement} */ (byId(field)).value = "";
  // The switches are drawn with the findings.
  update({ filter: NO_FILTER, findings: state.findings });
}

/** @param {Finding} finding */
export function passes(finding) {
  const { severities, groups, agent, words } = state.filter;
  return (
    groups.includes(finding.group) &&
    (severities.length === 0 || severities.includes(finding.severity)) &&
    (agent === "" || agent === finding.agent) &&
    (words === "" || hasWords(finding, words))
  );
}

/** The positions of the findings that pass: the open ones first, and the most severe of each group first. */
export function shownPositions() {
  const [groups, severities] = [Object.keys(GROUPS), Object.keys(SEVERITIES)];
  /** @param {Finding} finding */
  const rank = (finding) => groups.indexOf(finding.group) * severities.length + severities.indexOf(finding.severity);
  const shown = [...state.findings.entries()].filter(([, finding]) => passes(finding));
  return shown.sort(([, a], [, b]) => rank(a) - rank(b)).map(([position]) => position);
}

/**
 * @param {Finding} finding
 * @param {string} words
 */
function hasWords(finding, words) {
  const texts = [finding.issue, finding.comment, finding.fix].map(plainText);
  const text = [placeName(finding), finding.rule, ...texts].join(" ").toLowerCase();
  return words.split(/\s+/).every((word) => text.includes(word));
}

/**
 * A switch for each name that some finding has.
 * @param {"groups" | "severities"} key
 * @param {Record<string, string>} labels
 * @param {(finding: Finding, name: string) => boolean} belongs
 */
function showChips(key, labels, belongs) {
  const chips = Object.entries(labels).map(([name, label]) => {
    const number = state.findings.filter((finding) => belongs(finding, name)).length;
    const isOn = () => state.filter[key].includes(name);
    const attributes = { type: "button", class: `chip ${name}`, "aria-pressed": `${isOn()}` };
    const chip = make("button", attributes, `${label} `, make("b", {}, `${number}`));
    chip.onclick = () => {
      const others = state.filter[key].filter((other) => other !== name);
      change({ [key]: isOn() ? others : [...others, name] });
      chip.ariaPressed = `${isOn()}`;
    };
    return (number > 0 || (key === "severities" && isOn())) && chip;
  });
  fill(byId(key), chips);
}

/** @param {Partial<Filter>} news */
function change(news) {
  update({ filter: { ...state.filter, ...news } });
}
