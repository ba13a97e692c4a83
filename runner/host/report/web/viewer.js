// The picture viewer that the report and the frame server's page share. It needs theme.css and viewer.css.
/// <reference path="pane.js" />
"use strict";

/**
 * @typedef {object} Scene
 * @property {PictureSource[]} pictures The slider and the flip compare the first two.
 * @property {Overlay[]} [overlays] A width or height of 0 means "to the edge".
 * @property {boolean} [keepView] Keeps the zoom and the marked pixel if the frame's size is the same.
 */

/** @typedef {"side" | "slider" | "flip" | number} ViewerMode A number shows that picture alone. */

/**
 * @param {{crop: Rect, ignore: Rect[]}} gate
 * @param {Rect[]} patches
 * @returns {Overlay[]}
 */
function overlaysOf({ crop, ignore }, patches) {
  const rectsOf = (/** @type {Overlay["kind"]} */ kind, /** @type {Rect[]} */ rects) =>
    rects.map((rect) => ({ ...rect, kind }));
  const crops = Object.values(crop).some(Boolean) ? [crop] : [];
  return [...rectsOf("crop", crops), ...rectsOf("ignore", ignore), ...rectsOf("patch", patches)];
}

class PictureViewer {
  /**
   * For a page's help.
   * @type {[string, string][]}
   */
  static KEYS = [
    ["1 2 3", "Side by side, slider, flip"],
    ["4 5", "The further pictures alone"],
    ["x", "Flip between the first two pictures"],
    [", .", "Move the slider"],
    ["+ - 0", "Zoom in, zoom out, fit"],
    ["z", "Zoom to pixel values"],
    ["n p", "Next and previous patch"],
    ["o", "Show or hide the crop and the patches"],
    ["← ↑ ↓ →", "In the picture: move the marked pixel, by 10 with Shift"],
  ];

  /** @param {{onPick?: (pixel: Point) => void}} options `onPick` hears of a click on a pixel, and of Enter. */
  constructor({ onPick } = {}) {
    this.onPick = onPick;
    this.camera = new Camera();
    /** @type {Picture[]} */
    this.pictures = [];
    /** @type {Overlay[]} */
    this.overlays = [];
    /** @type {Pane[]} */
    this.panes = [];
    /** @type {Map<ViewerMode, HTMLButtonElement>} */
    this.modeButtons = new Map();
    /** @type {ViewerMode} */
    this.wantedMode = "side";
    /** @type {Point | null} */
    this.marked = null;
    /** @type {Point | null} */
    this.hovered = null;
    /** @type {Scene | null} */
    this.scene = null;
    this.flipped = false;
    this.split = 0.5;
    this.patch = -1;
    this.showsOverlays = true;

    this.modeGroup = element("div", { class: "viewer-group" });
    this.patchButton = button("", "Go to the next patch (n)", () => this.stepPatch(1));
    this.overlayButton = button("Overlays", "Show the crop and the patches (o)", () => this.toggleOverlays());
    this.zoomLabel = element("span", { class: "viewer-zoom" });
    this.divider = element("div", { class: "viewer-divider" });
    this.stage = element("div", { class: "viewer-stage", tabindex: "0", role: "group", "aria-label": "Pictures" });
    this.trouble = element("div", { class: "viewer-trouble", role: "alert" });
    this.readout = element("div", { class: "viewer-readout" });
    const zoomGroup = element("div", { class: "viewer-group" },
      button("−", "Zoom out (-)", () => this.zoomBy(0.5)),
      this.zoomLabel,
      button("+", "Zoom in (+)", () => this.zoomBy(2)),
      button("Fit", "Show the whole frame (0)", () => this.fit()),
      button("Values", "Zoom to pixel values (z)", () => this.zoomToValues()));
    const tools = element("div", { class: "viewer-tools" },
      this.modeGroup, element("div", { class: "viewer-group" }, this.patchButton, this.overlayButton), zoomGroup);
    /** The element to put into the page. */
    this.root = element("div", { class: "viewer" }, tools, this.stage, this.readout, this.trouble);

    this.divider.addEventListener("pointerdown", (event) => this.divider.setPointerCapture(event.pointerId));
    this.divider.addEventListener("pointermove", (event) => {
      const { left, width } = this.stage.getBoundingClientRect();
      if (this.divider.hasPointerCapture(event.pointerId)) this.slideTo((event.clientX - left) / width);
    });
    new ResizeObserver(() => this.draw()).observe(this.stage);
  }

