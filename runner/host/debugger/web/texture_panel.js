// The textures that a render has bound, with any level and layer of one of them in a viewer.
/// <reference path="small_panels.js" />
"use strict";

/** @implements {Panel} */
class TexturePanel {
  static FACES = ["+X", "−X", "+Y", "−Y", "+Z", "−Z"];
  title = "Textures";

  /** @param {FrameModel} model */
  constructor(model) {
    this.model = model;
    this.viewer = new PictureViewer();
    /** It stays from render to render, as far as the next one's textures allow. */
    this.wish = { unit: 0, target: "", level: 0, layer: 0, stretch: false, alpha: false };
    this.controls = element("div", {});
  }

  inputs() {
    return [this.model.render, this.model.choice.draw, this.model.revision];
  }

  async build() {
    /** @type {RenderState} */
    const { textures, list_draws: draws } = await askOfRender(this.model, "state");
    if (textures.length === 0) {
      const what = draws.length > 0 ? "draw" : "render";
      return [drawChoice(this.model, draws), remark(`This ${what} samples no textures.`)];
    }
    this.show(textures);
    return [element("div", { class: "column" }, drawChoice(this.model, draws), this.controls, this.viewer.root)];
  }

  /** @param {BoundTexture[]} textures */
  show(textures) {
    const { wish } = this;
    const change = (/** @type {Partial<typeof wish>} */ changes) => {
      Object.assign(wish, changes);
      keepingFocus(this.controls, () => this.show(textures));
    };
    const texture = textures.find(({ unit, target }) => unit === wish.unit && target === wish.target) ?? textures[0];
    const size = texture.levels.find(({ level }) => level === wish.level) ?? texture.levels[0];
    const isCube = texture.target === "GL_TEXTURE_CUBE_MAP";
    const layerCount = isCube ? 6 : size?.depth ?? 1;
    const layer = Math.min(wish.layer, layerCount - 1);

    const levels = offerChoices(dropDown("Level", (level) => change({ level: Number(level) })), String(size?.level),
      texture.levels.map(({ level, width, height }) =>
        ({ value: String(level), label: `Level ${level}: ${width} × ${height}` })));
    const layers = offerChoices(dropDown("Layer", (each) => change({ layer: Number(each) })), String(layer),
      indicesBetween(0, layerCount - 1).map((each) =>
        ({ value: String(each), label: isCube ? `Face ${TexturePanel.FACES[each]}` : `Layer ${each}` })));
    const stretch = button("Stretch", "Spread the values from black to white",
      () => change({ stretch: !wish.stretch }));
    setPressed(stretch, wish.stretch);
    const alpha = button("Alpha", "Show the alpha channel in grey", () => change({ alpha: !wish.alpha }));
    setPressed(alpha, wish.alpha);
    fill(this.controls,
      ...textures.map((each) => {
        const line = TexturePanel.lineOf(each, () => change({ unit: each.unit, target: each.target }));
        line.setAttribute("aria-current", String(each === texture));
        return line;
      }),
      size && element("div", { class: "row" }, levels, layerCount > 1 && layers, stretch, alpha));

    const route = `renders/${this.model.choice.render}/textures/${texture.unit}/image`;
    showAnswers(this.viewer, size ? [{
      label: `Texture ${texture.texture}`,
      png: this.model.api.ask("texture", route,
        { draw: this.model.choice.draw, target: texture.target, level: size.level, layer, stretch: wish.stretch && 1,
          alpha: wish.alpha && 1 }),
    }] : []);
  }

  /**
   * @param {BoundTexture} bound
   * @param {() => void} action
   */
  static lineOf(bound, action) {
    const [base] = bound.levels;
    const contents = base
      ? `${base.width} × ${base.height} ${base.format}, ${countOf(bound.levels.length, "level")}` : "no image";
    const sampling = [bound.min_filter, bound.mag_filter, bound.wrap_s, bound.wrap_t].filter(Boolean).join(", ");
    const line = button("", `Unit ${bound.unit}, ${bound.target}`, action);
    line.className = "change";
    fill(line, element("b", {}, String(bound.unit)),
      element("span", {}, `${bound.target} ${bound.texture}: ${contents}`.replaceAll("GL_", "")),
      element("span", { class: "faint" }, sampling.replaceAll("GL_", "").toLowerCase()));
    return line;
  }
}
