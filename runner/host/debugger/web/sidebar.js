// The current render's name, the quick experiments, and the panels. Only the panel in sight asks the server.
/// <reference path="calls_panel.js" />
/// <reference path="shader_panel.js" />
/// <reference path="state_panel.js" />
/// <reference path="texture_panel.js" />
"use strict";

class Sidebar {
  /** @param {FrameModel} model */
  constructor(model) {
    this.model = model;
    /** @type {Panel[]} */
    this.panels = [callsPanel(model), new ShaderPanel(model), irPanel(model), statePanel(model),
      new TexturePanel(model), pixelPanel(model), experimentsPanel(model), framePanel(model)];
    this.tabs = this.panels.map((panel) => button(panel.title, "", () => this.open(panel)));
    for (const tab of this.tabs) tab.setAttribute("role", "tab");
    const { experimenter } = model;
    this.heading = element("h2", {});
    this.toggles = {
      disable: singleButton("Switch off", "Leave the selected renders out (s)", () => experimenter.toggle("disable")),
      flat: singleButton("Flat", "Draw the selected renders in one colour (f)", () => experimenter.toggle("flat")),
    };
    this.body = element("div", { class: "panel", role: "tabpanel", tabindex: "0" });
    this.root = element("aside", {},
      element("div", { class: "bar" }, this.heading, this.toggles.disable, this.toggles.flat),
      element("div", { class: "tabs", role: "tablist" }, ...this.tabs), this.body);
    this.builds = 0;

    model.watch(() => [model.choice.selected, model.experiments], () => this.showHeading());
    model.watch(() => [this.panel(), model.renders, model.revision, ...this.panel().inputs()],
      () => model.frame && this.showPanel());
  }

  panel() {
    return this.panels.find(({ title }) => title.toLowerCase() === this.model.choice.tab) ?? this.panels[0];
  }

  /** @param {Panel} panel */
  open(panel) {
    this.model.choose({ tab: panel.title.toLowerCase() });
  }

  /** @param {number} step */
  step(step) {
    this.open(this.panels[(this.panels.indexOf(this.panel()) + step + this.panels.length) % this.panels.length]);
  }

  showHeading() {
    const { model } = this;
    const { render, choice: { selected } } = model;
    const facts = render && [
      `call ${render.call}`, render.program && `program ${render.program}`,
      render.crashes && "does not finish", selected.length > 1 && `${countText(selected.length)} selected`];
    fill(this.heading, render && `Render ${render.index} `,
      facts && element("span", { class: "faint" }, facts.filter(Boolean).join(" · ")));
    for (const kind of /** @type {const} */ (["disable", "flat"])) {
      this.toggles[kind].disabled = !render || render.crashes;
      setPressed(this.toggles[kind], model.experimenter.inForce(kind).length > 0);
    }
  }

  async showPanel() {
    const { body, model } = this;
    const panel = this.panel();
    const build = ++this.builds;
    this.tabs.forEach((tab, place) => tab.setAttribute("aria-selected", String(this.panels[place] === panel)));
    if (body.getAttribute("aria-label") !== panel.title) fill(body);
    body.setAttribute("aria-label", panel.title);
    body.setAttribute("aria-busy", "true");
    model.api.cancel("panel");
    const content = model.render || panel.isOfFrame
      ? await panel.build().catch((thrown) => [element("pre", { class: "bad" }, ApiError.from(thrown).message)])
      : [remark("This frame has no renders.")];
    if (build !== this.builds) return;
    keepingFocus(body, () => fill(body, ...content));
    body.setAttribute("aria-busy", "false");
  }
}
