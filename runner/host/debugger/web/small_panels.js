// The sidebar's simpler panels: the driver's IR, pixel history, experiments, and the frame's facts.
/// <reference path="controls.js" />
/// <reference path="cost_table.js" />
/// <reference path="model.js" />
/// <reference path="header.js" />
"use strict";

/**
 * @typedef {object} Panel
 * @property {string} title
 * @property {boolean} [isOfFrame] It can be shown without a render.
 * @property {() => unknown[]} inputs It is built again when one of these changes.
 * @property {() => Promise<Child[]>} build Asks under the topic "panel".
 */

/**
 * @param {FrameModel} model
 * @param {string} route
 * @param {Query} query
 */
function askOfRender(model, route, query = {}) {
  return model.api.ask("panel", `renders/${model.choice.render}/${route}`, { draw: model.choice.draw, ...query });
}

/**
 * Chooses the draw of the render's display list that the panels are about. Nothing for a render without one.
 * @param {FrameModel} model
 * @param {ListedDraw[]} draws
 */
function drawChoice(model, draws) {
  const choices = draws.map(({ summary }, place) =>
    ({ value: String(place), label: `Draw ${place} of the list: ${shortSummary(summary).join(" ")}` }));
  const list = dropDown("Draw of the list", (draw) => model.choose({ draw: Number(draw) }));
  return draws.length > 0 && element("div", { class: "row draw-choice" },
    offerChoices(list, String(model.choice.draw), choices),
    element("span", { class: "faint" }, countOf(draws.length, "draw")));
}

/** @type {(model: FrameModel) => Panel} */
const irPanel = (model) => ({
  title: "IR",
  inputs: () => [model.render, model.revision],
  async build() {
    /** @type {{listings: {title: string, text: string}[]}} */
    const { listings } = await askOfRender(model, "ir");
    if (listings.length === 0) return [remark("The driver printed nothing for this render's shaders.")];
    return listings.map(({ title, text }) => element("details", { open: "" },
      element("summary", {}, title), element("pre", { class: "listing", tabindex: "0" }, text)));
  },
});

/**
 * @param {number[]} values
 * @param {Attachment} attachment
 */
function pixelValues(values, { name, format }) {
  const swatch = element("span", { class: "viewer-swatch" });
  const scale = /\dF(_|$)/.test(format) || !values.every(Number.isInteger) ? 255 : 1;
  swatch.style.background = `rgb(${[0, 1, 2].map((channel) => (values[channel] ?? 0) * scale).join(" ")})`;
  return element("code", {}, name.startsWith("color") && swatch, valueText(values));
}

/** @type {(model: FrameModel) => Panel} */
function pixelPanel(model) {
  /** @type {Map<number, HTMLElement>} */
  const lines = new Map();
  const markCurrent = () => {
    for (const [index, line] of lines) line.setAttribute("aria-current", String(index === model.choice.render));
  };
  model.watch(() => [model.render], markCurrent);
  return {
    title: "Pixel",
    inputs: () => [model.choice.pixel, model.render?.target, model.attachment?.name, model.revision],
    async build() {
      const { attachment, choice: { pixel } } = model;
      if (!pixel || !attachment) return [remark("Click a pixel to see which renders changed it.")];
      /** @type {{changes: PixelChange[]}} */
      const { changes } = await askOfRender(model, "pixel", { ...pixel, attachment: attachment.name });
      lines.clear();
      for (const { index, call, function: name, before, after } of changes) {
        const line = button("", "Select this render", () => model.select(index));
        line.className = "change";
        fill(line, element("b", {}, String(index)),
          element("span", {}, name, element("span", { class: "faint" }, ` call ${call}`),
            ...model.renders[index].groups.map((group) => element("span", { class: "tag" }, group))),
          element("span", {}, pixelValues(before, attachment), " → ", pixelValues(after, attachment)));
        lines.set(index, line);
      }
      markCurrent();
      return [panelSection(`Pixel ${pixel.x}, ${pixel.y} of ${attachment.name}`,
        changes.length > 0 ? element("div", {}, ...lines.values()) : remark("No render of this frame changed it."))];
    },
  };
}

/** @type {(model: FrameModel) => Panel} */
const experimentsPanel = (model) => ({
  title: "Experiments",
  isOfFrame: true,
  inputs: () => [model.experiments, model.metrics, model.metricsNote, model.choice.selected],
  async build() {
    const lines = model.experiments.map((experiment) => [
      experimentText(experiment),
      button(rendersText(experiment.renders), "Select them", () => model.selectAll(experiment.renders)),
      singleButton("Undo", "Undo this experiment", () =>
        model.experimenter.undo((inForce) => inForce.filter(({ id }) => id === experiment.id))),
    ]);
    const { selected } = model.choice;
    return [
      factTable(["Experiment", "On", ""], lines) || remark("None yet. Switch the selected renders off or give them a " +
        "flat shader, edit a shader under Shaders, or change a value under State."),
      model.render && panelSection("Cost", costTable(model, rendersText(selected), selected)),
    ];
  },
});

/** @type {(model: FrameModel) => Panel} */
const framePanel = (model) => ({
  title: "Frame",
  isOfFrame: true,
  inputs: () => [model.frame],
  async build() {
    const { frame, renders } = model;
    if (!frame) return [];
    const placeOf = (/** @type {number | null} */ call) => {
      const render = call !== null && call >= frame.first_call && renders.find((each) => each.call >= call);
      return render ? button(String(call), "Select its render", () => model.select(render.index)) : String(call ?? "");
    };
    return [
      factTable([], [
        ["Trace", frame.trace],
        ["Calls", `${frame.first_call} to ${frame.last_call}`],
        ["Renderer", frame.driver.renderer],
        ["Vendor", frame.driver.vendor],
        ["Version", frame.driver.version],
        ["Earlier frames", frame.fast_forwarded ? "fast-forwarded" : "replayed in full"],
        ["Full replay", frame.full_replay_check ? FrameHeader.checkWords(frame).join(": ") : "not needed"],
        ["Re-runs", [frame.reruns, frame.rerun_note].filter(Boolean).join(": ")],
      ]),
      panelSection("Messages", factTable(["Call", "Message", "Times"], frame.messages.map((message) => [
        placeOf(message.call), element("pre", {}, `${message.function} ${message.text}`), countText(message.count)]))),
    ];
  },
});
