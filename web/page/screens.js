// What a question is about: a comment, a patch, the review as it will be posted.

import { severityTag } from "./card.js";
import { goTo } from "./cards.js";
import { link, make, placeName } from "./dom.js";
import { markdown, plainText } from "./markdown.js";
import { state } from "./state.js";

/** @param {StepScreen} shown */
export function screen(shown) {
  switch (shown.kind) {
    case "heading":
      return null;
    case "notice":
      return make("pre", { class: "notice" }, shown.text.replace(/^\n+/, ""));
    case "finding":
      return pointer(shown.position);
    case "quote":
      return box(shown.title, markdown(shown.body));
    case "patch":
      return patch(shown.text.trimEnd().split("\n"));
    case "comment":
      return comment(shown);
    case "delivery":
      return make("div", { class: "stack" }, ...shown.writes.map(({ title, body }) => box(title, markdown(body))));
  }
}

/**
 * The finding itself is in the diff.
 * @param {number} position
 */
function pointer(position) {
  const finding = state.findings[position];
  if (!finding) return null;
  const text = make("span", {}, `${placeName(finding)} · ${plainText(finding.issue)}`);
  const button = make("button", { type: "button", class: "pointer" }, severityTag(finding.severity), text);
  button.onclick = () => goTo(position);
  return button;
}

/** @param {CommentScreen} shown */
function comment({ title, hunk, posts, url }) {
  return make(
    "div",
    { class: "stack comment" },
    make("h3", {}, `${title} `, link(url, "Go to this comment")),
    hunk && patch(hunk.trimEnd().split("\n")),
    ...posts.map(({ author, body }) => box(author || "A deleted account", markdown(body))),
  );
}

/**
 * @param {string} title
 * @param {HTMLElement} content
 */
function box(title, content) {
  return make("div", { class: "box" }, make("h3", {}, title), content);
}

/** @param {string[]} lines */
function patch(lines) {
  const element = make("div", { class: "patch" });
  for (const line of lines) {
    const isHeader = /^(@@|--- (a\/|\/dev\/null)|\+\+\+ b\/)/.test(line);
    const tag = isHeader ? "b" : line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span";
    element.append(make(tag, {}, line));
  }
  return element;
}
