// The source of each stage in an editor, with the compiler's log and what the edit costs.
/// <reference path="shader_drafts.js" />
/// <reference path="small_panels.js" />
"use strict";

/** A text area with line numbers. */
class SourceEditor {
  constructor() {
    this.area = element("textarea", { "aria-label": "Shader source", spellcheck: "false", wrap: "off" });
    this.gutter = element("pre", { "aria-hidden": "true" });
    this.root = element("div", { class: "editor" }, this.gutter, this.area);
    this.area.addEventListener("input", () => this.number());
    this.area.addEventListener("scroll", () => (this.gutter.scrollTop = this.area.scrollTop));
  }

  /** @param {string} text The same text keeps the cursor where it is. */
  show(text) {
    if (this.area.value !== text) this.area.value = text;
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
    this.drafts = new ShaderDrafts();
    /** @type {Map<string, SourceEditor>} */
    this.editors = new Map();
    model.experimenter.onUndo = (undone) => this.drafts.setAside(({ program, stage }) =>
      undone?.some((each) => each.program === program && each.stage === stage) ?? true);
    this.cost = element("div", { class: "cost-table" });
    model.watch(() => [model.metrics, model.metricsNote, model.render?.program], () => this.showCost());
  }

  inputs() {
    return [this.model.render, this.model.choice.draw, this.model.revision, this.stage];
  }

  async build() {
    /** @type {{shaders: Shader[], list_draws: ListedDraw[]}} */
    const { shaders, list_draws: draws } = await askOfRender(this.model, "shaders");
    const shader = shaders.find(({ stage }) => stage === this.stage) ?? shaders.at(-1);
    if (!shader) return [drawChoice(this.model, draws), remark("This render uses no shaders of the application's.")];
    const status = element("div", { class: "row editor-status", role: "status" });
    const editor = this.editorOf(shader, status);
    const log = element("div", { class: "log", role: "alert" });
    const apply = button("Apply", "Compile, and draw the frame again (Ctrl+Enter)",
      () => this.apply(shader, editor, log));
    const revert = button("Revert", "Go back to the trace's source", () => this.revert(shader));
    apply.disabled = revert.disabled = editor.area.readOnly = !shader.editable;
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
    return [element("div", { class: "column" }, drawChoice(this.model, draws),
      element("div", { class: "row" }, element("div", { class: "row joined" }, ...stages),
        element("div", { class: "row end" }, revert, apply)),
      status, editor.root, log, this.cost)];
  }

  /**
   * @param {Shader} shader
   * @param {HTMLElement} status It is kept saying whose text the editor holds.
   */
  editorOf(shader, status) {
    const key = ShaderDrafts.keyOf(shader);
    const editor = this.editors.get(key) ?? new SourceEditor();
    this.editors.set(key, editor);
    const inForce = shader.source.replace(/\r\n?/g, "\n");
    const showStatus = () => {
      const draft = this.drafts.of(shader);
      const state = editor.area.value !== inForce ? "Your edit, which is not applied"
        : shader.edited && "Your edit, which is in force";
      fill(status, element("span", { class: state ? "warn" : "faint" }, state || "The trace's source"),
        shader.editable && draft?.isSetAside && draft.text !== inForce &&
          button("Bring back my edit", "Put it into the editor again", () => edit(draft.text)));
    };
    const edit = (/** @type {string} */ text) => {
      this.drafts.keep(shader, text);
      editor.show(text);
      showStatus();
    };
    editor.area.oninput = () => edit(editor.area.value);
    const draft = shader.editable && this.drafts.of(shader);
    editor.show(draft && !draft.isSetAside ? draft.text : inForce);
    showStatus();
    return editor;
  }

  /**
   * @param {Shader} shader
   * @param {SourceEditor} editor
   * @param {HTMLElement} log
   */
  async apply({ stage }, editor, log) {
    const { model } = this;
    try {
      const source = editor.area.value;
      await model.experimenter.add({ kind: "shader", renders: [model.choice.render], stage, source });
    } catch (thrown) {
      fill(log, ...editor.linesOfLog(ApiError.from(thrown).message));
    }
  }

  /** @param {Shader} shader */
  async revert({ program, stage }) {
    const isMeant = (/** @type {{program?: number, stage?: string}} */ each) =>
      each.program === program && each.stage === stage;
    this.drafts.setAside(isMeant);
    await this.model.experimenter.undo((inForce) => inForce.filter(isMeant));
    this.model.revise();
  }

  showCost() {
    const { renders, render } = this.model;
    const users = renders.filter(({ program, kind }) => program === render?.program && kind === render.kind);
    const title = `Program ${render?.program}, ${countOf(users.length, "render")}`;
    fill(this.cost, costTable(this.model, title, users.map(({ index }) => index)));
  }
}
