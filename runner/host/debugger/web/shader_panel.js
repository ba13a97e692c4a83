// The source of each stage in an editor, with the compiler's log and what the edit costs.
/// <reference path="small_panels.js" />
"use strict";

/** A text area with line numbers. */
class SourceEditor {
  /** @param {string} text */
  constructor(text) {
    this.area = element("textarea", { "aria-label": "Shader source", spellcheck: "false", wrap: "off" });
    this.area.value = text;
    this.gutter = element("pre", { "aria-hidden": "true" });
    this.root = element("div", { class: "editor" }, this.gutter, this.area);
    this.area.addEventListener("input", () => this.number());
    this.area.addEventListener("scroll", () => (this.gutter.scrollTop = this.area.scrollTop));
    this.number();
  }

  number() {
    this.gutter.textContent = indicesBetween(1, this.area.value.split("\n").length).join("\n");
  }

  /** @param {number} number */
  selectLine(number) {
    const { area } = this;
    const lines = area.value.split("\n");
    const start = lines.slice(0, Math.max(number - 1, 0)).reduce((sum, line) => sum + line.length + 1, 0);
    area.focus();
    area.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
    area.scrollTop = (number / lines.length) * area.scrollHeight - area.clientHeight / 2;
  }

  /** @param {string} log Each of its lines that names a line of the source leads there. */
  linesOfLog(log) {
    return log.trim().split("\n").map((text) => {
      // Mesa writes 0:12(3), glslang and ANGLE 0:12:, and NVIDIA 0(12).
      const place = text.match(/\b\d+[:(](\d+)[:()]/);
      if (!place) return element("pre", {}, text);
      return button(text, "Go to this line", () => this.selectLine(Number(place[1])));
    });
  }
}

/** @implements {Panel} */
class ShaderPanel {
  title = "Shaders";

  /** @param {FrameModel} model */
  constructor(model) {
    this.model = model;
    this.stage = "fragment";
    /**
     * By program and stage: what was typed and not applied outlives a look at another render or frame.
     * @type {Map<string, {editor: SourceEditor, basis: string}>}
     */
    this.editors = new Map();
    this.cost = element("div", { class: "cost-table" });
    model.watch(() => [model.metrics, model.metricsNote, model.render?.program], () => this.showCost());
  }

  inputs() {
    return [this.model.render, this.model.revision, this.stage];
  }

  async build() {
    /** @type {{shaders: Shader[]}} */
    const { shaders } = await askOfRender(this.model, "shaders");
    const shader = shaders.find(({ stage }) => stage === this.stage) ?? shaders.at(-1);
    if (!shader) return [remark("This render uses no shaders of the application's.")];
    const editor = this.editorOf(shader);
    const log = element("div", { class: "log", role: "alert" });
    const apply = button("Apply", "Compile, and draw the frame again (Ctrl+Enter)", () => this.apply(shader, log));
    const revert = button("Revert", "Go back to the trace's source", () => this.revert(shader));
    editor.area.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) apply.click();
    };
    const stages = shaders.map(({ stage, edited }) => {
      const made = button(`${inWords(stage)}${edited ? " •" : ""}`, edited ? "Edited" : "", () => {
        this.stage = stage;
        this.model.notify();
      });
      setPressed(made, stage === shader.stage);
      return made;
    });
    return [element("div", { class: "column" },
      element("div", { class: "row" }, element("div", { class: "row joined" }, ...stages),
        element("div", { class: "row end" }, revert, apply)),
      editor.root, log, this.cost)];
  }

  /** @param {Shader} shader */
  editorOf({ program, stage, source }) {
    const key = `${program} ${stage}`;
    const basis = source.replace(/\r\n?/g, "\n");
    const kept = this.editors.get(key);
    const isWanted = kept && (kept.editor.area.value !== kept.basis || kept.basis === basis);
    const editor = isWanted ? kept.editor : new SourceEditor(source);
    this.editors.set(key, { editor, basis });
    return editor;
  }

  /**
   * @param {Shader} shader
   * @param {HTMLElement} log
   */
  async apply(shader, log) {
    const editor = this.editorOf(shader);
    const { model } = this;
    try {
      await model.changeExperiments("POST", "experiments",
        { kind: "shader", renders: [model.choice.render], stage: shader.stage, source: editor.area.value });
    } catch (thrown) {
      fill(log, ...editor.linesOfLog(ApiError.from(thrown).message));
    }
  }

  /** @param {Shader} shader */
  async revert({ program, stage }) {
    const { model } = this;
    this.editors.delete(`${program} ${stage}`);
    const edits = model.experiments.filter((each) => each.kind === "shader" && each.stage === stage &&
      each.renders.some((index) => model.renders[index].program === model.render?.program));
    if (edits.length > 0) await model.undo(edits);
    else model.revise();
  }

  showCost() {
    const { renders, render } = this.model;
    const users = renders.filter(({ program, kind }) => program === render?.program && kind === render.kind);
    const title = `Program ${render?.program}, ${countOf(users.length, "render")}`;
    fill(this.cost, costTable(this.model, title, users.map(({ index }) => index)));
  }
}