  /**
   * Shows a scene once its pictures are decoded, unless a later one has been asked for by then.
   * @param {Scene} scene
   */
  async show(scene) {
    this.scene = scene;
    this.root.setAttribute("aria-busy", "true");
    const loads = await Promise.allSettled(scene.pictures.map(Picture.load));
    if (this.scene !== scene) return;

    const before = this.frame();
    for (const picture of this.pictures) picture.bitmap.close();
    this.pictures = loads.flatMap((load) => (load.status === "fulfilled" ? [load.value] : []));
    this.trouble.textContent = loads.flatMap((load, index) =>
      load.status === "rejected" ? [`${scene.pictures[index].label} cannot be shown: ${load.reason.message}`] : [],
    ).join("\n");
    const { width, height } = this.frame();
    if (!scene.keepView || before.width !== width || before.height !== height) {
      this.camera.fitted = true;
      this.marked = null;
    }
    this.offerModes();
    this.setMode(this.wantedMode);
    this.setOverlays(scene.overlays ?? []);
    this.root.setAttribute("aria-busy", "false");
  }

  /** @param {Overlay[]} overlays */
  setOverlays(overlays) {
    const { width, height } = this.frame();
    this.overlays = overlays.map((overlay) => ({
      ...overlay, width: overlay.width || width - overlay.x, height: overlay.height || height - overlay.y,
    }));
    this.patch = -1;
    this.draw();
  }

  /**
   * Acts on one of KEYS, and tells whether it was one. The page passes its key presses on.
   * @param {KeyboardEvent} event
   */
  handleKey(event) {
    if (!isShortcut(event) || this.pictures.length === 0) return false;
    /** @type {Partial<Record<string, () => void>>} */
    const actions = {
      x: () => this.flip(),
      ",": () => this.slideTo(this.split - 0.05),
      ".": () => this.slideTo(this.split + 0.05),
      "+": () => this.zoomBy(2),
      "=": () => this.zoomBy(2),
      "-": () => this.zoomBy(0.5),
      0: () => this.fit(),
      z: () => this.zoomToValues(),
      n: () => this.stepPatch(1),
      p: () => this.stepPatch(-1),
      o: () => this.toggleOverlays(),
    };
    [...this.modeButtons.values()].forEach((choice, index) => (actions[index + 1] = () => choice.click()));
    if (event.target === this.stage) {
      const step = ARROW_STEPS[event.key];
      const stride = event.shiftKey ? 10 : 1;
      const { x, y } = this.pixelOfInterest();
      if (step) actions[event.key] = () => this.mark({ x: x + step[0] * stride, y: y + step[1] * stride });
      actions.Enter = () => this.pick({ x, y });
    }
    const action = actions[event.key];
    if (!action) return false;
    event.preventDefault();
    action();
    return true;
  }

  /** @param {ViewerMode} mode It is remembered for later scenes, even if this one cannot show it. */
  setMode(mode) {
    this.wantedMode = mode;
    const shown = this.mode();
    const [first, second] = this.pictures;
    const groups =
      shown === "side" ? this.pictures.map((picture) => [picture])
      : shown === "slider" ? [[first, second]]
      : shown === "flip" ? [[this.flipped ? second : first]]
      : [[this.pictures[shown]]];
    this.panes = groups.map((pictures) => this.makePane(pictures));
    if (shown === "slider") this.panes[0].surface.append(this.divider);
    fill(this.stage, ...this.panes.map((pane) => pane.root));
    for (const [offered, choice] of this.modeButtons) setPressed(choice, offered === shown);
    this.draw();
  }

  /**
   * Marks a pixel, brings it into sight and prints its values.
   * @param {Point} pixel
   */
  mark({ x, y }) {
    const { width, height } = this.frame();
    this.marked = { x: clamp(x, 0, width - 1), y: clamp(y, 0, height - 1) };
    this.hovered = null;
    this.camera.reveal(this.marked);
    this.draw();
  }

