// The frame server's page: its parts, and the keys.
/// <reference path="header.js" />
/// <reference path="metrics_graph.js" />
/// <reference path="render_list.js" />
/// <reference path="sidebar.js" />
/// <reference path="target_view.js" />
"use strict";

class FramePage {
  /** @type {[string, string][]} */
  static KEYS = [
    ["j k ↓ ↑", "Next and previous render; with Shift, select more"],
    ["PgDn PgUp End Home", "Twenty renders on and back; the last and the first"],
    ["← →", "Close and open the marker"],
    ["/", "Filter the renders; Enter selects all that are left"],
    ["> <", "Next and previous frame"],
    ["v h", "Next view; highlight on and off"],
    ["e", "Show the target after its last render"],
    ["a m", "Next attachment; next metric"],
    ["c d", "Next picture to compare with; their difference"],
    ["g", "Find the draw: the last render to change the next patch"],
    ["i", "Move the focus to the picture and back"],
    ["Enter", "The history of the marked pixel"],
    ["] [", "Next and previous panel"],
    ["s f", "Switch the selected renders off; give them a flat shader"],
    ["u U", "Undo the last experiment; undo all"],
    ["Ctrl+Enter", "Apply the edited shader"],
    ["w", "Widen the panel, hide it, and back"],
    ["t", "Light or dark"],
    ["Esc", "Leave a field; dismiss the banner"],
  ];

  constructor() {
    const model = (this.model = new FrameModel());
    this.help = keyHelp({ Frame: FramePage.KEYS, Pictures: PictureViewer.KEYS });
    this.header = new FrameHeader(model, [
      button("Layout", "Widen the panel, hide it, and back (w)", () => this.stepLayout()),
      button("Theme", "Light or dark (t)", toggleTheme),
      button("Keys", "Keyboard shortcuts (?)", () => this.help.showModal())], () => this.retry());
    this.list = new RenderList(model);
    this.target = new TargetView(model);
    this.header.title.after(this.target.verdict);
    this.graph = new MetricsGraph(model);
    this.sidebar = new Sidebar(model);
    document.body.prepend(this.header.root, this.header.banner, this.list.root,
      element("main", {}, this.target.root, this.graph.root), this.sidebar.root, this.help);
    document.addEventListener("keydown", (event) => this.handleKey(event));
    this.address = new Address(model);
    this.address.read();
  }

  retry() {
    const again = this.model.trouble?.again;
    this.model.report(null);
    if (again) again();
    else if (this.model.frame) this.model.revise();
    else this.address.read();
  }

  stepLayout() {
    const layouts = ["", "panel", "picture"];
    const { dataset } = document.body;
    dataset.layout = layouts[(layouts.indexOf(dataset.layout ?? "") + 1) % layouts.length];
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (this.help.open || this.target.viewer.handleKey(event)) return;
    const action = isShortcut(event) ? this.moveOf(event) ?? this.actionOf(event) : this.fieldActionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** @param {KeyboardEvent} event */
  fieldActionOf({ key, target }) {
    const { filter, scroller } = this.list;
    const filtering = target === filter;
    if (key !== "Escape" && !(filtering && ["Enter", "ArrowDown"].includes(key))) return undefined;
    return () => {
      if (filtering && key === "Enter") this.model.selectAll(this.list.passing);
      if (filtering && key === "Escape") {
        filter.value = "";
        this.list.layOut();
        this.list.reveal();
      }
      scroller.focus();
    };
  }

  /** @param {KeyboardEvent} event */
  moveOf({ key, shiftKey, target }) {
    // In a panel, the keys that scroll still do.
    if (key.length > 1 && this.sidebar.body.contains(/** @type {Node} */ (target))) return undefined;
    if (key === "ArrowLeft" || key === "ArrowRight") return () => this.list.fold(key === "ArrowLeft");
    /** @type {Partial<Record<string, number>>} */
    const steps = {
      j: 1, J: 1, ArrowDown: 1, k: -1, K: -1, ArrowUp: -1, PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity,
    };
    const step = steps[key];
    return step === undefined ? undefined : () => this.list.step(step, shiftKey);
  }

  /** @param {KeyboardEvent} event */
  actionOf(event) {
    const { model, target } = this;
    const { stage, marked } = target.viewer;
    const isOnControl = event.target instanceof Element && event.target.matches("button, summary");
    /** @type {Partial<Record<string, () => unknown>>} */
    const actions = {
      "/": () => this.list.filter.select(),
      ">": () => this.header.step(1),
      "<": () => this.header.step(-1),
      v: () => target.stepView(1),
      V: () => target.stepView(-1),
      h: () => model.choose({ view: model.choice.view === "highlight" ? "drawn" : "highlight" }),
      e: () => target.toggle("end"),
      a: () => stepChoice(target.attachments),
      m: () => stepChoice(this.graph.names),
      c: () => stepChoice(target.rivals),
      d: () => target.toggle("diff"),
      g: () => target.findDraw(),
      i: () => (event.target === stage ? this.list.scroller : stage).focus(),
      Enter: marked && !isOnControl ? () => target.viewer.pick(marked) : undefined,
      "]": () => this.sidebar.step(1),
      "[": () => this.sidebar.step(-1),
      s: () => model.experimenter.toggle("disable"),
      f: () => model.experimenter.toggle("flat"),
      u: () => model.experimenter.undo((inForce) => inForce.slice(-1)),
      U: () => model.experimenter.undoAll(),
      w: () => this.stepLayout(),
      t: toggleTheme,
      Escape: () => model.report(null),
      "?": () => this.help.showModal(),
    };
    return actions[event.key];
  }
}

new FramePage();
