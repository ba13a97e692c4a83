// Keeps the frame and the user's choice in the address's fragment, so that a reload or a link comes back to them.
/// <reference path="model.js" />
"use strict";

class Address {
  static TEXTS = /** @type {const} */ (["view", "attachment", "against", "tab", "metric"]);
  static SWITCHES = /** @type {const} */ (["stretch", "end", "diff"]);

  /** @param {FrameModel} model */
  constructor(model) {
    this.model = model;
    this.timer = 0;
    model.watch(() => [model.choice, model.frame?.frame], () => {
      // Browsers limit how often the address may change, and a key that is held down exceeds that.
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.write(), 100);
    });
    addEventListener("hashchange", () => this.read());
  }

  read() {
    const { model } = this;
    clearTimeout(this.timer);
    const given = new URLSearchParams(location.hash.slice(1));
    const number = Address.numberIn(given.get("frame"));
    if (model.frame && (number ?? model.frame.frame) === model.frame.frame) model.choose(this.choiceIn(given));
    else model.open(number, () => this.choiceIn(given));
  }

  /** @param {string | null | undefined} text */
  static numberIn(text) {
    return text && /^\d+$/.test(text) ? Number(text) : null;
  }

  /** @param {URLSearchParams} given */
  choiceIn(given) {
    const { model } = this;
    const render = Address.numberIn(given.get("render")) ?? model.finalRender;
    const selected = parseRanges(given.get("selected") ?? "", model.renders.length);
    const choice = { ...FrameModel.FIRST_CHOICE, ...model.selection(render, selected) };
    choice.draw = Address.numberIn(given.get("draw")) ?? 0;
    for (const name of Address.TEXTS) choice[name] = given.get(name) ?? choice[name];
    for (const name of Address.SWITCHES) if (given.has(name)) choice[name] = given.get(name) === "1";
    const [x, y = null] = (given.get("pixel") ?? "").split(",").map(Address.numberIn);
    if (x !== null && y !== null) choice.pixel = { x, y };
    return choice;
  }

  write() {
    const { choice, frame, render } = this.model;
    if (!frame) return;
    const changed = (/** @type {keyof Choice} */ name) => choice[name] !== FrameModel.FIRST_CHOICE[name];
    const parts = [
      `frame=${frame.frame}`,
      render && `render=${render.index}`,
      choice.draw > 0 && `draw=${choice.draw}`,
      choice.selected.length > 1 && `selected=${rangesText(choice.selected)}`,
      choice.pixel && `pixel=${choice.pixel.x},${choice.pixel.y}`,
      ...Address.TEXTS.filter(changed).map((name) => `${name}=${encodeURIComponent(choice[name])}`),
      ...Address.SWITCHES.filter(changed).map((name) => `${name}=${Number(choice[name])}`),
    ];
    history.replaceState(null, "", `#${parts.filter(Boolean).join("&")}`);
  }
}
