// The top of the page: what is served, the step to other frames, and the banner after a crash or a hang.
/// <reference path="model.js" />
"use strict";

class FrameHeader {
  /**
   * @param {FrameModel} model
   * @param {Child[]} tools They go to the right end.
   * @param {() => void} retry
   */
  constructor(model, tools, retry) {
    this.model = model;
    this.retry = retry;
    this.moving = false;
    this.title = element("h1", {}, "retrace");
    this.driver = element("span", { class: "driver faint" }, "Playing the trace up to the frame…");
    this.number = element("input", { type: "number", min: "0", "aria-label": "Frame" });
    this.number.addEventListener("change", () => this.goTo(Math.trunc(this.number.valueAsNumber)));
    this.previous = button("‹", "Previous frame (<)", () => this.step(-1));
    this.next = button("›", "Next frame (>)", () => this.step(1));
    this.last = element("span", { class: "faint" });
    this.notes = element("div", { class: "row" });
    const stepper = element("div", { class: "row" }, "Frame", this.previous, this.number, this.next, this.last);
    this.root = element("header", {}, this.title, stepper, this.notes, this.driver, ...tools);
    this.banner = element("div", { class: "banner", role: "alert" });
    model.watch(() => [model.frame, model.experiments], () => this.showFrame());
    model.watch(() => [model.trouble], () => this.showTrouble());
  }

  /**
   * @param {Frame} frame
   * @returns {[string, string]} A label, and what it means.
   */
  static checkWords({ full_replay_check: check, full_replay_note: note }) {
    if (check === "equal") return ["Equals a full replay", "A full replay gave the same picture after every render"];
    if (check === "differs") return ["Switched to a full replay", note];
    if (check === "failed") return ["Fast-forward not checked", note];
    return ["Checking the fast-forward…", "A full replay runs in the background, and takes over if it differs"];
  }

  /** @param {number} step */
  step(step) {
    this.goTo(this.number.valueAsNumber + step);
  }

  /** @param {number} number */
  async goTo(number) {
    const { model } = this;
    const wanted = Number.isNaN(number) ? model.frame?.frame : clamp(number, 0, (model.frame?.frames ?? Infinity) - 1);
    this.number.value = String(wanted ?? "");
    // Steps that are made while a frame loads add up to one move.
    if (this.moving || wanted === undefined || wanted === model.frame?.frame) return;
    this.moving = true;
    const arrived = await model.moveTo(wanted);
    this.moving = false;
    this.goTo(arrived ? this.number.valueAsNumber : NaN);
  }

  /** @param {Frame} frame */
  targetChoice({ case: served }) {
    const { model } = this;
    if (!served) return null;
    if (served.targets.length === 1) {
      return served.has_golden && !model.isGoldenFrame && !model.frame?.crash &&
        button("To the golden", "Go to the case's frame", () => model.moveToGolden(served.call));
    }
    const choice = element("select", { "aria-label": "Target" },
      element("option", { value: "", hidden: "" }, "To a target"),
      ...served.targets.map((call) => element("option", { value: String(call) }, `Target at call ${call}`)));
    choice.value = model.isGoldenFrame ? String(served.call) : "";
    choice.addEventListener("change", () => model.moveToGolden(Number(choice.value)));
    return choice;
  }

  showFrame() {
    const { model } = this;
    const { frame, experiments } = model;
    if (!frame) return;
    this.title.textContent = frame.case?.name ?? frame.trace.replace(/.*\//, "");
    this.title.title = frame.trace;
    document.title = `${this.title.textContent}, frame ${frame.frame}: retrace`;
    const backend = frame.lane === "monolith" ? frame.backend : `${frame.backend}.${frame.lane}`;
    this.driver.title = this.driver.textContent = [backend, frame.driver.api, frame.driver.renderer].join(" · ");

    this.number.max = String(frame.frames - 1);
    if (!this.moving) this.number.value = String(frame.frame);
    this.previous.disabled = frame.frame === 0;
    this.next.disabled = frame.frame === frame.frames - 1;
    this.last.textContent = `of 0 to ${frame.frames - 1}`;

    const chip = (/** @type {string} */ label, /** @type {string} */ title, /** @type {string} */ tab) =>
      Object.assign(button(label, title, () => model.choose({ tab })), { className: "chip" });
    fill(this.notes,
      this.targetChoice(frame),
      frame.full_replay_check && chip(...FrameHeader.checkWords(frame), "frame"),
      frame.reruns === "fresh" && chip("Fresh replays", frame.rerun_note, "frame"),
      frame.messages.length > 0 && chip(countOf(frame.messages.length, "message"), "From the driver", "frame"),
      experiments.length > 0 && chip(countOf(experiments.length, "experiment"), "In force", "experiments"),
      experiments.length > 0 &&
        button("Undo all", "Undo all experiments (Shift+U)", () => model.experimenter.undoAll()));
  }

  showTrouble() {
    const { model } = this;
    const { trouble } = model;
    if (!trouble) return fill(this.banner);
    if (!model.frame) fill(this.driver);
    const sequel = trouble.topic === "crash" ? " The list ends with that call."
      : trouble.title.startsWith("The driver") && " The next question starts it again.";
    fill(this.banner,
      element("div", {},
        element("strong", {}, `${trouble.title}.`), sequel,
        element("pre", {}, trouble.text)),
      trouble.canRetry && button("Try again", "Ask all questions again", this.retry),
      button("Dismiss", "Hide this (Esc)", () => model.report(null)));
  }
}
