// The picture of the render target, what it is compared with, and the controls that choose both.
/// <reference path="address.js" />
/// <reference path="controls.js" />
"use strict";

/**
 * A picture of where two others differ: dark where they are equal, blue to red as the difference grows.
 * @param {Promise<Blob>[]} pngs
 * @returns {Promise<Blob>}
 */
async function differencePicture(pngs) {
  const bitmaps = await Promise.all((await Promise.all(pngs)).map((png) => createImageBitmap(png)));
  const { width, height } = bitmaps[1];
  const canvas = element("canvas", { width: String(width), height: String(height) });
  const context = contextOf(canvas);
  context.drawImage(bitmaps[0], 0, 0);
  context.globalCompositeOperation = "difference";
  context.drawImage(bitmaps[1], 0, 0);
  for (const bitmap of bitmaps) bitmap.close();
  const image = context.getImageData(0, 0, width, height);
  const { data } = image;
  for (let at = 0; at < data.length; at += 4) {
    const distance = Math.max(data[at], data[at + 1], data[at + 2]);
    if (distance > 0) data.set(distance <= 24 ? [0, distance * 4, 110 + distance * 6] : [255, distance - 24, 0], at);
  }
  context.putImageData(image, 0, 0);
  return new Promise((resolve) => canvas.toBlob((png) => resolve(png ?? new Blob())));
}

class TargetView {
  /** @type {Record<string, {label: string, title: string, legend?: string}>} */
  static VIEWS = {
    drawn: { label: "As drawn", title: "The target as the driver left it" },
    only: { label: "Only", title: "Clear first, and draw only the selected renders" },
    highlight: { label: "Highlight", title: "The pixels of the selected renders in magenta (h)" },
    overdraw: { label: "Overdraw", title: "How many fragments each pixel got",
      legend: "blue 1, green 2, yellow 3, orange 4, red 5 to 7, white more" },
  };

  /** @type {Record<string, string>} */
  static RIVALS = { nothing: "Alone", golden: "Golden", before: "Render before", original: "No experiments" };

  /** @param {FrameModel} model */
  constructor(model) {
    this.model = model;
    /** @type {Promise<Blob> | null} */
    this.golden = null;
    /** @type {number | null | undefined} */
    this.goldenCall = null;
    this.viewer = new PictureViewer({ onPick: (pixel) => model.choose({ pixel, tab: "pixel" }) });
    this.viewButtons = Object.entries(TargetView.VIEWS)
      .map(([view, { label, title }]) => ({ view, made: button(label, title, () => model.choose({ view })) }));
    this.attachments = dropDown("Attachment (a)", (attachment) => model.choose({ attachment }));
    this.rivals = dropDown("Compare with (c)", (against) => model.choose({ against }));
    this.switches = {
      end: button("At the end", "Show the target after its last render (e)", () => this.toggle("end")),
      stretch: button("Stretch", "Spread the values from black to white", () => this.toggle("stretch")),
      diff: button("Diff", "Show where the two pictures differ (d)", () => this.toggle("diff")),
    };
    /** The case's verdict and the way to its cause, for the header. */
    this.verdict = element("div", { class: "row verdict", role: "status" });
    /**
     * They stay while the user looks at other renders of the frame.
     * @type {Rect[]}
     */
    this.patches = [];
    this.patchesVisited = 0;
    this.judgedRevision = -1;
    this.shown = Promise.resolve();
    this.root = element("section", { class: "target", "aria-label": "Render target" },
      element("div", { class: "bar" },
        element("div", { class: "row joined" }, ...this.viewButtons.map(({ made }) => made)), this.switches.end,
        this.attachments, this.switches.stretch, element("div", { class: "row end" }, this.rivals, this.switches.diff)),
      this.viewer.root);

    model.watch(() => [model.choice, model.revision], () => this.showControls());
    model.watch(() => [model.revision, JSON.stringify(this.question()), this.rival(), model.choice.diff],
      () => model.frame && this.showPictures());
    model.watch(() => [model.choice.pixel], () => this.markPixel());
    // The next picture comes before its verdict, and must not stand under the last one's.
    model.watch(() => [model.revision], () => fill(this.verdict,
      model.goldenRender && element("b", { class: "faint" }, "Judging…")));
  }

