// What stands above the matrix: the changes since a baseline, and the plot of a comparison's speeds.
/// <reference path="report_data.js" />
"use strict";

const SPEED_TONES = { slower: "bad", undecided: "warn", alike: "plain", faster: "good" };

/** @param {number} ratio */
function percentText(ratio) {
  return `${ratio < 1 ? "−" : "+"}${Math.abs(ratio * 100 - 100).toFixed(1)}%`;
}

/** @param {Speed} speed */
function intervalText({ ratio }) {
  return ratio ? `${percentText(ratio.low)} to ${percentText(ratio.high)}` : "too few rounds";
}

/**
 * @param {Row} row
 * @returns {[string, Child][]}
 */
function speedFacts({ base }) {
  const speed = base?.speed;
  if (!speed) return [["Not timed", base?.not_timed_because]];
  const times = (/** @type {number[]} */ pair) =>
    `${pair.map((seconds) => (seconds * 1000).toFixed(seconds < 0.01 ? 3 : 1)).join(" → ")} ms`;
  const widening = Math.round(Math.abs(speed.scheduler_share) * 100);
  return [
    ["Speed", element("span", {}, element("b", { class: SPEED_TONES[speed.verdict] }, speed.verdict),
      ` ${intervalText(speed)}`)],
    [`Frame ${speed.frame}, ${speed.clock === "gpu" ? "GPU" : "processor"} time`, times(speed.frame_seconds)],
    ["Rounds", String(speed.rounds.length)],
    ["Widened for scheduling", widening > 0 ? `by ${widening}%` : ""],
    ["Compiling, cold", times(speed.compile_seconds)],
    ["Peak memory", `${speed.peak_bytes.map((bytes) => Math.floor(bytes / 2 ** 20)).join(" → ")} MiB`],
    ["Not looped", speed.no_loop_because],
  ];
}

/**
 * @param {Row} row
 * @returns {[string, Child][]}
 */
function historyFacts(row) {
  const history = REPORT.changes?.histories.find((each) => each.test_name === row.test_name);
  if (!history) return [];
  const rate = Math.round(100 * history.flakes / Math.max(history.runs, 1));
  return [
    ["History, oldest first", history.statuses.join(", ")],
    ["Flake rate", `${rate}% (${history.flakes} of ${history.runs})`],
  ];
}

/**
 * The ratios with their intervals on a logarithmic axis, the slowest first.
 * @param {(testName: string) => void} select
 */
function speedPlot(select) {
  const timed = REPORT.rows.flatMap((row) => (row.base?.speed ? [{ row, speed: row.base.speed }] : []))
    .sort((a, b) => (b.speed.ratio?.value ?? 1) - (a.speed.ratio?.value ?? 1));
  if (timed.length === 0) return [];
  const { limit } = timed[0].speed;
  // An interval of few rounds may be of any width, so only its middle sets the scale. One that runs off is dashed.
  const shown = timed.flatMap(({ speed: { ratio } }) =>
    (ratio ? [Math.max(ratio.low, ratio.value / 1.2), Math.min(ratio.high, ratio.value * 1.2)] : [])).map(Math.log);
  const margin = Math.max(2 * Math.log(limit), 0.05);
  const least = 1.15 * Math.min(-margin, ...shown);
  const most = 1.15 * Math.max(margin, ...shown);
  const at = (/** @type {number} */ ratio) => 100 * clamp((Math.log(ratio) - least) / (most - least), 0, 1);
  const mark = (/** @type {string} */ kind, /** @type {number} */ from, to = from, text = "") =>
    element("span", { class: kind, style: `left: ${at(from)}%; right: ${100 - at(to)}%` }, text);

  const lines = timed.map(({ row, speed }) => {
    const { ratio, verdict } = speed;
    const runsOff = ratio && (at(ratio.low) === 0 || at(ratio.high) === 100);
    const line = button("", `${verdict}: ${intervalText(speed)}`, () => select(row.test_name));
    line.className = `line ${SPEED_TONES[verdict]}`;
    fill(line,
      element("span", {}, row.case, element("span", { class: "faint" },
        ` ${row.backend}${row.lane === "monolith" ? "" : `.${row.lane}`}`)),
      element("span", { class: "track" }, mark("allowed", 1 / limit, limit), mark("zero", 1),
        ratio && mark(runsOff ? "interval open" : "interval", ratio.low, ratio.high),
        ratio && mark("estimate", ratio.value)),
      element("span", { class: "figure" }, ratio ? percentText(ratio.value) : "?"),
      element("b", {}, verdict));
    return line;
  });
  const axis = element("div", { class: "line axis faint" }, element("span"), element("span", { class: "track" },
    element("span", { class: "end" }, percentText(Math.exp(least))),
    mark("tick", 1, 1, at(1) > 25 && at(1) < 75 ? "0" : ""),
    element("span", { class: "end" }, percentText(Math.exp(most)))));
  return [element("section", { class: "overview plot", "aria-label": "Speed" },
    element("h3", {}, "Time of the target frame, new against base"), ...lines, axis,
    element("p", { class: "faint" }, `The band ends at the ${percentText(limit)} that is allowed. ` +
      "The intervals hold all together with 95% confidence."))];
}

/**
 * @param {(testName: string) => void} select
 * @returns {HTMLElement[]}
 */
function overviewSections(select) {
  const groups = (REPORT.changes?.groups ?? []).map(({ title, rows }) =>
    element("section", { class: "overview changes", "aria-label": title }, element("h3", {}, title),
      ...rows.map(({ test_name: name, before, now, detail }) => {
        const line = button("", detail, () => select(name));
        line.className = "line";
        line.disabled = now === "absent";
        fill(line, element("span", {}, name.replace(/^retrace\./, "")),
          element("span", { class: "faint" }, `${before} → ${now}`));
        return line;
      })));
  return [...groups, ...speedPlot(select)];
}