  // What follows is the viewer's own.

  /** @returns {ViewerMode} */
  mode() {
    return this.modeButtons.has(this.wantedMode) ? this.wantedMode : "side";
  }

  frame() {
    return {
      width: Math.max(1, ...this.pictures.map((picture) => picture.width)),
      height: Math.max(1, ...this.pictures.map((picture) => picture.height)),
    };
  }

  patches() {
    return this.overlays.filter((overlay) => overlay.kind === "patch");
  }

  pixelOfInterest() {
    return this.marked ?? this.hovered ?? PictureViewer.pixelAt(this.camera.centre);
  }

  /** @param {Point} point */
  static pixelAt({ x, y }) {
    return { x: Math.floor(x), y: Math.floor(y) };
  }

  offerModes() {
    /** @type {[ViewerMode, string][]} */
    const modes = this.pictures.length < 2 ? [] : [["side", "Side by side"], ["slider", "Slider"], ["flip", "Flip"]];
    this.pictures.forEach(({ label }, index) => index >= 2 && modes.push([index, label]));
    this.modeButtons = new Map(modes.map(([mode, label], index) => [
      mode, button(label, `${label} (${index + 1})`, () => (mode === "flip" ? this.flip() : this.setMode(mode))),
    ]));
    fill(this.modeGroup, ...this.modeButtons.values());
  }

