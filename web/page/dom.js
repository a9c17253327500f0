// Builds elements. A string always becomes a text node, never markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (children.length > 0) fill(element, children);
  return element;
}

/**
 * Replaces an element's children. Those that are absent or false are left out.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`index.html lacks #${id}`);
  return element;
}

/**
 * A link out of the page. Only a web address gets one.
 * @param {string | null | undefined} address
 * @param {string} label
 */
export function link(address, label) {
  if (!address || !/^https?:\/\//.test(address)) return null;
  return make("a", { href: address, target: "_blank", rel: "noreferrer" }, label);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {Place} place */
export function placeName({ file, line }) {
  return line === null ? file : `${file}:${line}`;
}