  /** @param {"end" | "stretch" | "diff"} name */
  toggle(name) {
    this.model.choose({ [name]: !this.model.choice[name] });
  }

  view() {
    const { view } = this.model.choice;
    return Object.keys(TargetView.VIEWS).includes(view) ? view : "drawn";
  }

  /** @param {number} step */
  stepView(step) {
    const views = Object.keys(TargetView.VIEWS);
    this.model.choose({ view: views.at((views.indexOf(this.view()) + step) % views.length) });
  }

  /** Whether the attachment holds more than the screen's range. */
  canStretch() {
    const { name = "color0", format = "" } = this.model.attachment ?? {};
    return !name.startsWith("color") || /\d(F|I|UI)(_|$)|SNORM/.test(format);
  }

  /** What to ask the server for; null if the render has no target. */
  question() {
    const { choice, render, attachment, lastOfTarget } = this.model;
    if (!render || !attachment) return null;
    const view = this.view();
    const selects = view === "only" || view === "highlight" || (view === "overdraw" && choice.selected.length > 1);
    const lastSelected = choice.selected.filter((index) => this.model.renders[index].target === render.target).at(-1);
    return {
      index: (choice.end ? lastOfTarget?.index : lastSelected) ?? render.index,
      query: { attachment: attachment.name, view, selected: selects && rangesText(choice.selected),
        stretch: choice.stretch && this.canStretch() && 1 },
    };
  }

  /** The last render into this target before the selected ones. */
  renderBefore() {
    const { renders, render, choice } = this.model;
    return renders.slice(0, choice.selected[0]).filter(({ target }) => target === render?.target).at(-1);
  }

  /** @returns {Partial<Record<string, unknown>>} For each of RIVALS, whether there is such a picture now. */
  offeredRivals() {
    const { attachment, experiments } = this.model;
    const final = this.model.goldenRender;
    const size = final?.attachments.find(({ name }) => name === final.visible);
    const isLikeGolden = attachment?.width === size?.width && attachment?.height === size?.height &&
      attachment?.name.startsWith("color") === size?.name.startsWith("color");
    return {
      nothing: true, golden: size && isLikeGolden, before: this.renderBefore(), original: experiments.length > 0,
    };
  }

  /** The chosen one of RIVALS, with the render that it shows if that is another. */
  rival() {
    const { against } = this.model.choice;
    if (!Object.keys(TargetView.RIVALS).includes(against) || !this.offeredRivals()[against]) return "nothing";
    return against === "before" ? `before ${this.renderBefore()?.index}` : against;
  }

  showControls() {
    const { choice, render, attachment, frame } = this.model;
    for (const { view, made } of this.viewButtons) setPressed(made, view === this.view());
    for (const name of Address.SWITCHES) setPressed(this.switches[name], choice[name]);
    this.switches.stretch.hidden = !this.canStretch();
    this.switches.diff.disabled = this.rival() === "nothing";
    offerChoices(this.attachments, attachment?.name, (render?.attachments ?? []).map(({ name, format, samples }) =>
      ({ value: name, label: `${name} ${format.replace("GL_", "")}${samples > 1 ? ` ×${samples}` : ""}` })));
    const offered = this.offeredRivals();
    offerChoices(this.rivals, this.rival().split(" ")[0], Object.entries(TargetView.RIVALS)
      .filter(([value]) => value !== "golden" || frame?.case?.has_golden)
      .map(([value, label]) => ({ value, label, disabled: !offered[value] })));
  }

  /**
   * @param {number} index
   * @param {Query} query
   * @returns {AskedPicture[]}
   */
  askForRival(index, query) {
    const { api } = this.model;
    const [rival, before] = this.rival().split(" ");
    api.cancel("rival");
    if (rival === "golden") {
      const call = this.model.frame?.case?.call;
      if (call !== this.goldenCall) this.golden = null;
      this.goldenCall = call;
      this.golden = this.golden?.catch(() => api.ask("golden", "golden")) ?? api.ask("golden", "golden");
      return [{ label: "Golden", png: this.golden }];
    }
    if (rival === "before") {
      const png = api.ask("rival", `renders/${before}/image`, { ...query, view: "drawn", selected: null });
      return [{ label: `After render ${before}`, png }];
    }
    if (rival !== "original") return [];
    return [{ label: "No experiments", png: api.ask("rival", `renders/${index}/image`, { ...query, experiments: 0 }) }];
  }

