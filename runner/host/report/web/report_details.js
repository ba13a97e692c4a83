// All that is known of the selected row.
/// <reference path="report_data.js" />
/// <reference path="viewer.js" />
"use strict";

/** @param {Status} status */
function statusBadge(status) {
  return element("span", { class: `badge ${STATUSES[status].tone}` }, inWords(status));
}

/**
 * A titled part of the details, or nothing where it would be empty.
 * @param {string} title
 * @param {Child} content
 */
function detailsSection(title, content) {
  return content && element("section", { "aria-label": title }, element("h3", {}, title), content);
}

/**
 * A list of names and values, without the values that are missing.
 * @param {string} style
 * @param {[string, Child][]} pairs
 */
function factList(style, pairs) {
  const known = pairs.filter(([, value]) => value);
  return known.length > 0 && element("dl", { class: style },
    ...known.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))));
}

/** @param {string} command */
function commandLine(command) {
  const text = element("code", {}, command);
  const copy = button("Copy", "Copy this command", async () => {
    getSelection()?.selectAllChildren(text);
    // The clipboard's API is absent where a CI service serves the page without TLS.
    const copied = await navigator.clipboard?.writeText(command).then(() => true, () => false);
    copy.textContent = copied || document.execCommand("copy") ? "Copied" : "Selected";
  });
  return element("div", { class: "command" }, text, copy);
}

/**
 * @param {Row} row
 * @param {Attempt} attempt The row itself for its last attempt.
 */
function scoreFacts(row, attempt) {
  const { gate, regions } = row;
  const judged = (/** @type {boolean} */ good, /** @type {string} */ text) =>
    element("b", { class: good ? "good" : "bad" }, text);
  const { ssim } = attempt;
  const isLast = attempt === row;
  const leftOut = row.fast_forwarded ? `, ${countText(row.calls_left_out)} left out` : "";
  return factList("scores", [
    [`SSIM, ${gate.metric}`, ssim !== null && element("span", {},
      judged(ssim >= gate.threshold, ssimText(ssim)), element("span", { class: "faint" }, ` needs ${gate.threshold}`))],
    [row.local_check && gate.local_check.enabled ? `Local check, ${row.local_check}` : "Local check",
      isLast && ssim !== null && (!gate.local_check.enabled ? "off"
      : judged(regions.length === 0, `${regions.length || "no"} ${regions.length > 1 ? "patches" : "patch"}`))],
    ["Checksum", isLast && row.actual_checksum &&
      judged(row.actual_checksum === row.expected_checksum, row.actual_checksum)],
    ["Expected checksum", row.actual_checksum !== row.expected_checksum && row.expected_checksum],
    ["At call", row.call !== null && String(row.call)],
    [row.fast_forwarded ? "Fast-forwarded" : "Full replay",
      isLast && row.calls_run > 0 && `${countText(row.calls_run)} calls run${leftOut}`],
    ["Time", attempt.seconds > 0 && durationText(attempt.seconds)],
  ]);
}

/** @param {Row} row */
function commandFacts(row) {
  const purposes = new Set(["repeat", "approve", "serve", "bisect", ...Object.keys(row.commands)]);
  return factList("facts", [...purposes].map((purpose) => [
    purpose, row.commands[purpose] && commandLine(row.commands[purpose]),
  ]));
}

/** @param {Row} row */
function driverFacts(row) {
  return factList("facts", [
    ["renderer", row.renderer], ["vendor", row.vendor], ["version", row.driver_version], ["context", row.api],
    ["device", row.device],
  ]);
}

/** @param {Row} row */
function caseFacts(row) {
  const { change } = row;
  return factList("facts", [
    ["test", row.test_name], ["labels", row.labels.join(", ")], ["golden", row.golden],
    [change?.created ? "created" : "updated", change && `${change.file} ${change.detail}`],
    ["trace", row.trace_sha256 && `SHA-256 ${row.trace_sha256}`], ["output", row.folder],
    ["run", row.run.id && `${row.run.id}, started ${row.run.started}`],
  ]);
}

/** @param {Row} row */
function messageTable(row) {
  return factTable(["Kind", "Call", "Count", "Text"], [
    ...row.messages.map((message) => [
      inWords(message.kind), `${message.call ?? ""} ${message.function}`, countText(message.count),
      element("pre", {}, message.text),
    ]),
    ...Object.entries(row.known_messages).map(([text, count]) => [
      "known", "", countText(count), element("pre", {}, text),
    ]),
  ]);
}

/**
 * @param {Row} row
 * @param {Attempt} attempt
 * @returns {Scene}
 */
function sceneOf(row, attempt) {
  const { golden = row.assets.golden, actual, diff, ssim_map: ssimMap } = attempt.assets;
  const wanted = [
    { id: golden, label: "Golden" },
    { id: actual, label: "Actual" },
    { id: diff, label: "Diff", legend: "blue is small, red to yellow is large" },
    { id: ssimMap, label: "SSIM map", legend: "black is alike, bright is unlike" },
  ];
  return {
    pictures: wanted.flatMap(({ id, ...source }) => (id ? [{ ...source, url: loadAsset(id) }] : [])),
    overlays: overlaysOf(row.gate, attempt === row ? row.regions : []),
  };
}

class Details {
  constructor() {
    /** @type {Row | null} */
    this.row = null;
    this.viewer = new PictureViewer();
    this.above = element("div", { class: "above" });
    this.pictures = element("div", { class: "pictures" }, this.viewer.root);
    this.below = element("div", { class: "below" });
    this.root = element("main", { class: "details" }, this.above, this.pictures, this.below);
  }

  /**
   * @param {Row} row
   * @param {Attempt} attempt
   */
  show(row, attempt = row) {
    const lane = row.lane === "monolith" ? "" : ` · ${row.lane}`;
    fill(this.above,
      element("h2", {}, statusBadge(attempt.status), element("span", {}, row.case),
        element("span", { class: "faint" }, row.backend + lane), this.attemptChoices(row, attempt)),
      attempt.message && element("pre", { class: `message ${STATUSES[attempt.status].tone}` }, attempt.message),
      scoreFacts(row, attempt));

    // The zoom stays within a case, so that its backends can be compared at one spot.
    const scene = { ...sceneOf(row, attempt), keepView: row.case === this.row?.case };
    this.pictures.hidden = scene.pictures.length === 0;
    this.viewer.show(scene);
    this.row = row;

    fill(this.below,
      detailsSection("Commands", commandFacts(row)),
      detailsSection("Driver messages", attempt === row && messageTable(row)),
      detailsSection("Log", attempt.assets.log && Details.logView(attempt.assets.log)),
      detailsSection("Driver", driverFacts(row)),
      detailsSection("Case", caseFacts(row)));
  }

  /**
   * @param {Row} row
   * @param {Attempt} shown
   */
  attemptChoices(row, shown) {
    return row.attempts.length > 0 && element("span", { class: "attempts" },
      ...[...row.attempts, row].map((attempt, index) => {
        const choice = button(`Attempt ${index + 1}: ${inWords(attempt.status)}`, attempt.message, () => {
          this.show(row, attempt);
          this.above.querySelectorAll("button")[index].focus();
        });
        setPressed(choice, attempt === shown);
        return choice;
      }));
  }

  /** @param {string} id */
  static logView(id) {
    const view = element("pre", { class: "log", tabindex: "0" });
    loadAsset(id).catch((error) => `The log cannot be shown: ${error.message}`).then((text) => {
      view.textContent = text;
      view.scrollTop = view.scrollHeight;
    });
    return view;
  }
}
