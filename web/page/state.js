// All that the page knows, and who wants to hear when a part of it changes.

/** @type {Filter} */
export const NO_FILTER = { severities: [], groups: ["open", "advice"], agent: "", words: "" };

/** @type {State} */
export const state = {
  change: null,
  findings: [],
  fixed: [],
  account: null,
  progress: null,
  step: [],
  question: null,
  messages: [],
  ending: null,
  isCutOff: false,
  offers: [],
  selected: null,
  filter: NO_FILTER,
  refusal: "",
};

/** @type {{names: (keyof State)[], react: () => void}[]} */
const watchers = [];

/**
 * @param {(keyof State)[]} names
 * @param {() => void} react
 */
export function watch(names, react) {
  watchers.push({ names, react });
}

/** @param {Partial<State>} news */
export function update(news) {
  Object.assign(state, news);
  for (const { names, react } of watchers) {
    if (names.some((name) => name in news)) react();
  }
}

/** The question that can be answered now. */
export function openQuestion() {
  return state.isCutOff || state.ending ? null : state.question;
}
