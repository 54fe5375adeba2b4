// A decision tree that zooms, pans and folds. Only the nodes in sight are in the page, so its size does not matter.
//
// To show a served rule set's tree and light one case's path, link css/tree-view.css, and then:
//
//   const view = new TreeView(element);       // sets its height from --tree-height; takes { onselect(place) } too
//   await view.showCase(decision.ruleset, decision.version, input);
//
// The service works out the path, and an unknown input lights every branch that the case may take. The tree is
// fetched once for each version. An ApiError comes through, such as "tree-too-large". For any other tree, pass the
// API's document to `show`, and places in its `nodes` to `light` and `select`.

import { get, path, post } from "../api.js";
import { colourOf, inWords, legend, stacked } from "../classes.js";
import { fill, h, svg } from "../dom.js";
import { counted } from "../format.js";
import { inTurn } from "../latest.js";
import { Camera } from "./camera.js";
import { ELBOW, Folds, HEIGHT } from "./folds.js";

// Below this scale, the labels are too small to read at a glance.
const READABLE = 0.72;
let views = 0;

export const titleOf = (node) => node.input ?? node.outcome ?? "no rule";

export class TreeView {
  #id = `tree-${++views}`;
  #drawn = new Map();
  #lit = new Set();
  #frame;
  #version;

  constructor(element, { onselect = () => {} } = {}) {
    this.onselect = onselect;
    this.lines = svg("path");
    this.litLines = svg("path", { class: "lit" });
    this.world = h("div", { class: "tree-world" }, svg("svg", { "aria-hidden": true }, this.lines, this.litLines));
    const help = h(
      "p",
      { class: "tree-help muted", id: `${this.#id}-help` },
      "Drag to move; pinch or Ctrl+scroll to zoom. Keys: arrows to walk and fold, Shift+arrows to move, + − 0 to zoom.",
    );
    this.port = h(
      "div",
      { class: "tree-port", role: "tree", tabindex: 0, "aria-label": "Decision tree", "aria-describedby": help.id },
      this.world,
    );
    this.legend = h("div");
    this.camera = new Camera(this.port, () => this.#redraw());
    const tool = (text, label, onclick) =>
      h("button", { type: "button", class: "small", "aria-label": label, title: label, onclick }, text);
    const refold = (all) => () => {
      this.folds.openOnly(all ? this.nodes.keys() : [0]);
      this.fit(READABLE / 2);
    };
    const tools = [
      tool("Unfold all", null, refold(true)),
      tool("Fold all", null, refold(false)),
      tool("−", "Zoom out", () => this.camera.zoom(1 / 1.3)),
      tool("+", "Zoom in", () => this.camera.zoom(1.3)),
      tool("Fit", null, () => this.fit()),
    ];
    fill(
      element,
      h(
        "div",
        { class: "tree-view" },
        h("div", { class: "tree-tools" }, this.legend, h("div", { class: "row" }, tools)),
        this.port,
        help,
      ),
    );
    this.port.onkeydown = (event) => this.#press(event);
    this.port.onclick = (event) => this.#click(event);
  }

  show({ nodes, classes }) {
    Object.assign(this, { nodes, classes, folds: new Folds(nodes), selected: null });
    this.#lit = new Set();
    this.#version = null;
    for (const { element } of this.#drawn.values()) element.remove();
    this.#drawn.clear();
    const unlisted = Object.keys(nodes[0].weights).some((label) => !classes.includes(label));
    fill(this.legend, legend(unlisted ? [...classes, "others"] : classes));
    this.folds.openHeaviest(11, Math.max(this.port.clientWidth - 40, 500) / READABLE);
    this.fit(READABLE);
  }

  showCase = inTurn(async (signal, name, version, input) => {
    if (this.#version !== version) {
      this.show(await get(path`/v1/rulesets/${name}/tree`, { query: { version } }));
      this.#version = version;
    }
    const { nodes } = await post(path`/v1/rulesets/${name}/tree/path`, { query: { version }, json: { input } });
    if (!signal.aborted) this.light(nodes);
  });

  /** Mark these nodes, parents first, and fold the others. */
  light(places) {
    this.#lit = new Set(places);
    this.folds.openOnly(this.nodes.length <= 30 ? this.nodes.keys() : places.slice(0, 200));
    this.fit(READABLE);
    const end = places.find((place) => !this.folds.children(place).length);
    if (end !== undefined) this.camera.include(this.folds.box(end));
  }

  /** Mark one node, and bring it into sight. */
  select(place) {
    this.selected = place;
    this.folds.reveal(place);
    this.camera.include(this.folds.box(place));
  }

  /** Show the tree as it was when only these nodes had been grown. Null shows all of it. */
  grow(places) {
    this.folds.grow(places);
    if (places) this.fit(READABLE);
    this.#redraw();
  }

  fit(least) {
    this.camera.fit(this.folds.size, this.folds.box(0), least);
  }

  #choose(place) {
    if (place === undefined) return;
    this.select(place);
    this.onselect(place);
  }

  #toggle(place) {
    const before = this.folds.box(place).y;
    this.folds.toggle(place);
    // The node stays under the pointer.
    this.camera.pan(0, (before - this.folds.box(place).y) * this.camera.scale);
    const [first] = this.folds.children(place);
    if (first !== undefined) this.camera.include({ ...this.folds.box(first), y: this.folds.box(place).y });
  }

