// What the program put into the page: the rows, as result.json has them, and their pictures and logs.
/// <reference path="picture.js" />
"use strict";

/**
 * @typedef {"pass" | "flake" | "expected_failure" | "fail" | "crash" | "timeout" | "error" | "unexpected_pass" |
 *   "skip" | "no_result"} Status
 * @typedef {Partial<Record<"golden" | "actual" | "diff" | "ssim_map" | "second" | "second_diff" | "baseline" | "log",
 *   string>>} AssetIds
 * @typedef {{kind: string, call: number | null, function: string, text: string, count: number}} DriverMessage
 * @typedef {{metric: string, threshold: number, crop: Rect, ignore: Rect[], local_check: {enabled: boolean}}} Gate
 */

/**
 * What came of one picture.
 * @typedef {{
 *   call: number | null, status: Status, message: string, golden: string, ssim: number | null, local_check: string,
 *   regions: Rect[], change: {file: string, created: boolean, detail: string} | null,
 *   commands: Record<string, string>, assets: AssetIds,
 * }} Target
 */

/**
 * Pairs hold the base side's figure and the new side's.
 * @typedef {{
 *   verdict: "slower" | "undecided" | "alike" | "faster", ratio: {value: number, low: number, high: number} | null,
 *   limit: number, clock: string, frame: number, no_loop_because: string, rounds: number[], scheduler_share: number,
 *   frame_seconds: number[], compile_seconds: number[], peak_bytes: number[],
 * }} Speed
 * @typedef {{driver: {renderer: string, version: string}, speed: Speed | null, not_timed_because: string}} AgainstBase
 * @typedef {{test_name: string, before: string, now: string, detail: string}} RowChange
 * @typedef {{test_name: string, statuses: string[], flakes: number, runs: number}} RowHistory
 * @typedef {{groups: {title: string, rows: RowChange[]}[], histories: RowHistory[]}} Changes
 */

/**
 * A row, or an earlier attempt at it. Its own picture is that of its worst target.
 * @typedef {Target & {
 *   case: string, backend: string, lane: string, test_name: string, labels: string[], passed: boolean, folder: string,
 *   seconds: number, gate: Gate, trace_sha256: string, expected_checksum: string, actual_checksum: string,
 *   renderer: string, vendor: string, driver_version: string, api: string, device: string, remote: string,
 *   messages: DriverMessage[], known_messages: Record<string, number>,
 *   fast_forwarded: boolean, calls_run: number, calls_left_out: number,
 *   attempts: Row[], targets: Target[], run: {id: string, started: string}, base: AgainstBase | null,
 * }} Row
 */

/**
 * @type {{
 *   title: string, notice: string, notes: string[], renderers: Record<string, string>, overflow: string, rows: Row[],
 *   findings: string[], changes: Changes | null,
 * }}
 */
const REPORT = JSON.parse(document.getElementById("report-data")?.textContent ?? "");

/**
 * In the order in which the page lists them.
 * @type {Record<Status, {short: string, tone: "bad" | "warn" | "good"}>}
 */
const STATUSES = {
  fail: { short: "fail", tone: "bad" },
  crash: { short: "crash", tone: "bad" },
  timeout: { short: "time", tone: "bad" },
  error: { short: "error", tone: "bad" },
  no_result: { short: "none", tone: "bad" },
  unexpected_pass: { short: "xpass", tone: "bad" },
  flake: { short: "flake", tone: "warn" },
  expected_failure: { short: "xfail", tone: "warn" },
  skip: { short: "skip", tone: "warn" },
  pass: { short: "pass", tone: "good" },
};

/** @param {number} seconds */
function durationText(seconds) {
  const whole = Math.round(seconds);
  return whole < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/** @typedef {{content?: string, error?: string}} Asset */

/** @type {Promise<unknown>} */
const PAGE_READ = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));

/**
 * A log's text or a picture's data: address, from the end of this page or from the folder beside it.
 * @param {string} id
 */
async function loadAsset(id) {
  const name = `asset-${id}`;
  // An element that nothing follows yet may be incomplete.
  if (!document.getElementById(name)?.nextSibling) await PAGE_READ;
  const embedded = document.getElementById(name)?.textContent;
  /** @type {Asset} */
  const asset = embedded ? JSON.parse(embedded) : await loadOverflowAsset(`${name}.js`);
  if (asset.content === undefined) throw new Error(asset.error);
  return asset.content;
}

/**
 * A page that was opened from a file can neither fetch another nor read its pixels, but it can run it.
 * @param {string} name
 * @returns {Promise<Asset>}
 */
function loadOverflowAsset(name) {
  /** @type {HTMLScriptElement & {asset?: Asset}} */
  const script = element("script", { src: `${encodeURIComponent(REPORT.overflow)}/${name}` });
  return new Promise((resolve) => {
    script.onload = script.onerror = () => {
      script.remove();
      resolve(script.asset ?? { error: `it belongs in the folder ${REPORT.overflow} beside this page.` });
    };
    document.head.append(script);
  });
}
