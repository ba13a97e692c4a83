// All that is known of the selected row.
/// <reference path="report_overview.js" />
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
    setTimeout(() => (copy.textContent = "Copy"), 1500);
  });
  return element("div", { class: "command" }, text, copy);
}

/**
 * @param {Row} attempt
 * @param {Target} target
 */
function scoreFacts(attempt, { ssim, regions, call, local_check: check, assets }) {
  const { gate, actual_checksum: checksum } = attempt;
  // Where two replays disagree, that one of them suits the golden is no good news.
  const judged = (/** @type {boolean} */ good, /** @type {string} */ text) =>
    element("b", { class: !good ? "bad" : assets.second ? "" : "good" }, text);
  const leftOut = attempt.fast_forwarded ? `, ${countText(attempt.calls_left_out)} left out` : "";
  return factList("scores", [
    ["Two replays", assets.second && judged(false, "disagree")],
    [`SSIM, ${gate.metric}${assets.second ? ", of Actual" : ""}`, ssim !== null && element("span", {},
      judged(ssim >= gate.threshold, ssimText(ssim)), element("span", { class: "faint" }, ` needs ${gate.threshold}`))],
    [check && gate.local_check.enabled ? `Local check, ${check}` : "Local check",
      ssim !== null && (!gate.local_check.enabled ? "off"
      : judged(regions.length === 0, `${regions.length || "no"} ${regions.length > 1 ? "patches" : "patch"}`))],
    ["Checksum", checksum && judged(checksum === attempt.expected_checksum, checksum)],
    ["Expected checksum", checksum !== attempt.expected_checksum && attempt.expected_checksum],
    ["At call", call !== null && String(call)],
    [attempt.fast_forwarded ? "Fast-forwarded" : "Full replay",
      attempt.calls_run > 0 && `${countText(attempt.calls_run)} calls run${leftOut}`],
    ["Time", attempt.seconds > 0 && durationText(attempt.seconds)],
  ]);
}

/** @param {Record<string, string>} commands */
function commandFacts(commands) {
  const purposes = new Set(["repeat", "approve", "serve", "bisect", ...Object.keys(commands)]);
  return factList("facts", [...purposes].map((purpose) => [
    purpose, commands[purpose] && commandLine(commands[purpose]),
  ]));
}

/** @param {Row} row */
function driverFacts(row) {
  return factList("facts", [
    ["renderer", row.renderer], ["vendor", row.vendor], ["version", row.driver_version], ["context", row.api],
    ["device", row.device],
    ["remote", row.remote],
    ["base", row.base && `${row.base.driver.renderer} ${row.base.driver.version}`],
  ]);
}

/**
 * @param {Row} row
 * @param {Target} target
 */
