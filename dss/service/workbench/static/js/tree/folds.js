// Which nodes of a tree are open, and where that puts them: from left to right, with a row for each leaf.
// Nothing recurses, since a tree may be thousands of levels deep.

import { sum } from "../classes.js";

export const HEIGHT = 52;
export const ELBOW = 22;
const ROW = 62;
const REACH = 400;

/** The pixels that a text takes in one of the style sheet's fonts, up to `most`. A longer one is cut short. */
function ruler(font, most) {
  const context = Object.assign(document.createElement("canvas").getContext("2d"), {
    font: `${font} system-ui, sans-serif`,
  });
  const known = new Map();
  return (text) => {
    if (!known.has(text)) known.set(text, Math.min(Math.ceil(context.measureText(text ?? "").width) + 3, most));
    return known.get(text);
  };
}

const [titleRoom, remarkRoom, branchRoom] = [ruler("600 14px", 190), ruler("11.5px", 170), ruler("600 13px", 170)];

export class Folds {
  #open = new Set();
  #grown = null;

  /** Each of the `nodes` comes before its children. */
  constructor(nodes) {
    Object.assign(this, { nodes, parents: [], depths: [0], leaves: nodes.map((node) => (node.children ? 0 : 1)) });
    this.widths = nodes.map(
      (node) => 26 + Math.max(titleRoom(node.input ?? node.outcome), remarkRoom(node.remark ?? node.rule), 80),
    );
    this.lefts = [0];
    nodes.forEach(({ children = [] }, place) => {
      const labels = children.reduce((most, child) => Math.max(most, branchRoom(nodes[child].branch)), 24);
      for (const child of children) {
        [this.parents[child], this.depths[child]] = [place, this.depths[place] + 1];
        this.lefts[child] = this.right(place) + ELBOW + labels + 13;
      }
    });
    for (let place = nodes.length - 1; place > 0; place--) this.leaves[this.parents[place]] += this.leaves[place];
  }

  /** "leaf", "open", "shut" or, during the growth, "waiting". A branch that no case took is never grown. */
  state(place) {
    if (this.#grown && !this.#grown.has(place) && this.#weight(place)) return "waiting";
    return !this.nodes[place].children ? "leaf" : this.#open.has(place) ? "open" : "shut";
  }

  children(place) {
    return this.state(place) === "open" ? this.nodes[place].children : [];
  }

  right(place) {
    return this.lefts[place] + this.widths[place];
  }

  /** From the root down. */
  pathTo(place) {
    const path = [];
    for (let at = place; at !== undefined; at = this.parents[at]) path.push(at);
    return path.reverse();
  }

  toggle(place) {
    if (!this.#open.delete(place)) this.#open.add(place);
    this.#layOut();
  }

  reveal(place) {
    for (const above of this.pathTo(place).slice(0, -1)) this.#open.add(above);
    this.#layOut();
  }

  openOnly(places) {
    this.#open = new Set(places);
    this.#layOut();
  }

  /** Open the root, and then the nodes with the most cases while they fit in so many `rows` and that `width`. */
  openHeaviest(rows, width) {
    const [open, waiting] = [[], [0]];
    for (let shown = 1; waiting.length && (shown < rows || !open.length);) {
      const place = waiting.sort((a, b) => this.#weight(a) - this.#weight(b) || b - a).pop();
      const children = this.nodes[place].children ?? [];
      if (place && (shown + children.length - 1 > rows || children.some((child) => this.right(child) > width)))
        continue;
      open.push(place);
      shown += children.length - 1;
      for (const child of children) if (this.nodes[child].children) waiting.push(child);
    }
    this.openOnly(open);
  }

  /** Only the last of these grown `places` is sure to be open, so that a large tree stays readable. */
  grow(places) {
    this.#grown = places && new Set(places);
    if (places) this.#open = new Set(places.length <= 12 ? places : this.pathTo(places.at(-1)));
    this.#layOut();
  }

  /** `y` is the middle of the node. */
  box(place) {
    return { x: this.lefts[place], y: this.middles[place], width: this.widths[place], height: HEIGHT };
  }

  /** The `y` of each node in sight, and of the one to `keep`. A test slides along its rows to stay in sight. */
  inSight({ top, bottom, left, right }, keep) {
    const heights = new Map();
    for (const place of this.order) {
      const [x, first, last] = [this.lefts[place], this.firsts[place], this.lasts[place]];
      const seen = last > top - ROW && first < bottom + ROW && x > left - REACH && x < right + REACH;
      const wanted = Math.min(Math.max(this.middles[place], top + ROW / 2), bottom - ROW / 2);
      if (seen || place === keep) heights.set(place, Math.min(Math.max(wanted, first), last));
    }
    return heights;
  }

  #weight(place) {
    const { cases, weights } = this.nodes[place];
    return cases ?? sum(Object.values(weights));
  }

  #layOut() {
    const [order, pending] = [[], [0]];
    const [middles, firsts, lasts] = [0, 1, 2].map(() => new Float64Array(this.nodes.length));
    let [rows, width] = [0, 0];
    while (pending.length) {
      const place = pending.pop();
      const children = this.children(place);
      order.push(place);
      for (const child of children.toReversed()) pending.push(child);
      if (!children.length) middles[place] = firsts[place] = lasts[place] = (rows++ + 0.5) * ROW;
      width = Math.max(width, this.right(place));
    }
    for (const place of order.toReversed()) {
      const children = this.children(place);
      if (!children.length) continue;
      [firsts[place], lasts[place]] = [firsts[children[0]], lasts[children.at(-1)]];
      middles[place] = (middles[children[0]] + middles[children.at(-1)]) / 2;
    }
    Object.assign(this, { order, middles, firsts, lasts, size: { width: width + 24, height: rows * ROW } });
  }
}