  async showPictures() {
    const { model, viewer } = this;
    const question = this.question();
    if (!question) {
      await showAnswers(viewer, []);
      viewer.trouble.textContent = model.render ? "This render has no render target." : "This frame draws nothing.";
      return this.catchUp();
    }
    const { index, query } = question;
    model.interruptMeasuring();
    const png = model.api.ask("picture", `renders/${index}/image`, query);
    const pictures = [
      ...this.askForRival(index, query),
      { label: `${model.renders[index].crashes ? "Before" : "After"} render ${index}`,
        legend: TargetView.VIEWS[query.view].legend, png },
    ];
    if (model.choice.diff && pictures.length === 2) {
      pictures.push({ label: "Diff", legend: "blue is small, red to yellow is large",
        png: differencePicture(pictures.map((picture) => picture.png)) });
    }
    this.shown = showAnswers(viewer, pictures, this.overlays());
    const { scene } = viewer;
    await this.shown;
    if (viewer.scene !== scene) return;
    this.markPixel();
    viewer.setOverlays(this.overlays());  // A verdict may have come in the meantime.
    if (model.trouble?.topic !== "picture") this.catchUp();
  }

  /** The questions that can wait until the picture is there, since the server answers one at a time. */
  async catchUp() {
    const { model } = this;
    if (this.judgedRevision !== model.revision) await this.showVerdict();
    await model.catchUp();
  }

  overlays() {
    const gate = this.model.frame?.case?.gate;
    return gate && this.rival() === "golden" ? overlaysOf(gate, this.patches) : [];
  }

  async showVerdict() {
    const { api, frame, goldenRender, revision } = this.model;
    this.judgedRevision = revision;
    this.patches = [];
    api.cancel("verdict");
    if (frame?.crash) return fill(this.verdict, element("b", { class: "bad" }, `Stops in call ${frame.crash.call}`));
    if (!goldenRender) return fill(this.verdict);
    try {
      /** @type {Verdict} */
      const { ssim, passed, message, regions } = await api.ask("verdict", `renders/${goldenRender.index}/verdict`);
      this.patches = regions;
      fill(this.verdict,
        element("b", { class: passed ? "good" : "bad", title: message },
          passed ? "Passes" : "Fails", ssim !== null && `, SSIM ${ssimText(ssim)}`),
        regions.length > 0 && button("Find the draw", "Select the last render to change the next patch (g)",
          () => this.findDraw()));
    } catch (thrown) {
      const { isDropped, message } = ApiError.from(thrown);
      if (isDropped) return;
      fill(this.verdict, element("b", { class: "warn", title: message }, "No verdict"));
    }
    this.viewer.setOverlays(this.overlays());
  }

  /** Goes to the next patch, and selects the last render that changed its worst pixel. */
  async findDraw() {
    const { model, viewer } = this;
    const final = model.goldenRender;
    if (!final || this.patches.length === 0) return;
    const patch = this.patches[this.patchesVisited++ % this.patches.length];
    model.choose({ ...model.selection(final.index), view: "drawn", attachment: "", against: "golden", end: false });
    await this.shown;
    const pixel = viewer.worstPixelIn(patch);
    viewer.camera.closeIn(patch);
    viewer.pick(pixel);
    await model.attempt("The pixel's history cannot be had", async () => {
      /** @type {{changes: PixelChange[]}} */
      const { changes } = await model.api.ask("find", `renders/${final.index}/pixel`, { ...pixel });
      const last = changes.filter(({ index }) => index <= final.index).at(-1);
      if (last) model.select(last.index);
    });
  }

  markPixel() {
    const { pixel } = this.model.choice;
    if (pixel && this.viewer.holds(pixel) && !this.viewer.marked) this.viewer.mark(pixel);
  }
}
