// The state that a render ran with. A change to a uniform or to the pipeline is an experiment on the selected renders.
/// <reference path="small_panels.js" />
"use strict";

/**
 * A field for numbers, which Enter or leaving it hands in.
 * @param {number[]} values
 * @param {number} perLine
 * @param {(values: number[]) => void} onChange
 */
function numbersField(values, perLine, onChange) {
  const lines = Array.from({ length: Math.ceil(values.length / perLine) },
    (_, line) => valueText(values.slice(line * perLine, (line + 1) * perLine)));
  const field = element("textarea", { rows: String(lines.length), spellcheck: "false", wrap: "off" }, lines.join("\n"));
  let sent = field.value;
  const handIn = () => {
    const typed = field.value.split(/[\s,]+/).filter(Boolean).map(Number);
    const isSound = typed.length === values.length && typed.every(Number.isFinite);
    if (field.value === sent) return;
    field.setCustomValidity(isSound ? "" : `This takes ${countOf(values.length, "number")}.`);
    if (!field.reportValidity()) return;
    sent = field.value;
    onChange(typed);
  };
  field.addEventListener("input", () => field.setCustomValidity(""));
  field.addEventListener("change", handIn);
  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape") field.value = sent;
    if (event.key !== "Enter") return;
    event.preventDefault();
    handIn();
  });
  return field;
}

/**
 * @param {boolean[]} values
 * @param {(values: boolean[]) => void} onChange
 */
function switchesField(values, onChange) {
  const boxes = values.map((checked) => Object.assign(element("input", { type: "checkbox" }), { checked }));
  for (const box of boxes) box.addEventListener("change", () => onChange(boxes.map(({ checked }) => checked)));
  return boxes;
}

/**
 * The controls that suit a value.
 * @param {{value: StateValue, choices?: string[], type?: string}} state
 * @param {(value: StateValue) => void} onChange
 * @returns {HTMLElement[]}
 */
function valueControls({ value, choices, type = "" }, onChange) {
  if (typeof value === "string") {
    const offered = [...new Set([...choices ?? [], value])].map((each) => ({ value: each, label: each }));
    return [offerChoices(dropDown("", onChange), value, offered)];
  }
  const parts = [value].flat();
  const hand = (/** @type {(number | boolean)[]} */ now) => onChange(Array.isArray(value) ? now : now[0]);
  if (typeof parts[0] === "boolean") return switchesField(parts.map(Boolean), hand);
  // A line is a column of a matrix, as GL stores it.
  const [, rows = 4] = type.match(/MAT(?:\dx)?(\d)/) ?? [];
  return [numbersField(/** @type {number[]} */ (parts), Number(rows), hand)];
}

/** @param {RenderState["fixed_function"]} state */
function fixedFunctionGroups(state) {
  const textOf = (/** @type {StateValue} */ value) => (Array.isArray(value) && value.length === 16
    ? [0, 4, 8, 12].map((start) => valueText(value.slice(start, start + 4))).join("\n") : valueText(value));
  return Object.entries(state).map(([group, { enabled, ...values }]) => {
    const isOff = enabled === false || (/^light_|material$/.test(group) && state.lighting.enabled === false);
    return element("details", isOff ? {} : { open: "" },
      element("summary", {}, inWords(group), isOff && element("span", { class: "faint" }, " off")),
      factTable([], Object.entries(values).map(([name, value]) => [inWords(name), element("pre", {}, textOf(value))])));
  });
}

/** @type {(model: FrameModel) => Panel} */
function statePanel(model) {
  const { experimenter } = model;
  /** @type {(kind: "uniform" | "state", name: string, state: Parameters<typeof valueControls>[0]) => Child} */
  const editable = (kind, name, state) => {
    const inForce = experimenter.inForce(kind, name);
    const controls = valueControls({ ...state, value: inForce.at(-1)?.value ?? state.value }, async (value) => {
      if (!await experimenter.tryOut({ kind, name, value })) model.revise();
    });
    controls.forEach((control, place) => control.setAttribute("aria-label", place > 0 ? `${name} ${place}` : name));
    return element("div", { class: inForce.length > 0 ? "row edited" : "row" }, ...controls,
      inForce.length > 0 && button("↶", `Undo the change to ${name}`,
        () => experimenter.undo((all) => all.filter((each) => each.kind === kind && each.name === name),
          model.choice.selected)));
  };

  /** @param {RenderState["pipeline"]} pipeline */
  const pipelineGroups = (pipeline) => {
    const groups = groupBy(Object.entries(pipeline), ([name]) => name.split(".")[0]);
    return [...groups].map(([group, entries]) => {
      const isOn = pipeline[`${group}.enabled`]?.value;
      const isEdited = entries.some(([name]) => experimenter.inForce("state", name).length > 0);
      return element("details", isOn !== false || isEdited ? { open: "" } : {},
        element("summary", {}, group, isOn === false && element("span", { class: "faint" }, " off")),
        factTable([], entries.map(([name, state]) =>
          [inWords(name.slice(group.length + 1)), editable("state", name, state)])));
    });
  };

  return {
    title: "State",
    inputs: () => [model.render, model.choice.draw, model.revision],
    async build() {
      /** @type {RenderState} */
      const { uniforms, blocks, inputs, pipeline, fixed_function: fixed, list_draws: draws } =
        await askOfRender(model, "state");
      const short = (/** @type {string} */ name) => name.replace("GL_", "").toLowerCase();
      return [
        drawChoice(model, draws),
        panelSection("Uniforms", factTable([], uniforms.map((uniform) => [
          element("span", {}, uniform.name, " ", element("small", { class: "faint" }, short(uniform.type))),
          editable("uniform", uniform.name, uniform)]))),
        panelSection("Blocks", factTable(["Name", "Binding", "Buffer", "Offset", "Size"], blocks.map((block) =>
          [block.name, block.binding, block.buffer, block.offset, block.size].map(String)))),
        panelSection("Vertex inputs", factTable(["Name", "Format", "Buffer", "Offset", "Stride", "Divisor"],
          inputs.map((input) => [
            [input.location, input.name].join(" "),
            ...input.enabled ? [
              `${input.size} × ${short(input.type)}${input.normalized ? ", normalized" : ""}`,
              ...[input.buffer || "client", input.offset, input.stride, input.divisor].map((each) => `${each ?? ""}`),
            ] : ["constant"],
          ]))),
        panelSection("Fixed function",
          Object.keys(fixed).length > 0 && element("div", { class: "fixed" }, ...fixedFunctionGroups(fixed))),
        panelSection("Pipeline", element("div", { class: "pipeline" }, ...pipelineGroups(pipeline))),
      ];
    },
  };
}
