// One file of the diff. Its rows are built when it is first opened, and coloured a moment later.

import { fill, make } from "./dom.js";
import { fetchColours } from "./server.js";

/** The browser lays out only the blocks of rows that are near the window. */
const BLOCK_ROWS = 60;
/** Colouring pauses after this many rows, so that the page goes on answering. */
const ROWS_AT_ONCE = 500;

/** Files are coloured one after another, which leaves connections free for answers. */
let colouring = Promise.resolve();

export class FileView {
  /** @type {HTMLElement[]} */
  #rows = [];
  /** @type {Map<string, HTMLElement>} */
  #rowsByLine = new Map();
  #isBuilt = false;

  /**
   * @param {ChangedFile} file
   * @param {number | null} position In the change. None for a file that only a finding names.
   */
  constructor(file, position) {
    this.file = file;
    this.position = position;
    /** Holds the findings that are on none of the rows. */
    this.top = make("div");
    const name = file.oldPath ? `${file.oldPath} → ${file.path}` : file.path;
    const status = file.status !== "modified" && make("span", { class: "tag" }, file.status);
    const unseen = position !== null && unseenChange(file);
    const tags = [status, unseen && make("span", { class: "tag" }, unseen)];
    const summary = make("summary", {}, make("h3", {}, ...breakable(name)), ...tags, tally(file));
    this.element = make("details", { class: "file" }, summary, this.top);
    this.element.ontoggle = () => this.element.open && this.#build();
  }

  open() {
    this.element.open = true;
    this.#build();
  }

  /**
   * @param {Side} side
   * @param {number | null} line
   */
  row(side, line) {
    this.#build();
    return this.#rowsByLine.get(`${side}${line}`);
  }

  #build() {
    if (this.#isBuilt) return;
    this.#isBuilt = true;
    for (const [index, hunk] of this.file.hunks.entries()) {
      if (index > 0) this.element.append(make("hr", { class: "gap", "aria-label": "Unchanged lines" }));
      for (let start = 0; start < hunk.length; start += BLOCK_ROWS) {
        const rows = hunk.slice(start, start + BLOCK_ROWS).map((line) => this.#addRow(line));
        const block = make("div", { class: "block" }, ...rows);
        block.style.setProperty("--rows", String(rows.length));
        this.element.append(block);
      }
    }
    if (this.#rows.length > 0) colouring = colouring.then(() => this.#colour());
  }

  /** @param {Line} line */
  #addRow([old, now, text]) {
    const tag = old === null ? "ins" : now === null ? "del" : "span";
    // The numbers are drawn from attributes, so that copying takes the code alone.
    const attributes = { class: `row ${tag}`, "data-old": `${old ?? ""}`, "data-new": `${now ?? ""}` };
    const row = make("div", attributes, make(tag, { class: "code" }, visible(text)));
    if (old !== null) this.#rowsByLine.set(`LEFT${old}`, row);
    if (now !== null) this.#rowsByLine.set(`RIGHT${now}`, row);
    this.#rows.push(row);
    return row;
  }

  async #colour() {
    if (this.position === null) return;
    for (const [index, parts] of (await fetchColours(this.position)).entries()) {
      const code = this.#rows[index]?.firstElementChild;
      const pieces = parts.map(([text, token]) =>
        token ? make("span", { class: token }, visible(text)) : visible(text),
      );
      if (code) fill(code, pieces);
      if (index % ROWS_AT_ONCE === ROWS_AT_ONCE - 1) await new Promise((resume) => setTimeout(resume));
    }
  }
}

/**
 * How many lines were added and removed.
 * @param {ChangedFile} file
 */
export function tally(file) {
  const lines = file.hunks.flat();
  const added = lines.filter(([old]) => old === null).length;
  const removed = lines.filter(([, now]) => now === null).length;
  return make(
    "span",
    { class: "tally" },
    added > 0 && make("span", { class: "added" }, `+${added}`),
    removed > 0 && make("span", { class: "removed" }, `−${removed}`),
  );
}

/**
 * A zero-width space would make two different names look alike.
 * @param {string} code
 */
function visible(code) {
  return code.replaceAll("\u200b", "\ufffd");
}

/**
 * Names a change that the rows do not show.
 * @param {ChangedFile} file
 */
function unseenChange(file) {
  const lines = file.hunks.flat();
  if (lines.length === 0) return "no line changed";
  /** @param {0 | 1} side */
  const text = (side) => JSON.stringify(lines.filter((line) => line[side] !== null).map((line) => line[2]));
  return text(0) === text(1) && "line endings only";
}

/**
 * Lets a long path wrap after its slashes.
 * @param {string} path
 */
function breakable(path) {
  return path.split(/(?<=\/)/).flatMap((part) => [part, make("wbr")]);
}
