// Small pieces that several parts of the page are made of.
/// <reference path="words.js" />
"use strict";

/**
 * @param {string} title
 * @param {(value: string) => void} onChoice
 */
function dropDown(title, onChoice) {
  const made = element("select", { title, "aria-label": title });
  made.addEventListener("change", () => onChoice(made.value));
  return made;
}

/**
 * @param {HTMLSelectElement} list
 * @param {string | undefined} chosen
 * @param {{value: string, label: string, disabled?: boolean}[]} choices
 */
function offerChoices(list, chosen, choices) {
  fill(list, ...choices.map(({ value, label, disabled = false }) =>
    Object.assign(new Option(label, value, false, value === chosen), { disabled })));
  list.hidden = choices.length === 0;
  return list;
}

/** @param {HTMLSelectElement} list Takes its next choice, and the first after the last. */
function stepChoice(list) {
  const offered = [...list.options].filter((option) => !option.disabled);
  if (offered.length === 0) return;
  offered[(offered.findIndex((option) => option.selected) + 1) % offered.length].selected = true;
  list.dispatchEvent(new Event("change"));
}

/**
 * A button for something that a second click would undo or repeat, so that a double click counts once.
 * @param {string} label
 * @param {string} title
 * @param {() => void} action
 */
function singleButton(label, title, action) {
  const made = element("button", { type: "button", title }, label);
  made.addEventListener("click", ({ detail }) => detail < 2 && action());
  return made;
}

/**
 * A heading and its content; nothing if there is no content.
 * @param {string} title
 * @param {Child} content
 */
function panelSection(title, content) {
  return content && element("section", {}, element("h3", {}, title), content);
}

/** @param {string} text */
function remark(text) {
  return element("p", { class: "faint" }, text);
}

/**
 * Builds a part of the page anew, and gives the focus to the control that takes the focused one's place.
 * @param {HTMLElement} part
 * @param {() => void} rebuild
 */
function keepingFocus(part, rebuild) {
  const nameOf = (/** @type {Element} */ control) => control.ariaLabel ?? control.getAttribute("title");
  const focused = document.activeElement;
  const name = focused && part.contains(focused) && nameOf(focused);
  rebuild();
  if (!name) return;
  const controls = /** @type {NodeListOf<HTMLElement>} */ (part.querySelectorAll("button, input, select, textarea"));
  [...controls].find((control) => nameOf(control) === name)?.focus({ preventScroll: true });
}
