// Small helpers for all of retrace's pages. Pages are built from elements and text nodes, never from markup, so that
// users' text stays text.
"use strict";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An element with these attributes and children. Children that are false or missing are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  fill(made, ...children);
  return made;
}

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {...Child} children
 */
function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * @param {string} label
 * @param {string} title
 * @param {() => void} action
 */
function button(label, title, action) {
  const made = element("button", { type: "button", title }, label);
  made.addEventListener("click", action);
  return made;
}

/**
 * @param {Element} toggle
 * @param {boolean} pressed
 */
function setPressed(toggle, pressed) {
  toggle.setAttribute("aria-pressed", String(pressed));
}

/**
 * Whether a key may act as a shortcut: it is not being typed into a field, and is not one of the browser's.
 * @param {KeyboardEvent} event
 */
function isShortcut(event) {
  const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
  return !typing && !event.defaultPrevented && !event.ctrlKey && !event.metaKey && !event.altKey;
}

/** @type {Partial<Record<string, [number, number]>>} */
const ARROW_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/** Switches between light and dark. */
function toggleTheme() {
  const settings = document.documentElement.dataset;
  const dark = settings.theme ? settings.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  settings.theme = dark ? "light" : "dark";
}

/** @param {string} name Such as "expected_failure". */
function inWords(name) {
  return name.replaceAll("_", " ");
}

/** @param {number} count */
function countText(count) {
  return count.toLocaleString("en");
}

/**
 * Rounded down, so that a score under its threshold never reads as meeting it.
 * @param {number} ssim
 */
function ssimText(ssim) {
  return (Math.floor(ssim * 1e6 + 1e-6) / 1e6).toFixed(6);
}

/**
 * Groups items, in the order in which their keys first come.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key))?.push(item);
  }
  return groups;
}

/**
 * @param {string[]} headings
 * @param {Child[][]} lines
 */
function factTable(headings, lines) {
  return lines.length > 0 && element("table", {},
    headings.length > 0 && element("tr", {}, ...headings.map((heading) => element("th", {}, heading))),
    ...lines.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))));
}

/**
 * A dialog that lists a page's keys.
 * @param {Record<string, [string, string][]>} sections Under each heading: keys, with spaces between, and what they do.
 */
function keyHelp(sections) {
  const line = (/** @type {[string, string]} */ [names, action]) => element("tr", {},
    element("td", {}, ...names.split(" ").map((name) => element("kbd", {}, name))), element("td", {}, action));
  const help = element("dialog", { "aria-label": "Keys" }, ...Object.entries(sections).flatMap(([heading, keys]) =>
    [element("h3", {}, heading), element("table", {}, ...keys.map(line))]));
  help.addEventListener("click", () => help.close());
  return help;
}
