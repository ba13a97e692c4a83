// What the page knows of the frame, and what the user has chosen. Each part of the page watches its share of it.
/// <reference path="api.js" />
/// <reference path="experimenter.js" />
/// <reference path="words.js" />
"use strict";

/**
 * @typedef {object} Choice
 * @property {number} render The one that the panels are about.
 * @property {number} draw Within that render's display list.
 * @property {number[]} selected In rising order. It holds `render`, if the frame has any.
 * @property {string} view
 * @property {string} attachment Empty for each render's visible one.
 * @property {boolean} stretch
 * @property {boolean} end Shows the target after its last render.
 * @property {string} against What is shown beside it.
 * @property {boolean} diff
 * @property {Point | null} pixel
 * @property {string} tab
 * @property {string} metric
 */

/** @typedef {{title: string, text: string, topic: string, canRetry: boolean, again?: () => unknown}} Trouble */

class FrameModel {
  /** @type {Readonly<Choice>} */
  static FIRST_CHOICE = {
    render: 0, draw: 0, selected: [], view: "drawn", attachment: "", stretch: true, end: false, against: "golden",
    diff: false, pixel: null, tab: "calls", metric: "time",
  };

  static CHECK_INTERVAL = 300;

  constructor() {
    this.api = new Api({
      settled: (topic, error) => this.noteOutcome(topic, error),
      busy: (busy) => document.body.setAttribute("aria-busy", String(busy)),
    });
    /** @type {Frame | null} */
    this.frame = null;
    /** @type {Render[]} */
    this.renders = [];
    /** @type {Experiment[]} */
    this.experiments = [];
    /** @type {Metric[]} */
    this.metrics = [];
    /**
     * The metrics without experiments.
     * @type {Metric[]}
     */
    this.baseline = [];
    /** Says why the metrics are missing or old. */
    this.metricsNote = "";
    /** @type {Trouble | null} */
    this.trouble = null;
    /** Rises whenever the server's earlier answers may no longer hold. */
    this.revision = 0;
    this.measuredRevision = -1;
    this.measurements = 0;
    this.loads = 0;
    this.isFollowing = false;
    this.experimenter = new Experimenter(this);
    /** @type {Readonly<Choice>} */
    this.choice = FrameModel.FIRST_CHOICE;
    /** Where a selection with Shift starts. */
    this.anchor = 0;
    /** @type {(() => void)[]} */
    this.watchers = [];
  }

  /**
   * Calls `refresh` whenever one of the values that `inputs` lists has changed.
   * @param {() => unknown[]} inputs
   * @param {() => unknown} refresh
   */
  watch(inputs, refresh) {
    /** @type {unknown[]} */
    let seen = [];
    this.watchers.push(() => {
      const before = seen;
      seen = inputs();
      if (seen.length !== before.length || seen.some((value, place) => value !== before[place])) refresh();
    });
  }

  notify() {
    for (const watcher of this.watchers) watcher();
  }

  /** @returns {Render | undefined} */
  get render() {
    return this.renders[this.choice.render];
  }

  /** The index of the render that a frame opens at. */
  get finalRender() {
    return this.frame?.target_render ?? this.renders.length - 1;
  }

  /** Whether the case's golden was taken in this frame. */
  get isGoldenFrame() {
    const { frame } = this;
    if (!frame?.case?.has_golden || frame.crash) return false;
    const { call } = frame.case;
    return call === null ? frame.frame === frame.frames - 1 : call >= frame.first_call && call <= frame.last_call;
  }

  /** The render after which the golden was taken, if it is in this frame. */
  get goldenRender() {
    const target = this.frame?.case?.call ?? Infinity;
    return this.isGoldenFrame ? this.renders.filter(({ call }) => call <= target).at(-1) : undefined;
  }

  /** The last render that draws into the same image as the current one. */
  get lastOfTarget() {
    return this.renders.filter(({ target }) => target === this.render?.target).at(-1);
  }

  /** The chosen attachment if the current render has it, or else its visible one. */
  get attachment() {
    const named = (/** @type {unknown} */ wanted) => this.render?.attachments.find(({ name }) => name === wanted);
    return named(this.choice.attachment) ?? named(this.render?.visible) ?? this.render?.attachments[0];
  }

  /** @returns {Metric | undefined} */
  get metric() {
    return this.metrics.find(({ name }) => name === this.choice.metric) ?? this.metrics[0];
  }

  /** @param {Partial<Choice>} changes */
  choose(changes) {
    this.choice = { ...this.choice, ...changes };
    this.notify();
  }

