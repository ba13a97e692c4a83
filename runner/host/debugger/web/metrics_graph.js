// One metric of all renders as a bar graph. A click selects a render, and a drag a range.
/// <reference path="cost_table.js" />
/// <reference path="model.js" />
"use strict";

class MetricsGraph {
  static WIDEST_BAR = 48;

  /** @param {FrameModel} model */
  constructor(model) {
    this.model = model;
    this.names = dropDown("Metric (m)", (metric) => model.choose({ metric }));
    this.method = element("span", { class: "method" });
    this.readout = element("span", { class: "readout end", role: "status" });
    this.canvas = element("canvas", { role: "img", "aria-label": "The metric of each render" });
    this.root = element("section", { class: "graph", "aria-label": "Metrics" },
      element("div", { class: "bar" }, this.names, this.method, this.readout,
        button("Measure", "Measure the frame again", () => model.measureAgain())),
      element("div", { class: "plot" }, this.canvas));

    const { canvas } = this;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !model.render) return;
      canvas.setPointerCapture(event.pointerId);
      model.select(this.indexAt(event), event);
    });
    canvas.addEventListener("pointermove", (event) => {
      const index = this.indexAt(event);
      const drags = canvas.hasPointerCapture(event.pointerId);
      if (drags && index !== model.choice.render) model.select(index, { shiftKey: true });
      this.printSums(drags ? model.choice.selected : [index]);
    });
    canvas.addEventListener("pointerleave", () => this.printSums(model.choice.selected));
    new ResizeObserver(() => this.draw()).observe(canvas);
    new MutationObserver(() => this.draw()).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());

    model.watch(() => [model.metric, model.metricsNote], () => this.showMethod());
    model.watch(() => [model.metric, model.choice.selected], () => {
      this.printSums(model.choice.selected);
      this.draw();
    });
  }

  barWidth() {
    return Math.min(this.canvas.clientWidth / this.model.renders.length, MetricsGraph.WIDEST_BAR);
  }

  /** @param {MouseEvent} event Where bars are thinner than a pixel, the tallest near the pointer is meant. */
  indexAt(event) {
    const x = event.clientX - this.canvas.getBoundingClientRect().left;
    const under = (/** @type {number} */ place) =>
      clamp(Math.floor(place / this.barWidth()), 0, this.model.renders.length - 1);
    const height = (/** @type {number} */ index) => this.model.metric?.values[index] ?? 0;
    if (this.barWidth() >= 2) return under(x);
    return indicesBetween(under(x - 2), under(x + 2))
      .reduce((best, index) => (height(index) > height(best) ? index : best), under(x));
  }

  /** The same metric without the experiments, if there are any. */
  baseline() {
    const { baseline, metric } = this.model;
    return baseline.find((each) => each.name === metric?.name && each !== metric);
  }

  showMethod() {
    const { metric, metrics, metricsNote } = this.model;
    offerChoices(this.names, metric?.name, metrics.map((each) => ({ value: each.name, label: metricTitle(each) })));
    const method = metric?.fallback ? `Fallback: ${metric.method}` : metric?.method;
    const runs = metric?.runs ? `, the middle of ${metric.runs.length} runs` : "";
    this.method.title = this.method.textContent = metricsNote || (method ?? "") + runs;
    this.method.className = `method ${metric?.fallback && !metricsNote ? "warn" : "faint"}`;
  }

  /** @param {number[]} indices */
  printSums(indices) {
    const { metric, render } = this.model;
    if (!metric || !render) return fill(this.readout);
    const without = this.baseline();
    const sum = (/** @type {number[] | undefined} */ of) => [without ?? [], metric].flat()
      .map((each) => metricText(costOf(each, of)[0], each.unit)).join(" → ") +
      (without && isNoise(without, metric, of) ? " (noise)" : "");
    fill(this.readout, element("span", { class: "faint" }, `${rendersText(indices)} `), sum(indices),
      element("span", { class: "faint" }, "  frame "), sum(undefined));
  }

  /** @param {string} name A colour of the theme. A canvas does not resolve light-dark() by itself. */
  colour(name) {
    this.canvas.style.color = `var(${name})`;
    return getComputedStyle(this.canvas).color;
  }

  draw() {
    const { canvas, model } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = contextOf(canvas);
    context.scale(devicePixelRatio, devicePixelRatio);
    const values = model.metric?.values ?? [];
    const before = this.baseline()?.values ?? [];
    const most = [...values, ...before].reduce((/** @type {number} */ top, value) => Math.max(top, value ?? 0), 1);
    const step = this.barWidth();
    const thickness = Math.max(step >= 4 ? step - 1 : step, 1);

    /** @type {(colour: string, alpha: number, indices: Iterable<number>, valueOf: (at: number) => number) => void} */
    const bars = (colour, alpha, indices, valueOf) => {
      context.fillStyle = this.colour(colour);
      context.globalAlpha = alpha;
      context.beginPath();
      for (const index of indices) {
        const length = Math.ceil((valueOf(index) / most) * height);
        context.rect(index * step, height - length, thickness, length);
      }
      context.fill();
    };
    const { selected } = model.choice;
    bars("--accent", step < 4 && selected.length === 1 ? 0.6 : 0.18, selected, () => most);
    bars("--warn", 0.45, before.keys(), (index) => before[index] ?? 0);
    bars("--faint", 1, values.keys(), (index) => values[index] ?? 0);
    bars("--accent", 1, selected, (index) => values[index] ?? 0);
  }
}
