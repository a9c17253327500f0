// Builds the Markdown that the command has parsed.

import { make } from "./dom.js";

/** Deeper elements are left out, and their text kept. Browsers fail on thousands of levels. */
const MAX_DEPTH = 24;
/** Any other element ends a word. */
const INLINE = ["code", "em", "strong", "del", "span"];

/** @param {Piece[]} pieces */
export function markdown(pieces) {
  const root = make("div", { class: "markdown" });
  /** @type {HTMLElement[]} */
  const open = [];
  for (const piece of pieces) {
    const parent = open.at(-1) ?? root;
    if ("text" in piece) {
      parent.append(piece.text);
    } else if ("close" in piece) {
      const depth = open.findLastIndex((element) => element.localName === piece.close);
      if (depth >= 0) open.length = depth;
    } else if (open.length < MAX_DEPTH) {
      open.push(parent.appendChild(opened(piece)));
    }
  }
  return root;
}

/** @param {Exclude<Piece, {text: string} | {close: string}>} piece */
function opened(piece) {
  if ("link" in piece) return make("span", { class: "address", title: piece.link, tabindex: "0" });
  if ("numbered" in piece) return make("ol", { start: `${piece.numbered}` });
  return document.createElement(piece.open);
}

/** @param {Piece[]} pieces */
export function plainText(pieces) {
  return pieces
    .map((piece) => ("text" in piece ? piece.text : "close" in piece && !INLINE.includes(piece.close) ? " " : ""))
    .join("")
    .trim();
}
