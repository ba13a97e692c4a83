// One canvas of the viewer: a picture, or two with a divider between them, and what is drawn over them.
/// <reference path="picture.js" />
"use strict";

/** @typedef {Rect & {kind: "crop" | "ignore" | "patch"}} Overlay */

/**
 * @typedef {object} Marks
 * @property {Overlay[]} overlays
 * @property {Point | null} cursor
 * @property {number} split Where the second picture begins, as a share of the pane's width.
 */

class Pane {
  /** From this scale on, a pixel has room for its three values. */
  static VALUES_SCALE = 40;
  static COLOURS = { crop: "#38d5ff", ignore: "#c9ced8", patch: "#ffd60a" };

  /**
   * @param {Picture[]} pictures
   * @param {Camera} camera
   */
  constructor(pictures, camera) {
    this.pictures = pictures;
    this.camera = camera;
    this.canvas = element("canvas", { role: "img", "aria-label": pictures.map(({ label }) => label).join(" and ") });
    this.context = contextOf(this.canvas);
    this.surface = element("div", { class: "viewer-surface" }, this.canvas);
    const caption = element("figcaption", {}, ...pictures.map(({ label, legend }) =>
      element("span", { title: legend }, element("b", {}, label), legend && ` ${legend}`)));
    this.root = element("figure", { class: "viewer-pane" }, caption, this.surface);
  }

  size() {
    return { width: this.surface.clientWidth, height: this.surface.clientHeight };
  }

  /**
   * The point of the picture under the pointer.
   * @param {MouseEvent} event
   */
  pointAt(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return this.camera.toPicture({ x: event.clientX - left, y: event.clientY - top });
  }

  /** @param {Marks} marks */
  draw({ overlays, cursor, split }) {
    const { context, camera } = this;
    const { width, height } = this.size();
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.imageSmoothingEnabled = camera.scale * devicePixelRatio < 1;
    context.imageSmoothingQuality = "high";

    const edges = this.pictures.length > 1 ? [0, split * width, width] : [0, width];
    this.pictures.forEach((picture, index) => {
      context.save();
      context.beginPath();
      context.rect(edges[index], 0, edges[index + 1] - edges[index], height);
      context.clip();
      context.drawImage(picture.bitmap, ...this.boxOf({ x: 0, y: 0, width: picture.width, height: picture.height }));
      if (camera.scale >= Pane.VALUES_SCALE) this.drawValues(picture);
      context.restore();
    });
    for (const overlay of overlays) this.drawOverlay(overlay);
    if (cursor) this.outline({ ...cursor, width: 1, height: 1 }, "#ffffff", []);
  }

  /**
   * A rectangle of the picture as the canvas's functions take it.
   * @param {Rect} rect
   * @returns {[number, number, number, number]}
   */
  boxOf(rect) {
    const { x, y } = this.camera.toPane(rect);
    return [x, y, rect.width * this.camera.scale, rect.height * this.camera.scale];
  }

  /** @param {Picture} picture */
  drawValues(picture) {
    const { context, camera } = this;
    const first = camera.toPicture({ x: 0, y: 0 });
    const last = camera.toPicture({ x: camera.pane.width, y: camera.pane.height });
    const lineHeight = Math.min(camera.scale * 0.28, 16);
    context.font = `${lineHeight - 1}px monospace`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.strokeStyle = "#80808060";
    for (let y = Math.floor(first.y); y < last.y; y++) {
      for (let x = Math.floor(first.x); x < last.x; x++) {
        const values = picture.valuesAt({ x, y });
        if (!values) continue;
        const [red, green, blue] = values;
        const middle = camera.toPane({ x: x + 0.5, y: y + 0.5 });
        context.strokeRect(...this.boxOf({ x, y, width: 1, height: 1 }));
        context.fillStyle = 0.3 * red + 0.6 * green + 0.1 * blue > 128 ? "#000000" : "#ffffff";
        values.forEach((value, line) => context.fillText(String(value), middle.x, middle.y + (line - 1) * lineHeight));
      }
    }
  }

  /** @param {Overlay} overlay */
  drawOverlay(overlay) {
    const { context } = this;
    if (overlay.kind !== "patch") {
      // What the verdict does not look at is veiled: the inside of an ignored rectangle, the outside of the crop.
      context.beginPath();
      context.rect(...this.boxOf(overlay));
      if (overlay.kind === "crop") context.rect(...this.boxOf({ x: 0, y: 0, ...this.camera.frame }));
      context.fillStyle = "#80808080";
      context.fill("evenodd");
    }
    this.outline(overlay, Pane.COLOURS[overlay.kind], overlay.kind === "patch" ? [] : [6, 4]);
  }

  /**
   * Draws just outside the rectangle, over a dark line, so that it hides no pixel and shows on any colour.
   * @param {Rect} rect
   * @param {string} colour
   * @param {number[]} dashes
   */
  outline(rect, colour, dashes) {
    const { context } = this;
    const [x, y, width, height] = this.boxOf(rect);
    /** @type {[string, number, number[]][]} */
    const strokes = [["#000000b0", 3.5, []], [colour, 1.5, dashes]];
    for (const [style, lineWidth, pattern] of strokes) {
      context.strokeStyle = style;
      context.lineWidth = lineWidth;
      context.setLineDash(pattern);
      context.strokeRect(x - 2, y - 2, width + 4, height + 4);
    }
  }
}