  /**
   * @param {number} index
   * @param {number[]} others What is selected with it.
   */
  selection(index, others = []) {
    const render = clamp(index, 0, this.renders.length - 1);
    const draw = render === this.choice.render ? this.choice.draw : 0;
    return { render, draw, selected: render < 0 ? [] : [...new Set([render, ...others])].sort((a, b) => a - b) };
  }

  /**
   * @param {number} index
   * @param {{shiftKey?: boolean, ctrlKey?: boolean, metaKey?: boolean}} keys They act as in any list.
   */
  select(index, { shiftKey, ctrlKey, metaKey } = {}) {
    const { render } = this.selection(index);
    if (!shiftKey) this.anchor = render;
    const rest = this.choice.selected.filter((each) => each !== render);
    if (shiftKey) this.choose(this.selection(render, indicesBetween(this.anchor, render)));
    else if (!ctrlKey && !metaKey) this.choose(this.selection(render));
    else if (rest.length === this.choice.selected.length) this.choose(this.selection(render, rest));
    else this.choose(this.selection(rest.at(-1) ?? render, rest));
  }

  /** @param {number[]} indices In rising order. The last becomes the current render. */
  selectAll(indices) {
    if (indices.length === 0) return;
    this.anchor = indices[0];
    this.choose(this.selection(indices[indices.length - 1], indices));
  }

  /**
   * Loads the frame that the server is at, unless another is wanted.
   * @param {number | null} number
   * @param {() => Partial<Choice>} wishes Asked once the renders are known.
   */
  open(number, wishes) {
    return this.show(wishes, async () => {
      /** @type {Frame} */
      const now = await this.api.ask("frame", "frame", { revision: null }).catch((thrown) => {
        if (number === null || ApiError.from(thrown).call === undefined) throw thrown;
        return null;  // The driver is lost in the first frame, and another is wanted.
      });
      this.api.revision = now?.revision ?? null;
      const frame = Math.min(number ?? now.frame, (now?.frames ?? Infinity) - 1);
      return frame === now?.frame ? now : this.api.change("POST", "frame", { frame });
    });
  }

  /** @param {number} frame The user stays at the same render there, or at the end. */
  moveTo(frame) {
    const { render } = this.choice;
    const stays = render >= 0 && render < this.renders.length - 1;
    this.interruptMeasuring();
    return this.show(() => ({ ...this.selection(stays ? render : this.finalRender), draw: 0 }),
      () => this.api.change("POST", "frame", { frame }));
  }

  /** @param {number | null} call One of the case's targets; null stands for the last frame. */
  moveToGolden(call) {
    const place = call === null ? { frame: (this.frame?.frames ?? 1) - 1 } : { call };
    return this.show(() => ({ ...this.selection(this.goldenRender?.index ?? this.finalRender), draw: 0 }),
      () => this.api.change("POST", "frame", place));
  }

  /**
   * Shows a frame, or where the driver is lost on the way, the frame of that call up to it.
   * @param {() => Partial<Choice>} wishes
   * @param {() => Promise<Frame>} reach
   */
  show(wishes, reach) {
    return this.attempt("The frame cannot be shown", async () => {
      for (let ask = reach, lostIn = Infinity; ;) {
        try {
          const frame = await ask();
          const atCrash = () => ({ ...wishes(), ...this.selection(this.finalRender), draw: 0 });
          return await this.load(frame, lostIn === Infinity ? wishes : atCrash);
        } catch (thrown) {
          const { call } = ApiError.from(thrown);
          if (call === undefined || call >= lostIn) throw thrown;
          lostIn = call;
          ask = () => this.api.change("POST", "frame", { crash: call });
        }
      }
    });
  }

  /**
   * @param {Frame} frame
   * @param {() => Partial<Choice>} wishes
   */
  async load(frame, wishes) {
    const { renders } = await this.api.ask("frame", "renders");
    const { experiments } = await this.api.ask("frame", "experiments");
    const trouble = frame.crash && {
      title: ApiError.LOSSES[frame.crash.kind], text: frame.crash.message, topic: "crash", canRetry: true,
      again: () => this.moveTo(frame.frame),
    };
    Object.assign(this, { frame, renders, experiments, metrics: [], baseline: [], trouble });
    this.choice = { ...this.choice, ...wishes() };
    this.anchor = this.choice.render;
    this.revise();
    this.followCheck(++this.loads);
  }

