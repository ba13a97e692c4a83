// The table of cases by backends and lanes.
/// <reference path="report_data.js" />
"use strict";

/** @typedef {{row: Row, cell: HTMLButtonElement, column: number, line: MatrixLine, shown: boolean}} MatrixEntry */
/** @typedef {{root: HTMLTableRowElement, entries: MatrixEntry[], rank: number}} MatrixLine */

class Matrix {
  static LANE_ORDER = ["monolith", "verify", "inproc", "spawn"];
  static RANKS = { bad: 0, warn: 1, good: 2 };

  /**
   * @param {Row[]} rows
   * @param {(row: Row) => void} onSelect
   * @param {() => void} onSelectHidden Must lift the filter.
   */
  constructor(rows, onSelect, onSelectHidden) {
    this.onSelect = onSelect;
    this.onSelectHidden = onSelectHidden;
    /** @type {MatrixEntry | null} */
    this.selected = null;

    const backends = [...groupBy(rows, (row) => row.backend)].sort(([a], [b]) => a.localeCompare(b))
      .map(([backend, own]) => ({ backend, lanes: Matrix.lanesOf(own) }));
    this.columns = backends.flatMap(({ backend, lanes }) =>
      lanes.map((lane, index) => ({ backend, lane, style: { class: index === 0 ? "first-lane" : "" } })));
    this.lines = [...groupBy(rows, (row) => row.case)].map(([name, own]) => this.makeLine(name, own))
      .sort((a, b) => a.rank - b.rank);
    this.entries = this.lines.flatMap((line) => line.entries);

    const hasLanes = this.columns.some(({ lane }) => lane !== "monolith");
    const head = element("thead", {},
      element("tr", {}, element("th", { rowspan: hasLanes ? "2" : "1" }, "Case"),
        ...backends.map(({ backend, lanes }) =>
          element("th", { class: "first-lane", colspan: String(lanes.length) }, backend))),
      hasLanes && element("tr", { class: "lanes" },
        ...this.columns.map(({ lane, style }) => element("th", style, lane))));
    this.nothing = element("p", { class: "faint nothing", hidden: "" }, "No row matches.");
    this.root = element("nav", { class: "matrix", "aria-label": "Results" },
      element("table", {}, head, element("tbody", {}, ...this.lines.map((line) => line.root))), this.nothing);
  }

  /** @param {Row[]} rows */
  static lanesOf(rows) {
    const lanes = new Set(rows.map((row) => row.lane));
    return [...new Set([...Matrix.LANE_ORDER, ...lanes])].filter((lane) => lanes.has(lane));
  }

  /**
   * @param {string} name
   * @param {Row[]} rows
   */
  makeLine(name, rows) {
    const heading = element("th", { scope: "row" }, element("span", {}, name));
    const rank = Math.min(...rows.map((row) => Matrix.RANKS[STATUSES[row.status].tone]));
    /** @type {MatrixLine} */
    const line = { root: element("tr", {}, heading), entries: [], rank };
    heading.addEventListener("click", () => this.select(Matrix.mostUrgent(line.entries)));
    this.columns.forEach(({ backend, lane, style }, column) => {
      const row = rows.find((candidate) => candidate.backend === backend && candidate.lane === lane);
      line.root.append(element("td", style, row && this.makeEntry(row, column, line).cell));
    });
    return line;
  }

  /**
   * @param {Row} row
   * @param {number} column
   * @param {MatrixLine} line
   */
  makeEntry(row, column, line) {
    const { short, tone } = STATUSES[row.status];
    const title = `${row.test_name}: ${inWords(row.status)}${row.ssim === null ? "" : `, SSIM ${ssimText(row.ssim)}`}`;
    /** @type {MatrixEntry} */
    const entry = { row, column, line, shown: true, cell: button(short, title, () => this.select(entry)) };
    entry.cell.className = `cell ${tone} ${row.status}`;
    entry.cell.tabIndex = -1;
    line.entries.push(entry);
    return entry;
  }

  /**
   * The first of the shown entries that failed, or else that has a remark, or else that passed.
   * @param {MatrixEntry[]} entries
   */
  static mostUrgent(entries) {
    const rankOf = (/** @type {MatrixEntry} */ entry) => Matrix.RANKS[STATUSES[entry.row.status].tone];
    return entries.filter((entry) => entry.shown).sort((a, b) => rankOf(a) - rankOf(b)).at(0);
  }

  /** @param {MatrixEntry | undefined} entry */
  select(entry) {
    if (!entry) return;
    if (!entry.shown) this.onSelectHidden();
    entry.cell.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (entry === this.selected) return;
    const hadFocus = this.root.contains(document.activeElement);
    this.mark(entry);
    if (hadFocus) entry.cell.focus();
    this.onSelect(entry.row);
  }

  /** @param {MatrixEntry | null} entry */
  mark(entry) {
    for (const [each, isSelected] of /** @type {const} */ ([[this.selected, false], [entry, true]])) {
      if (!each) continue;
      each.cell.setAttribute("aria-current", String(isSelected));
      each.cell.tabIndex = isSelected ? 0 : -1;
      each.line.root.classList.toggle("selected", isSelected);
    }
    this.selected = entry;
  }

  /**
   * Hides the cases that have no wanted row, dims the other unwanted rows, and counts what is left.
   * @param {(row: Row) => boolean} isWanted
   */
  filter(isWanted) {
    for (const entry of this.entries) {
      entry.shown = isWanted(entry.row);
      entry.cell.classList.toggle("dimmed", !entry.shown);
    }
    for (const line of this.lines) line.root.hidden = !line.entries.some((entry) => entry.shown);
    const count = this.entries.filter((entry) => entry.shown).length;
    this.nothing.hidden = count > 0;
    return count;
  }

  /**
   * Selects the nearest shown entry in reading order that `fits`.
   * @param {number} direction 1 or -1.
   * @param {(entry: MatrixEntry) => boolean} fits
   */
  step(direction, fits = () => true) {
    const at = this.selected ? this.entries.indexOf(this.selected) : -1;
    const ahead = direction > 0 ? this.entries.slice(at + 1) : this.entries.slice(0, at).reverse();
    this.select(ahead.find((entry) => entry.shown && fits(entry)));
  }

  /** @param {[number, number]} arrow Along the case, or along the column. */
  move([across, down]) {
    const from = this.selected;
    this.step(across || down, (entry) => (across ? entry.line === from?.line : entry.column === from?.column));
  }
}
