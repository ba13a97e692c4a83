// What the experiments do to the cost of some renders and of the frame.
/// <reference path="controls.js" />
/// <reference path="model.js" />
"use strict";

/** Two sets of runs must be apart by this share before their difference counts. */
const LEAST_GAP = 0.05;

/**
 * @param {Metric} metric
 * @param {number[]} [indices]
 * @returns {[number | null, Child]} The value, and its text with the range of the runs.
 */
function costOf(metric, indices) {
  const spread = metricSpread(metric, indices);
  const text = (/** @type {number | null} */ value) => metricText(value, metric.unit);
  if (!spread) return [metricSum(metric, indices), text(metricSum(metric, indices))];
  return [spread.middle, element("span", { title: `The middle of ${metric.runs?.length} runs, and their range` },
    text(spread.middle), element("small", { class: "faint" }, ` (${text(spread.least)} to ${text(spread.most)})`))];
}

/**
 * Whether the runs with and without the experiments overlap, or nearly so.
 * @param {Metric} without
 * @param {Metric} metric
 * @param {number[]} [indices]
 */
function isNoise(without, metric, indices) {
  const [one, other] = [metricSpread(without, indices), metricSpread(metric, indices)];
  if (!one || !other) return false;
  return Math.max(one.least, other.least) <= Math.min(one.most, other.most) * (1 + LEAST_GAP);
}

/**
 * @param {Metric} without The metric without the experiments.
 * @param {Metric} metric
 * @param {number[]} [indices]
 */
function costChange(without, metric, indices) {
  const [[before, beforeText], [now, nowText]] = [costOf(without, indices), costOf(metric, indices)];
  if (before === now) return nowText;
  const change = before && now !== null ? now / before - 1 : 0;
  const percent = Math.round(change * 100);
  return element("span", {}, beforeText, " → ", nowText, " ",
    isNoise(without, metric, indices) ? element("b", { class: "faint" }, "noise")
      : percent !== 0 &&
        element("b", { class: percent < 0 ? "good" : "bad" }, `${percent > 0 ? "+" : ""}${percent}%`));
}

/**
 * Every metric of these renders and of the frame, without and with the experiments.
 * @param {FrameModel} model
 * @param {string} title
 * @param {number[]} indices
 */
function costTable({ metrics, baseline, metricsNote, experiments }, title, indices) {
  if (metricsNote) return remark(metricsNote);
  /** @type {(metric: Metric, of?: number[]) => Child} */
  const cell = (metric, of) => (experiments.length === 0 ? costOf(metric, of)[1]
    : costChange(baseline.find(({ name }) => name === metric.name) ?? metric, metric, of));
  return factTable(["", title, "Frame"], metrics.map((each) => [metricTitle(each), cell(each, indices), cell(each)]));
}
