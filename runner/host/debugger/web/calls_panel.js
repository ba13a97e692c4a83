// The render's call, the calls of its display list, and those since the render before.
/// <reference path="small_panels.js" />
"use strict";

/** @param {Call} call */
function callLine(call) {
  const parts = call.arguments.flatMap(({ name, value }, place) =>
    [place > 0 && ", ", element("span", { class: "faint" }, `${name} = `), value]);
  return element("div", { class: "call" }, element("span", { class: "faint" }, String(call.call)),
    element("span", {}, element("b", {}, call.function), "(", ...parts, ")", call.result && ` = ${call.result}`));
}

/**
 * Shows a page of many lines, and a button for the next.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Child[]} linesOf
 * @param {"Earlier calls" | "Later calls"} label
 */
function inPages(items, linesOf, label) {
  const pageSize = 500;
  const isBackwards = label === "Earlier calls";
  const showPage = () => {
    const shown = isBackwards ? items.splice(-pageSize) : items.splice(0, pageSize);
    const page = element("div", {}, ...shown.flatMap(linesOf));
    if (isBackwards) more.after(page);
    else more.before(page);
    more.hidden = items.length === 0;
  };
  const more = button(label, "Show more", showPage);
  const root = items.length > 0 && element("div", {}, more);
  showPage();
  return root;
}

/** @type {(model: FrameModel) => Panel} */
const callsPanel = (model) => ({
  title: "Calls",
  inputs: () => [model.render],
  async build() {
    /** @type {{calls: Call[], list?: ListedCall[], list_length?: number}} */
    const { calls, list = [], list_length: length = 0 } = await askOfRender(model, "calls");
    const messages = model.frame?.messages ?? [];
    const linesOf = (/** @type {Call} */ call) => [callLine(call),
      ...messages.filter((each) => each.call === call.call).map(({ text }) => element("pre", { class: "bad" }, text))];
    const listedLinesOf = (/** @type {ListedCall} */ call) => {
      const { draw, depth } = call;
      const line = callLine(call);
      line.style.marginLeft = `${Math.min(depth, 8) * 14}px`;
      if (draw !== null) {
        line.lastElementChild?.append(" ",
          button(`State of draw ${draw}`, "Show what this draw ran with", () => model.choose({ draw, tab: "state" })));
      }
      return [line];
    };
    const cut = list.length < length ? `, of which the first ${countText(list.length)} are shown` : "";
    return [element("div", {}, ...calls.splice(-1).flatMap(linesOf)),
      panelSection(`${countOf(length, "call")} in the list${cut}`, inPages(list, listedLinesOf, "Later calls")),
      panelSection(`${countOf(calls.length, "call")} since the render before`,
        inPages(calls, linesOf, "Earlier calls"))];
  },
});
