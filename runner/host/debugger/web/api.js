// Questions to the server. Each has a topic, and a newer question cancels the older one of its topic.
/// <reference path="answers.js" />
"use strict";

/** @typedef {Record<string, string | number | false | null>} Query Parameters that are false or null are left out. */
/** @typedef {{label: string, legend?: string, png: Promise<Blob>}} AskedPicture */

class ApiError extends Error {
  /** @type {Record<string, string>} */
  static LOSSES = { crash: "The driver crashed", timeout: "The driver hung", unreachable: "The server has gone" };

  /**
   * @param {string} kind One of the server's, or "unreachable".
   * @param {string} message
   * @param {number} [call] In which the driver crashed or hung.
   */
  constructor(kind, message, call) {
    super(message);
    this.kind = kind;
    this.call = call;
  }

  /** Whether the driver or the server is gone, rather than one question refused. */
  get isLoss() {
    return this.kind in ApiError.LOSSES;
  }

  /** Whether another question has taken its place, or is about to. */
  get isDropped() {
    return ["cancelled", "outdated", "stale"].includes(this.kind);
  }

  /** @param {unknown} thrown Anything but an ApiError is a fault of the page, and is thrown on. */
  static from(thrown) {
    if (thrown instanceof ApiError) return thrown;
    throw thrown;
  }
}

class Api {
  /**
   * @typedef {object} ApiListener
   * @property {(topic: string, error: ApiError | null) => void} settled A question that was not cancelled has ended.
   * @property {(busy: boolean) => void} busy
   */

  /** @param {ApiListener} listener */
  constructor(listener) {
    this.listener = listener;
    this.token = new URLSearchParams(location.search).get("token") ?? "";
    // Two open pages must not cancel each other's questions.
    this.pageName = Math.random().toString(36).slice(2);
    /** @type {Map<string, AbortController>} */
    this.unanswered = new Map();
    /** @type {Promise<unknown>} */
    this.lastChange = Promise.resolve();
    this.open = 0;
    /**
     * Of the frame and the experiments that the page shows. The server answers for no other.
     * @type {number | null}
     */
    this.revision = null;
    /** Whether a picture has come from a fresh replay. */
    this.sawFresh = false;
  }

  /**
   * @param {string} topic
   * @param {string} route
   * @param {Query} query
   * @returns {Promise<any>} What the JSON holds, or a picture as a Blob.
   */
  async ask(topic, route, query = {}) {
    this.cancel(topic);
    const controller = new AbortController();
    this.unanswered.set(topic, controller);
    const parameters = Object.entries({ revision: this.revision, ...query, topic: topic + this.pageName })
      .flatMap(([name, value]) => (typeof value === "string" || typeof value === "number" ? [[name, `${value}`]] : []));
    for (;;) {
      try {
        return await this.send(topic, `${route}?${new URLSearchParams(parameters)}`, { signal: controller.signal });
      } catch (thrown) {
        // An older question that reached the server late has cancelled this one.
        const overtaken = ApiError.from(thrown).kind === "cancelled" && !controller.signal.aborted;
        if (!overtaken) throw thrown;
      }
    }
  }

  /** @param {string} topic */
  cancel(topic) {
    this.unanswered.get(topic)?.abort();
  }

  /**
   * Changes are never cancelled, and are sent in order.
   * @param {"POST" | "DELETE"} method
   * @param {string} route
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  change(method, route, body) {
    const answer = this.lastChange.then(async () => {
      const query = this.revision === null ? "" : `?revision=${this.revision}`;
      const changed = await this.send("change", route + query, { method, body: JSON.stringify(body) });
      this.revision = changed.revision ?? (this.revision ?? 0) + 1;
      return changed;
    });
    this.lastChange = answer.catch(() => null);
    return answer;
  }

  /**
   * @param {string} topic
   * @param {string} route
   * @param {RequestInit} request
   */
  async send(topic, route, request) {
    const { revision } = this;
    this.listener.busy(++this.open > 0);
    const outcome = await this.exchange(route, request).catch(() => new ApiError("unreachable",
      "Start retrace serve again, and open the address that it prints."));
    const isStale = outcome instanceof ApiError && outcome.kind === "stale";
    // The page's own change may have outdated the question, and then it is asked again anyway.
    if (isStale && topic !== "change") await this.lastChange;
    this.listener.busy(--this.open > 0);
    if (isStale && revision !== this.revision) throw new ApiError("outdated", "");
    if (request.signal?.aborted) throw new ApiError("cancelled", "a newer question took its place");
    const failed = outcome instanceof ApiError;
    this.listener.settled(topic, failed ? outcome : null);
    if (failed) throw outcome;
    return outcome;
  }

  /**
   * @param {string} route
   * @param {RequestInit} request
   */
  async exchange(route, request) {
    const headers = { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" };
    const response = await fetch(`/api/${route}`, { ...request, headers, cache: "no-store" });
    this.sawFresh ||= response.headers.get("X-Retrace-Source") === "fresh";
    if (response.ok) return response.headers.get("Content-Type") === "image/png" ? response.blob() : response.json();
    if (response.status === 401) throw new Error("another server has this port now");
    const { kind, error, call } = await response.json();
    return new ApiError(kind, error, call);
  }
}

/**
 * Shows pictures that are on their way from the server.
 * @param {PictureViewer} viewer
 * @param {AskedPicture[]} pictures
 * @param {Overlay[]} overlays
 */
async function showAnswers(viewer, pictures, overlays = []) {
  const sources = pictures.map(({ png, ...source }) => ({ ...source, url: png.then(URL.createObjectURL) }));
  await viewer.show({ pictures: sources, overlays, keepView: true });
  for (const { url } of sources) url.then(URL.revokeObjectURL, () => null);
}