  /** The server has one frame and one set of experiments. Where another tab has changed them, this one follows. */
  async follow() {
    if (this.isFollowing) return;
    this.isFollowing = true;
    const before = this.frame?.frame;
    const hasArrived = await this.open(null, () => (this.frame?.frame === before
      ? this.selection(this.choice.render, this.choice.selected.filter((index) => index < this.renders.length))
      : { ...this.selection(this.finalRender), draw: 0 }));
    this.isFollowing = false;
    if (!hasArrived || !this.frame) return;
    const shown = `frame ${this.frame.frame} with ${countOf(this.experiments.length, "experiment")}`;
    this.report({ title: "Another tab or a script has changed what is served", topic: "follow", canRetry: false,
      text: `This page now shows ${shown} too.` });
  }

  /**
   * Waits for the full replay that checks a fast-forward. Where they differ, the server has switched to it.
   * @param {number} load
   */
  async followCheck(load) {
    for (let frame = this.frame; frame?.full_replay_check === "running";) {
      await new Promise((resolve) => setTimeout(resolve, FrameModel.CHECK_INTERVAL));
      frame = await this.api.exchange("frame", {}).catch(() => null);
      if (load !== this.loads || !frame?.full_replay_check) return;
      if (frame.revision !== this.api.revision) {
        frame = this.frame;  // It may be about another tab's frame.
        continue;
      }
      if (frame.full_replay_check === "differs") {
        this.attempt("The frame cannot be shown", () => this.load(/** @type {Frame} */ (frame), () => ({})));
      } else if (frame.full_replay_check !== "running") {
        this.frame = frame;
        this.notify();
      }
    }
  }

  /** Has every part of the page ask its questions again. */
  revise() {
    this.revision++;
    this.metricsNote = "Measuring…";
    this.notify();
  }

  /** Asks for the metrics, unless they are up to date. */
  async catchUp() {
    const { api, revision } = this;
    const fellBack = api.sawFresh && this.frame?.reruns === "in place";
    if (this.measuredRevision === revision && !fellBack) return;
    this.measuredRevision = revision;
    api.sawFresh = false;
    this.measurements++;
    try {
      const plain = this.experiments.length === 0;
      /** @type {Metric[]} */
      const earlier = plain || this.baseline.length === 0
        ? (await api.ask("metrics", "metrics", { experiments: 0 })).metrics : this.baseline;
      /** @type {Metric[]} */
      const metrics = plain ? earlier : (await api.ask("metrics", "metrics")).metrics;
      // Only times that were taken in turns can be compared.
      const baseline = earlier.map((each, place) => {
        const { values_without_experiments: values, runs_without_experiments: runs } = metrics[place];
        return values ? { ...each, values, runs } : each;
      });
      const frame = await api.ask("metrics", "frame");
      if (revision === this.revision) Object.assign(this, { frame, baseline, metrics, metricsNote: "" });
    } catch (thrown) {
      const { isDropped, message } = ApiError.from(thrown);
      if (!isDropped) Object.assign(this, { metrics: [], metricsNote: `Not measured: ${message}` });
    }
    this.measurements--;
    this.notify();
  }

  /** Measuring takes several runs of the frame, which nobody should wait for. The next catchUp() starts it again. */
  interruptMeasuring() {
    if (this.measurements === 0) return;
    this.measuredRevision = -1;
    // The server drops a question only for a newer one of its topic, so this asks a cheap one.
    this.api.ask("metrics", "renders/0/calls").catch(ApiError.from);
  }

  measureAgain() {
    Object.assign(this, { baseline: [], measuredRevision: -1, metricsNote: "Measuring…" });
    this.notify();
    this.catchUp();
  }

  /**
   * Does something that has no place on the page for its failure but the banner. Tells whether it worked.
   * @param {string} title
   * @param {() => Promise<void>} action
   */
  async attempt(title, action) {
    try {
      await action();
      return true;
    } catch (thrown) {
      const { isDropped, message, isLoss } = ApiError.from(thrown);
      if (isLoss && this.trouble) this.trouble.again = () => this.attempt(title, action);
      if (isDropped || isLoss) return false;
      this.report({ title, text: message, topic: "change", canRetry: !this.frame });
      return false;
    }
  }

  /**
   * A banner stays until a question of the topic that raised it has an answer.
   * @param {string} topic
   * @param {ApiError | null} error
   */
  noteOutcome(topic, error) {
    if (error?.kind === "stale") this.follow();
    if (error?.isLoss) this.report({ title: ApiError.LOSSES[error.kind], text: error.message, topic, canRetry: true });
    else if (!error && this.trouble?.topic === topic) this.report(null);
  }

  /** @param {Trouble | null} trouble */
  report(trouble) {
    this.trouble = trouble;
    this.notify();
  }
}