  #click({ target }) {
    const place = Number(target.closest("[data-place]")?.dataset.place);
    if (Number.isNaN(place) || this.camera.dragged) return;
    if (target.closest(".tree-fold")) this.#toggle(place);
    else this.#choose(place);
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.folds) return;
    const { folds, camera } = this;
    const at = folds.order.includes(this.selected) ? this.selected : undefined;
    const walk = (steps) => this.#choose(folds.order[at === undefined ? 0 : folds.order.indexOf(at) + steps]);
    const open = at !== undefined && folds.children(at).length > 0;
    const moves = { ArrowUp: [0, 120], ArrowDown: [0, -120], ArrowLeft: [120, 0], ArrowRight: [-120, 0] };
    const toggle = () => (at === undefined ? walk(0) : this.#toggle(at));
    const actions = {
      ArrowUp: () => walk(-1),
      ArrowDown: () => walk(1),
      ArrowRight: () => (open ? walk(1) : toggle()),
      ArrowLeft: () => (open ? toggle() : this.#choose(folds.parents[at])),
      Home: () => this.#choose(0),
      End: () => this.#choose(folds.order.at(-1)),
      Enter: toggle,
      " ": toggle,
      "+": () => camera.zoom(1.3),
      "=": () => camera.zoom(1.3),
      "-": () => camera.zoom(1 / 1.3),
      0: () => this.fit(),
    };
    if (event.shiftKey && event.key in moves) camera.pan(...moves[event.key]);
    else if (event.key in actions) actions[event.key]();
    else return;
    event.preventDefault();
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    if (this.folds) this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { folds, camera } = this;
    const sight = camera.sight;
    const heights = folds.inSight(sight, this.selected);
    const lit = this.#lit.size ? this.#lit : new Set(this.selected === null ? [] : folds.pathTo(this.selected));
    const [lines, litLines] = [[], []];
    const yOf = (place) =>
      heights.get(place) ?? Math.min(Math.max(folds.box(place).y, sight.top - HEIGHT), sight.bottom + HEIGHT);
    for (const [place, y] of heights) {
      const [{ x }, parent, children] = [folds.box(place), folds.parents[place], folds.children(place)];
      // Branches that lead out of sight show as the trunk that they leave from.
      if (children.length)
        lines.push(`M${folds.right(place)} ${y}h${ELBOW}V${yOf(children[0])}V${yOf(children.at(-1))}`);
      if (place) (lit.has(place) ? litLines : lines).push(`M${folds.right(parent)} ${yOf(parent)}h${ELBOW}V${y}H${x}`);
      this.#place(place, x, y, lit.has(place));
    }
    for (const [place, { element }] of this.#drawn) {
      if (!heights.has(place)) {
        element.remove();
        this.#drawn.delete(place);
      }
    }
    this.lines.setAttribute("d", lines.join(""));
    this.litLines.setAttribute("d", litLines.join(""));
    this.world.style.transform = camera.transform;
    this.world.classList.toggle("has-path", this.#lit.size > 0);
    if (heights.has(this.selected)) this.port.setAttribute("aria-activedescendant", `${this.#id}-${this.selected}`);
    else this.port.removeAttribute("aria-activedescendant");
  }

  /** Elements are kept while in sight, since a touch ends when its target leaves the page. */
  #place(place, x, y, lit) {
    const state = this.folds.state(place);
    if (this.#drawn.get(place)?.state !== state) {
      this.#drawn.get(place)?.element.remove();
      this.#drawn.set(place, { state, element: this.world.appendChild(this.#node(place, state)) });
    }
    const { element } = this.#drawn.get(place);
    element.style.translate = `${x}px ${y - HEIGHT / 2}px`;
    element.classList.toggle("lit", lit);
    element.ariaSelected = place === this.selected;
    element.ariaCurrent = this.#lit.has(place) ? "step" : null;
  }

  #node(place, state) {
    const node = this.nodes[place];
    const weights = Object.entries(node.weights);
    const title = state === "waiting" ? "?" : titleOf(node);
    const leaves = counted(this.folds.leaves[place], "leaf", "leaves");
    const remark = state === "waiting" ? "not grown yet" : (node.remark ?? node.rule ?? (node.children ? leaves : ""));
    const label = [
      place ? node.condition : "All cases",
      node.children && state !== "waiting" ? `tests ${title}` : title,
      remark,
    ]
      .filter(Boolean)
      .join("; ");
    const expanded = { open: true, shut: false }[state];
    const outcome =
      state === "leaf" && this.classes.includes(node.outcome)
        ? { "--colour": colourOf(node.outcome, this.classes) }
        : null;
    const { x, width } = this.folds.box(place);
    const way = place ? x - this.folds.right(this.folds.parents[place]) - ELBOW : 0;
    const style = { width: `${width}px`, height: `${HEIGHT}px`, "--way": `${way}px`, ...outcome };
    return h(
      "div",
      {
        id: `${this.#id}-${place}`,
        class: `tree-node ${state}`,
        role: "treeitem",
        "data-place": place,
        "aria-level": this.folds.depths[place] + 1,
        "aria-expanded": expanded,
        "aria-label": label,
        title: `${label}\n${inWords(weights.slice(0, 20))}`.trim(),
        style,
      },
      place > 0 && h("span", { class: "tree-branch" }, node.branch),
      h("strong", {}, title),
      h("small", {}, remark),
      weights.length > 0 && stacked(weights, this.classes),
      expanded !== undefined &&
        h(
          "span",
          { class: "tree-fold", title: expanded ? "Fold" : `Unfold ${leaves}` },
          expanded ? "−" : `+${this.folds.leaves[place]}`,
        ),
    );
  }
}
