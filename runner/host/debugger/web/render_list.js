// The frame's renders under their debug markers. Only the lines in sight are elements, so any length is quick.
/// <reference path="model.js" />
"use strict";

/** @typedef {{name: string, depth: number, closed: boolean}} Marker */
/** @typedef {{marker: Marker, members: number[]} | {render: Render}} ListLine `members` pass the filter. */

class RenderList {
  static LINE_HEIGHT = 24;

  /** @param {FrameModel} model */
  constructor(model) {
    this.model = model;
    /**
     * For each render, the markers around it, outermost first.
     * @type {Marker[][]}
     */
    this.markers = [];
    /** @type {ListLine[]} */
    this.lines = [];
    /**
     * The renders that pass the filter.
     * @type {number[]}
     */
    this.passing = [];

    this.filter = element("input", { type: "search", placeholder: "Filter  /", "aria-label": "Filter the renders" });
    this.filter.addEventListener("input", () => this.layOut());
    this.count = element("span", { class: "faint", role: "status" });
    this.sheet = element("div", { class: "sheet" });
    this.scroller = element("div", { class: "lines", tabindex: "0", role: "tree", "aria-label": "Renders",
      "aria-multiselectable": "true" }, this.sheet);
    this.root = element("nav", {}, element("div", { class: "bar" }, this.filter, this.count), this.scroller);
    this.scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.scroller);

