// The report's page: the header with its filters, the keys, and the address of the selected row.
/// <reference path="report_matrix.js" />
/// <reference path="report_details.js" />
"use strict";

class ReportPage {
  /** @type {[string, string][]} */
  static KEYS = [
    ["j k", "Next and previous row"],
    ["] [", "Next and previous failure"],
    ["} {", "Next and previous target of a case that has several"],
    ["← ↑ ↓ →", "Move in the matrix"],
    ["/", "Search cases, labels, drivers and messages"],
    ["f", "Failures only"],
    ["Esc", "Clear the search and the filters"],
    ["v", "Move the focus to the picture and back"],
    ["w", "Give the pictures the whole width"],
    ["t", "Light or dark"],
    ["?", "This help"],
  ];

  constructor() {
    const { rows } = REPORT;
    this.details = new Details((shown) => this.writeAddress(shown));
    this.matrix = new Matrix(rows, (row) => this.details.show(row), () => this.clearFilters());
    this.searchTexts = new Map(rows.map((row) => [row, ReportPage.searchTextOf(row)]));

    /**
     * None means all.
     * @type {Set<string>}
     */
    this.wantedStatuses = new Set();
    const byStatus = groupBy(rows, (row) => row.status);
    this.chips = Object.entries(STATUSES).flatMap(([status, { tone }]) => {
      const count = byStatus.get(status)?.length;
      if (!count) return [];
      const label = `${countText(count)} ${inWords(status)}`;
      const chip = button(label, "Filter by this status", () => this.toggle([status]));
      chip.className = `chip ${tone}`;
      return [{ status, tone, chip }];
    });
    this.search = element("input", { type: "search", placeholder: "Search  /", "aria-label": "Search" });
    this.search.addEventListener("input", () => this.applyFilters());
    this.count = element("span", { class: "faint count", role: "status" });
    this.wideButton = button("Wide", "Give the pictures the whole width (w)", () => this.toggleWide());
    this.help = keyHelp({ Rows: ReportPage.KEYS, Pictures: PictureViewer.KEYS });

    this.matrix.root.prepend(...overviewSections((name) => {
      this.clearFilters();
      this.matrix.select(this.matrix.entries.find(({ row }) => row.test_name === name));
    }));
    document.body.prepend(this.makeHeader(), this.matrix.root, this.details.root, this.help);
    document.addEventListener("keydown", (event) => this.handleKey(event));
    addEventListener("hashchange", () => this.readAddress());
    this.filterRows();
    this.readAddress();
  }

  /** @param {Row} row */
  static searchTextOf(row) {
    const messages = row.messages.map((message) => `${message.function} ${message.text}`);
    const names = [row.case, row.test_name, row.lane, ...row.labels];
    const text = [...names, inWords(row.status), row.message, row.renderer, ...messages].join("\n").toLowerCase();
    return ReportPage.withoutPrefix(text);
  }

  /**
   * Every row has "retrace" in its name and among its labels, so the word finds nothing.
   * @param {string} text
   */
  static withoutPrefix(text) {
    return text.replace(/^retrace(\.|$)/gm, "");
  }

  makeHeader() {
    const { rows } = REPORT;
    const failures = rows.filter((row) => !row.passed).length;
    const total = `${countText(rows.length)} ${rows.length === 1 ? "row" : "rows"}`;
    const passes = rows.filter((row) => row.passed && row.status !== "skip").length;
    const share = passes < rows.length ? `${countText(passes)} of ` : "";
    return element("header", {},
      ...(REPORT.notice ? [element("p", { class: "note warn" }, element("b", {}, REPORT.notice))] : []),
      element("h1", {}, REPORT.title),
      element("strong", { class: `verdict ${failures > 0 || passes === 0 ? "bad" : "good"}` },
        failures > 0 ? `${countText(failures)} of ${total} failed` : `${share}${total} passed`),
      element("div", { class: "chips" }, ...this.chips.map(({ chip }) => chip)),
      this.count,
      this.search,
      this.wideButton,
      button("Theme", "Light or dark (t)", toggleTheme),
      button("Keys", "Keyboard shortcuts (?)", () => this.help.showModal()),
      element("p", { class: "renderers faint" }, ...Object.entries(REPORT.renderers).map(([backend, text]) =>
        element("span", {}, element("b", {}, backend), ` ${text}`))),
      ...REPORT.findings.map((line) => element("p", { class: "finding" }, line)),
      ...REPORT.notes.map((note) => element("p", { class: "note warn" }, note)));
  }

  readAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    const name = address.get("row");
    if (name === null) return this.keepSelection();
    const entry = this.matrix.entries.find(({ row }) => row.test_name === name);
    if (!entry) return this.selectNothing(`The link names the row ${name}, which this report does not have.`);
    this.matrix.select(entry);
    const { row } = entry;
    const target = row.targets.find(({ call }) => String(call) === address.get("call"));
    if (target) this.details.show(row, row, target.call);
  }

  /** @param {Shown} shown */
  writeAddress({ row, attempt, target }) {
    const address = new URLSearchParams({ row: row.test_name });
    if (target.call !== attempt.call) address.set("call", String(target.call));
    try {
      history.replaceState(null, "", `#${address}`);
    } catch {
      // A browser may refuse this in a sandboxed frame, or when a key is held down. Only the link is lost.
    }
  }

  /** @param {string[]} statuses */
  toggle(statuses) {
    const areWanted = statuses.every((status) => this.wantedStatuses.has(status));
    for (const status of statuses) this.wantedStatuses[areWanted ? "delete" : "add"](status);
    this.applyFilters();
  }

  toggleWide() {
    setPressed(this.wideButton, document.body.classList.toggle("wide"));
  }

  clearFilters() {
    this.search.value = "";
    this.wantedStatuses.clear();
    this.filterRows();
  }

  /** @param {string} reason */
  selectNothing(reason) {
    this.matrix.mark(null);
    this.details.showNothing(reason);
  }

  /** Brings the selected row into view. One that is filtered out gives way to the most urgent of the others. */
  keepSelection() {
    const { selected, entries } = this.matrix;
    const entry = selected?.shown ? selected : Matrix.mostUrgent(entries);
    entry ? this.matrix.select(entry) : this.selectNothing("No row is selected.");
  }

  applyFilters() {
    this.filterRows();
    // A whole name wins over the longer ones that hold it.
    const words = this.searchWords();
    const named = this.matrix.entries.filter(({ row, shown }) => shown &&
      [row.case, row.test_name].some((name) => words.includes(ReportPage.withoutPrefix(name.toLowerCase()))));
    if (named.every((entry) => entry !== this.matrix.selected)) this.matrix.select(Matrix.mostUrgent(named));
    this.keepSelection();
  }

  searchWords() {
    return this.search.value.toLowerCase().split(/\s+/).map(ReportPage.withoutPrefix);
  }

  filterRows() {
    const words = this.searchWords();
    const count = this.matrix.filter((row) => (this.wantedStatuses.size === 0 || this.wantedStatuses.has(row.status)) &&
      words.every((word) => this.searchTexts.get(row)?.includes(word)));
    this.count.textContent = count < REPORT.rows.length ? `${countText(count)} shown` : "";
    for (const { status, chip } of this.chips) setPressed(chip, this.wantedStatuses.has(status));
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (this.help.open || this.details.viewer.handleKey(event)) return;
    const searching = event.target === this.search;
    const action = searching ? this.searchActionOf(event.key) : isShortcut(event) && this.actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** @param {string} key */
  searchActionOf(key) {
    return ["Enter", "ArrowDown", "Escape"].includes(key) && (() => {
      if (key === "Escape") this.clearFilters();
      this.keepSelection();
      this.search.blur();
      this.matrix.selected?.cell.focus();
    });
  }

  /** @param {KeyboardEvent} event */
  actionOf({ key, target }) {
    const { matrix } = this;
    const { stage } = this.details.viewer;
    const arrow = ARROW_STEPS[key];
    // In the details, arrows scroll.
    if (arrow) return !this.details.root.contains(/** @type {Node} */ (target)) && (() => matrix.move(arrow));
    /** @type {Partial<Record<string, () => void>>} */
    const actions = {
      j: () => matrix.step(1),
      k: () => matrix.step(-1),
      "]": () => matrix.step(1, ({ row }) => !row.passed),
      "[": () => matrix.step(-1, ({ row }) => !row.passed),
      "}": () => this.details.stepTarget(1),
      "{": () => this.details.stepTarget(-1),
      "/": () => {
        this.search.focus();
        this.search.select();
      },
      f: () => this.toggle(this.chips.filter(({ tone }) => tone === "bad").map(({ status }) => status)),
      Escape: () => {
        this.clearFilters();
        this.keepSelection();
      },
      v: () => (target === stage ? matrix.selected?.cell : stage)?.focus(),
      w: () => this.toggleWide(),
      t: toggleTheme,
      "?": () => this.help.showModal(),
    };
    return actions[key];
  }
}

new ReportPage();
