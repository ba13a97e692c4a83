// What the user has typed into shaders. It outlives other frames and reloads, for as long as the tab is open.
/// <reference path="answers.js" />
"use strict";

/** @typedef {{text: string, program: number, stage: string, isSetAside: boolean}} Draft */

class ShaderDrafts {
  static STORE = "shader drafts";

  constructor() {
    /**
     * By the trace's source, since a program's name may stand for another program in another frame.
     * @type {Map<string, Draft>}
     */
    this.drafts = new Map(JSON.parse(sessionStorage.getItem(ShaderDrafts.STORE) ?? "[]"));
  }

  /** @param {Shader} shader */
  static keyOf({ program, stage, original }) {
    return `${program} ${stage} ${original}`;
  }

  /** @param {Shader} shader */
  of(shader) {
    return this.drafts.get(ShaderDrafts.keyOf(shader));
  }

  /**
   * @param {Shader} shader
   * @param {string} text
   */
  keep(shader, text) {
    const { program, stage } = shader;
    this.drafts.set(ShaderDrafts.keyOf(shader), { text, program, stage, isSetAside: false });
    this.save();
  }

  /** @param {(draft: Draft) => boolean} isMeant Their editors show the source in force again, and offer the drafts. */
  setAside(isMeant) {
    for (const draft of this.drafts.values()) draft.isSetAside ||= isMeant(draft);
    this.save();
  }

  save() {
    sessionStorage.setItem(ShaderDrafts.STORE, JSON.stringify([...this.drafts]));
  }
}