    model.watch(() => [model.renders], () => this.findMarkers());
    model.watch(() => [model.renders, model.choice.render], () => this.reveal());
    model.watch(() => [model.choice.selected, model.experiments, model.metric, model.frame], () => this.draw());
  }

  findMarkers() {
    /** @type {Marker[]} */
    let open = [];
    this.markers = this.model.renders.map(({ groups }) => {
      let same = true;
      open = groups.map((name, depth) =>
        ((same &&= open[depth]?.name === name) ? open[depth] : { name, depth, closed: false }));
      return open;
    });
    this.layOut();
  }

  /** @param {Render} render */
  static searchTextOf({ summary, kind, groups, call, program, framebuffer }) {
    return [summary, kind, ...groups, `call:${call} program:${program} framebuffer:${framebuffer} `].join("\n")
      .toLowerCase();
  }

  layOut() {
    const { renders } = this.model;
    // "program:1" must not find program 12.
    const words = this.filter.value.toLowerCase().split(/\s+/).map((word) => word.replace(/^\w+:\d+$/, "$& "));
    const passing = renders.filter((render) => {
      const text = RenderList.searchTextOf(render);
      return words.every((word) => text.includes(word));
    });
    /** @type {Map<Marker, number[]>} */
    const membersOf = new Map();
    this.lines = [];
    for (const render of passing) {
      const inSight = this.markers[render.index].every((marker) => {
        const members = membersOf.get(marker) ?? [];
        if (members.push(render.index) === 1) this.lines.push({ marker, members });
        membersOf.set(marker, members);
        return !marker.closed;
      });
      if (inSight) this.lines.push({ render });
    }
    this.passing = passing.map(({ index }) => index);
    const total = countOf(renders.length, "render");
    this.count.textContent = passing.length < renders.length ? `${countText(passing.length)} of ${total}` : total;
    this.sheet.style.height = `${this.lines.length * RenderList.LINE_HEIGHT}px`;
    this.draw();
  }

  /**
   * Moves by this many of the renders that pass the filter. A closed marker counts as one.
   * @param {number} step
   * @param {boolean} extend
   */
  step(step, extend) {
    const stops = this.lines.flatMap((line) =>
      ("render" in line ? [line.render.index] : line.marker.closed ? line.members.slice(-1) : []));
    const { render } = this.model.choice;
    const ahead = step > 0 ? stops.filter((stop) => stop > render) : stops.filter((stop) => stop < render).reverse();
    if (ahead.length > 0) this.model.select(ahead[Math.min(Math.abs(step), ahead.length) - 1], { shiftKey: extend });
  }

  /** @param {boolean} close Closes the innermost open marker around the current render, or opens the closed one. */
  fold(close) {
    const around = this.markers[this.model.choice.render] ?? [];
    const closed = around.findIndex((marker) => marker.closed);
    const marker = close ? around[(closed < 0 ? around.length : closed) - 1] : around[closed];
    if (!marker) return;
    marker.closed = close;
    this.layOut();
    this.reveal();
  }

  /** @param {ListLine} line Whether it is the current render, or the closed marker that hides it. */
  isCurrent(line) {
    const { render } = this.model.choice;
    return "render" in line ? line.render.index === render : line.marker.closed && line.members.includes(render);
  }

  reveal() {
    const place = this.lines.findIndex((line) => this.isCurrent(line));
    const { scroller } = this;
    const top = place * RenderList.LINE_HEIGHT;
    const least = top + RenderList.LINE_HEIGHT - scroller.clientHeight;
    const nearest = clamp(scroller.scrollTop, least, top);
    const isFar = Math.abs(nearest - scroller.scrollTop) > 3 * RenderList.LINE_HEIGHT;
    if (place >= 0) scroller.scrollTop = isFar ? (least + top) / 2 : nearest;
    this.draw();
  }

  draw() {
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(0, Math.floor(scrollTop / RenderList.LINE_HEIGHT) - 4);
    const selected = new Set(this.model.choice.selected);
    const inSight = this.lines.slice(first, first + Math.ceil(clientHeight / RenderList.LINE_HEIGHT) + 8);
    this.sheet.style.paddingTop = `${first * RenderList.LINE_HEIGHT}px`;
    fill(this.sheet, ...inSight.map((line) => {
      const [members, depth] = "render" in line
        ? [[line.render.index], line.render.groups.length] : [line.members, line.marker.depth];
      const made = "render" in line ? this.renderLine(line.render) : this.markerLine(line.marker, members);
      const { metric } = this.model;
      if (metric) made.append(element("span", { class: "cost" }, metricText(metricSum(metric, members), metric.unit)));
      made.setAttribute("role", "treeitem");
      made.setAttribute("aria-level", String(depth + 1));
      made.setAttribute("aria-selected", String(members.every((index) => selected.has(index))));
      made.style.setProperty("--depth", String(Math.min(depth, 8)));
      if (this.isCurrent(line)) made.id = "current-line";
      return made;
    }));
    this.scroller.setAttribute("aria-activedescendant", "current-line");
  }

  /** @param {Render} render */
  renderLine(render) {
    const { index, call, summary, framebuffer } = render;
    const { model } = this;
    const experiments = model.experiments.filter(({ renders }) => renders.includes(index));
    const after = model.renders[index - 1]?.call ?? (model.frame?.first_call ?? 0) - 1;
    const messages = model.frame?.messages.filter((each) => each.call && each.call > after && each.call <= call);
    const tag = (/** @type {string} */ label, /** @type {string[]} */ titles, style = "") =>
      titles.length > 0 && element("span", { class: `tag ${style}`, title: titles.join("\n") }, label);
    const [name, values] = shortSummary(summary);
    const isOff = experiments.some(({ kind }) => kind === "disable");
    const line = element("div", { class: `line ${render.kind}${isOff ? " off" : ""}`, title: `${call} ${summary}` },
      element("span", { class: "index" }, String(index)),
      element("span", { class: "name" }, name, " ", element("span", { class: "faint" }, values)),
      render.crashes &&
        tag(model.frame?.crash?.kind === "timeout" ? "hangs" : "crashes", ["The driver does not finish it"], "bad"),
      tag("!", messages?.map(({ text }) => text) ?? [], "bad"),
      tag(isOff ? "off" : "edited", experiments.map(experimentText), "warn"),
      framebuffer !== 0 && tag(`fb ${framebuffer}`, [`Draws into framebuffer ${framebuffer}`]));
    // Not "click": the line may be replaced while the button is down.
    line.addEventListener("pointerdown", (event) => event.button === 0 && model.select(index, event));
    return line;
  }

  /**
   * @param {Marker} marker
   * @param {number[]} members
   */
  markerLine(marker, members) {
    const twisty = element("span", { class: "twisty" }, marker.closed ? "▸" : "▾");
    const line = element("div", { class: "line marker", title: marker.name, "aria-expanded": String(!marker.closed) },
      twisty, element("span", { class: "name" }, marker.name, " ",
        element("span", { class: "faint" }, countText(members.length))));
    line.addEventListener("pointerdown", ({ target }) => {
      if (target !== twisty) return this.model.selectAll(members);
      marker.closed = !marker.closed;
      this.layOut();
    });
    return line;
  }
}