function caseFacts(row, { golden, change }) {
  return factList("facts", [
    ["test", row.test_name], ["labels", row.labels.join(", ")], [row.base ? "base" : "golden", golden],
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
 * The two pictures that the outcome rests on come first.
 * @param {Row} row
 * @param {Target} target
 * @returns {Scene}
 */
function sceneOf(row, { assets, regions }) {
  const { actual, diff, ssim_map: ssimMap, second, second_diff: secondDiff } = assets;
  const golden = { id: assets.golden ?? (row.targets.length > 0 ? "" : row.assets.golden),
    label: row.base ? "Base" : "Golden" };
  const before = { id: assets.baseline, label: "Before", legend: "in the baseline run" };
  const legend = "blue is small, red to yellow is large";
  const wanted = second ? [
    { id: actual, label: "Actual", legend: "the first replay, in full" },
    { id: second, label: "Second", legend: "the fast-forwarded or repeated replay" },
    { id: secondDiff, label: "Diff", legend: `of the two replays; ${legend}` },
    golden,
  ] : [
    // Where the golden still matches, the news is what has changed since the baseline.
    before.id && row.passed ? before : golden,
    { id: actual, label: row.base ? "New" : "Actual" },
    { id: diff, label: "Diff", legend },
    { id: ssimMap, label: "SSIM map", legend: "black is alike, bright is unlike" },
    before.id && row.passed ? golden : before,
  ];
  return {
    pictures: wanted.flatMap(({ id, ...source }) => (id ? [{ ...source, url: loadAsset(id) }] : [])),
    overlays: overlaysOf(row.gate, regions),
  };
}

/** @typedef {{row: Row, attempt: Row, target: Target}} Shown The row itself is its last attempt and its only target. */

class Details {
  /** @param {(shown: Shown) => void} onShow */
  constructor(onShow) {
    this.onShow = onShow;
    /** @type {Shown | null} */
    this.shown = null;
    this.viewer = new PictureViewer();
    this.above = element("div", { class: "above" });
    this.pictures = element("div", { class: "pictures" }, this.viewer.root);
    this.below = element("div", { class: "below" });
    this.root = element("main", { class: "details" }, this.above, this.pictures, this.below);
  }

  /**
   * @param {Row} row
   * @param {Row} attempt
   * @param {number | null} call Which of its targets is shown; by default, the worst.
   */
  show(row, attempt = row, call = attempt.call) {
    const target = attempt.targets.find((each) => each.call === call) ?? attempt;
    const lane = row.lane === "monolith" ? "" : ` · ${row.lane}`;
    fill(this.above,
      element("h2", {}, statusBadge(attempt.status), element("span", {}, row.case),
        element("span", { class: "faint" }, row.backend + lane), this.attemptChoices(row, attempt)),
      attempt.message && element("pre", { class: `message ${STATUSES[attempt.status].tone}` }, attempt.message),
      this.targetChoices(row, attempt, target),
      scoreFacts(attempt, target),
      factList("scores", [...speedFacts(row), ...historyFacts(row)]));

    // The zoom stays within a case, so that its backends can be compared at one spot.
    const scene = { ...sceneOf(row, target), keepView: row.case === this.shown?.row.case };
    this.pictures.hidden = scene.pictures.length === 0;
    this.viewer.show(scene);
    this.shown = { row, attempt, target };

    // The commands act on the row's last pictures, whichever attempt is shown.
    const { commands } = row.targets.find((each) => each.call === target.call) ?? row;
    fill(this.below,
      detailsSection("Commands", commandFacts(commands)),
      detailsSection("Driver messages", messageTable(attempt)),
      detailsSection("Log", attempt.assets.log && Details.logView(attempt.assets.log)),
      detailsSection("Driver", driverFacts(row)),
      detailsSection("Case", caseFacts(row, target)));
    this.onShow(this.shown);
  }

  /**
   * Shows no row.
   * @param {string} reason
   */
  showNothing(reason) {
    this.shown = null;
    fill(this.above, element("p", { class: "note warn", role: "status" }, reason));
    fill(this.below);
    this.pictures.hidden = true;
    this.viewer.show({ pictures: [] });
  }

  /** @param {number} direction 1 or -1. */
  stepTarget(direction) {
    if (!this.shown) return;
    const { row, attempt, target } = this.shown;
    const next = attempt.targets[attempt.targets.indexOf(target) + direction];
    if (next) this.show(row, attempt, next.call);
  }

  /**
   * @param {Row} row
   * @param {Row} shown
   */
  attemptChoices(row, shown) {
    return row.attempts.length > 0 && element("span", { class: "attempts" },
      ...[...row.attempts, row].map((attempt, index) => this.choice(`Attempt ${index + 1}: ${inWords(attempt.status)}`,
        attempt, attempt === shown, () => this.show(row, attempt))));
  }

  /**
   * @param {Row} row
   * @param {Row} attempt
   * @param {Target} shown
   */
  targetChoices(row, attempt, shown) {
    return attempt.targets.length > 0 && element("div", { class: "targets", role: "group", "aria-label": "Targets" },
      ...attempt.targets.map((target) => {
        const label = `Call ${target.call}: ${inWords(target.status)}`;
        const choice = this.choice(label, target, target === shown, () => this.show(row, attempt, target.call));
        choice.className = `chip ${STATUSES[target.status].tone}`;
        return choice;
      }));
  }

  /**
   * A button that keeps the focus, although `show` makes it anew.
   * @param {string} label
   * @param {Target} about
   * @param {boolean} isShown
   * @param {() => void} show
   */
  choice(label, about, isShown, show) {
    const made = button(label, about.message, () => {
      show();
      [...this.above.querySelectorAll("button")].find((each) => each.textContent === label)?.focus();
    });
    setPressed(made, isShown);
    return made;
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
