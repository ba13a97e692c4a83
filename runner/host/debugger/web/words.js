// Numbers, selections and experiments as text, and back.
/// <reference path="answers.js" />
"use strict";

/**
 * @param {number} one
 * @param {number} other
 * @returns {number[]} Both, and all between them, in rising order.
 */
function indicesBetween(one, other) {
  return Array.from({ length: Math.abs(one - other) + 1 }, (_, step) => Math.min(one, other) + step);
}

/**
 * @param {number[]} indices In rising order.
 * @returns {string} Such as "2,5-9".
 */
function rangesText(indices) {
  return indices.map((index, place) => {
    if (indices[place - 1] !== index - 1) return place === 0 ? `${index}` : `,${index}`;
    return indices[place + 1] === index + 1 ? "" : `-${index}`;
  }).join("");
}

/**
 * @param {string} text As rangesText() gives it. What is no range, or not below `count`, is left out.
 * @param {number} count
 */
function parseRanges(text, count) {
  return text.split(",").flatMap((range) => {
    const [, first, last] = range.match(/^(\d+)(?:-(\d+))?$/) ?? [];
    return Number(first) < count ? indicesBetween(Number(first), Math.min(Number(last ?? first), count - 1)) : [];
  });
}

/** @param {number[]} indices */
function rendersText(indices) {
  const ranges = rangesText(indices);
  if (indices.length === 1) return `render ${ranges}`;
  return ranges.length <= 24 ? `renders ${ranges.replaceAll(",", ", ")}` : `${countText(indices.length)} renders`;
}

/**
 * The shortest text that gives the same 32-bit float; any other number in full. JSON has null for NaN and infinity.
 * @param {number | null} value
 */
function numberText(value) {
  if (value === null) return "NaN";
  if (Number.isInteger(value) || Math.fround(value) !== value) return String(value);
  let digits = 1;
  while (Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return String(Number(value.toPrecision(digits)));
}

/** @param {StateValue} value */
function valueText(value) {
  return [value].flat().map((part) => (typeof part === "string" || typeof part === "boolean" ? part : numberText(part)))
    .join(" ");
}

/**
 * @param {number | null} value
 * @param {string} unit
 */
function metricText(value, unit) {
  if (value === null) return "–";
  if (unit !== "ns") return countText(value);
  const [size, name] = value >= 999.5e6 ? [1e9, "s"] : value >= 999.5e3 ? [1e6, "ms"] : [1e3, "µs"];
  return `${Number((value / size).toPrecision(3))} ${name}`;
}

/**
 * @param {Metric} metric
 * @param {number[]} [indices] All renders, if there are none.
 * @returns {number | null} Null if none of them has a value.
 */
function metricSum({ values }, indices = [...values.keys()]) {
  const known = indices.flatMap((index) => values[index] ?? []);
  return known.length > 0 ? known.reduce((sum, value) => sum + value) : null;
}

/**
 * The least, the middle and the greatest sum of these renders among the runs. Null for a metric that does not scatter.
 * @param {Metric} metric
 * @param {number[]} [indices] All renders, if there are none.
 */
function metricSpread(metric, indices) {
  const sums = (metric.runs ?? []).flatMap((values) => metricSum({ ...metric, values }, indices) ?? []);
  sums.sort((one, other) => one - other);
  return sums.length > 0 ? { least: sums[0], middle: sums[sums.length >> 1], most: sums[sums.length - 1] } : null;
}

/**
 * @param {string} summary Of a render or a draw.
 * @returns {[string, string]} The function that it starts with, and the rest in few words.
 */
function shortSummary(summary) {
  const [, name = summary, values = "", last] = summary.match(/^(\w+)\((.*?)\)(?: \.\.\. (\w+)\(\))?$/s) ?? [];
  return [name, values.replace(/\w+ = |GL_/g, "") + (last ? ` … ${last}` : "")];
}

/** @param {Metric} metric */
function metricTitle({ title, fallback }) {
  return fallback ? `${title} (fallback)` : title;
}

/** @param {NewExperiment} experiment */
function experimentText({ kind, name, value = "", stage = "" }) {
  if (kind === "disable") return "Switched off";
  if (kind === "flat") return "Flat shader";
  return kind === "shader" ? `Edited ${inWords(stage)} shader` : `${name} = ${valueText(value)}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function countOf(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}