  /** @param {Picture[]} pictures */
  makePane(pictures) {
    const pane = new Pane(pictures, this.camera);
    const { canvas } = pane;
    /** @type {{point: Point, screen: Point, dragged: boolean} | null} */
    let grip = null;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      grip = { point: pane.pointAt(event), screen: event, dragged: false };
    });
    canvas.addEventListener("pointermove", (event) => {
      const point = pane.pointAt(event);
      if (grip && (grip.dragged ||= Math.hypot(event.x - grip.screen.x, event.y - grip.screen.y) > 3)) {
        const { x, y } = this.camera.centre;
        this.camera.moveTo({ x: x + grip.point.x - point.x, y: y + grip.point.y - point.y });
        this.draw();
      } else {
        this.hover(PictureViewer.pixelAt(point));
      }
    });
    canvas.addEventListener("pointerup", () => {
      if (grip && !grip.dragged) this.pick(PictureViewer.pixelAt(grip.point));
    });
    canvas.addEventListener("lostpointercapture", () => (grip = null));
    canvas.addEventListener("pointerleave", () => this.hover(null));
    canvas.addEventListener("wheel", (event) => {
      // The wheel scrolls the page until the viewer has been clicked.
      if (document.activeElement !== this.stage && !event.ctrlKey) return;
      event.preventDefault();
      this.camera.zoomTo(this.camera.scale * 2 ** clamp(-event.deltaY / 240, -1, 1), pane.pointAt(event));
      this.draw();
    }, { passive: false });
    return pane;
  }

  /** @param {Point} pixel */
  holds({ x, y }) {
    return x >= 0 && y >= 0 && x < this.frame().width && y < this.frame().height;
  }

  /** @param {Point | null} pixel */
  hover(pixel) {
    this.hovered = pixel && this.holds(pixel) ? pixel : null;
    this.printValues();
  }

  /** @param {Point} pixel */
  pick(pixel) {
    if (!this.holds(pixel)) return;
    this.mark(pixel);
    this.onPick?.(pixel);
  }

  flip() {
    this.flipped = this.mode() !== "flip" || !this.flipped;
    this.setMode("flip");
  }

  /** @param {number} split */
  slideTo(split) {
    this.split = clamp(split, 0, 1);
    this.draw();
  }

  fit() {
    this.camera.fitted = true;
    this.draw();
  }

  /** @param {number} factor 2 or a half. The scale lands on a power of two, where all pixels have the same size. */
  zoomBy(factor) {
    const round = factor > 1 ? Math.floor : Math.ceil;
    this.camera.zoomTo(2 ** round(Math.log2(this.camera.scale)) * factor);
    if (this.marked) this.camera.reveal(this.marked);
    this.draw();
  }

  zoomToValues() {
    const pixel = this.pixelOfInterest();
    this.camera.zoomTo(Pane.VALUES_SCALE + 8);
    this.camera.moveTo({ x: pixel.x + 0.5, y: pixel.y + 0.5 });
    this.mark(pixel);
  }

  /** @param {number} step */
  stepPatch(step) {
    const patches = this.patches();
    if (patches.length === 0) return;
    this.patch = (Math.max(this.patch, step > 0 ? -1 : 0) + step + patches.length) % patches.length;
    this.camera.closeIn(patches[this.patch]);
    this.mark(this.worstPixelIn(patches[this.patch]));
  }

  /**
   * Where the first two pictures differ most.
   * @param {Rect} rect
   */
  worstPixelIn(rect) {
    const stride = Math.ceil(Math.sqrt((rect.width * rect.height) / 65536)) || 1;
    let worst = { pixel: PictureViewer.pixelAt(this.camera.centre), distance: 0 };
    for (let y = rect.y; y < rect.y + rect.height; y += stride) {
      for (let x = rect.x; x < rect.x + rect.width; x += stride) {
        const distance = Math.hypot(...(this.differenceAt({ x, y }) ?? []));
        if (distance > worst.distance) worst = { pixel: { x, y }, distance };
      }
    }
    return worst.pixel;
  }

  /**
   * The second picture's values less the first's.
   * @param {Point} pixel
   */
  differenceAt(pixel) {
    const [first, second] = this.pictures.slice(0, 2).map((picture) => picture.valuesAt(pixel));
    return first && second ? second.map((value, channel) => value - first[channel]) : null;
  }

  toggleOverlays() {
    this.showsOverlays = !this.showsOverlays;
    this.draw();
  }

  /** The count of columns that fills the grid and leaves the pictures largest. A close call goes to more columns. */
  bestColumns() {
    const { width, height } = this.frame();
    const count = this.panes.length;
    const scaleWith = (/** @type {number} */ columns) =>
      Math.min(this.stage.clientWidth / columns / width, (this.stage.clientHeight * columns) / count / height);
    return this.panes.map((_, index) => index + 1).filter((columns) => count % columns === 0)
      .reduce((best, columns) => (scaleWith(columns) * 1.2 >= scaleWith(best) ? columns : best), 1);
  }

  draw() {
    const patchCount = this.patches().length;
    this.patchButton.hidden = patchCount === 0;
    this.patchButton.textContent = this.patch < 0 ? "Go to patch" : `Patch ${this.patch + 1} of ${patchCount}`;
    this.overlayButton.hidden = this.overlays.length === 0;
    setPressed(this.overlayButton, this.showsOverlays);
    this.divider.style.left = `${this.split * 100}%`;
    this.stage.style.setProperty("--columns", String(this.bestColumns()));
    this.printValues();
    if (this.panes.length === 0 || this.stage.clientWidth === 0) return;

    this.camera.resize(this.frame(), this.panes[0].size());
    this.zoomLabel.textContent = `${Math.round(this.camera.scale * 100)}%`;
    const overlays = this.showsOverlays ? this.overlays : [];
    for (const pane of this.panes) pane.draw({ overlays, cursor: this.marked, split: this.split });
  }

  printValues() {
    const pixel = this.hovered ?? this.marked;
    if (!pixel) {
      const sizes = new Set(this.pictures.map(({ width, height }) => `${width} × ${height}`));
      fill(this.readout, element("span", {}, [...sizes].join(" against ")),
        element("span", { class: "faint" }, "Point for values, drag to pan, click and scroll to zoom"));
      return;
    }
    const colours = this.pictures.map((picture) => {
      const values = picture.valuesAt(pixel);
      if (!values) return null;
      const swatch = element("span", { class: "viewer-swatch" });
      swatch.style.background = `rgb(${values.join(" ")})`;
      return element("span", {}, swatch, picture.label, ...values.map((value) => String(value).padStart(4)));
    });
    const difference = this.differenceAt(pixel);
    fill(this.readout, element("span", {}, `${pixel.x}, ${pixel.y}`.padEnd(10)), ...colours,
      difference && element("span", { class: difference.some(Boolean) ? "viewer-differs" : "faint" },
        "Δ", ...difference.map((value) => `${value > 0 ? "+" : ""}${value}`.padStart(5))));
  }
}
