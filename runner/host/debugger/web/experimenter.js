// Makes and undoes experiments. Each step waits for the one before, and only then looks at what is in force.
/// <reference path="model.js" />
"use strict";

class Experimenter {
  /** @param {FrameModel} model */
  constructor(model) {
    this.model = model;
    /** @type {Promise<unknown>} */
    this.lastStep = Promise.resolve();
    /**
     * Hears which experiments the user has undone; null stands for all.
     * @type {(undone: Experiment[] | null) => void}
     */
    this.onUndo = () => {};
  }

  /**
   * @template T
   * @param {() => Promise<T>} step
   */
  inTurn(step) {
    const done = this.lastStep.then(step);
    this.lastStep = done.catch(() => null);
    return done;
  }

  /**
   * Throws an ApiError if the server refuses.
   * @param {"POST" | "DELETE"} method
   * @param {string} route
   * @param {object} [body]
   */
  async change(method, route, body) {
    const { model } = this;
    model.interruptMeasuring();
    try {
      model.experiments = (await model.api.change(method, route, body)).experiments;
    } catch (thrown) {
      if (!ApiError.from(thrown).isLoss) model.catchUp();
      throw thrown;
    }
    model.revise();
  }

  /** @param {NewExperiment} experiment Nothing happens if it repeats the last. Throws an ApiError if it is refused. */
  add(experiment) {
    return this.inTurn(async () => {
      /** @type {Record<string, unknown>} */
      const last = this.model.experiments.at(-1) ?? {};
      const repeats = Object.entries(experiment)
        .every(([key, value]) => JSON.stringify(last[key]) === JSON.stringify(value));
      if (!repeats) await this.change("POST", "experiments", experiment);
    });
  }

  /** @param {Omit<NewExperiment, "renders">} experiment It is tried on the selected renders. */
  tryOut(experiment) {
    const renders = this.model.choice.selected;
    return this.model.attempt("The experiment was refused", () => this.add({ ...experiment, renders }));
  }

  /**
   * The experiments on a render that are of this kind, and change the thing with this name.
   * @param {NewExperiment["kind"]} kind
   * @param {string} [name]
   * @param {number} [render]
   */
  inForce(kind, name, render = this.model.choice.render) {
    return this.model.experiments.filter((each) =>
      each.kind === kind && (!name || each.name === name) && each.renders.includes(render));
  }

  /**
   * @param {Experiment[]} experiments
   * @param {number[]} [renders] They stay in force on the others.
   */
  async remove(experiments, renders) {
    this.onUndo(experiments);
    for (const { id } of experiments) await this.change("DELETE", `experiments/${id}`, renders && { renders });
  }

  /**
   * @param {(inForce: Experiment[]) => Experiment[]} pick
   * @param {number[]} [renders] They stay in force on the others.
   */
  undo(pick, renders) {
    return this.model.attempt("The experiment cannot be undone",
      () => this.inTurn(() => this.remove(pick(this.model.experiments), renders)));
  }

  undoAll() {
    return this.model.attempt("The experiments cannot be undone", () => this.inTurn(async () => {
      this.onUndo(null);
      await this.change("DELETE", "experiments");
    }));
  }

  /** @param {"disable" | "flat"} kind It goes on or off for the selected renders, as the current one suggests. */
  toggle(kind) {
    const { model } = this;
    const { render, selected } = model.choice;
    if (!model.render) return;
    model.attempt("The experiment was refused", () => this.inTurn(async () => {
      const onSelected = model.experiments
        .filter((each) => each.kind === kind && each.renders.some((index) => selected.includes(index)));
      if (this.inForce(kind, "", render).length > 0) await this.remove(onSelected, selected);
      else await this.change("POST", "experiments", { kind, renders: selected });
    }));
  }
}
