// Which nodes of a tree are open, and where that puts them: a column for each level, and a row for each leaf.
// Nothing recurses, since a tree may be thousands of levels deep.

import { sum } from "../data/parts.js";

// The first three are also in css/tree-view.css.
export const WIDTH = 150;
export const HEIGHT = 52;
export const COLUMN = 290;
const ROW = 62;

export class Folds {
  #open = new Set();
  #grown = null;

  /** Each of the `nodes` comes before its children. */
  constructor(nodes) {
    Object.assign(this, { nodes, parents: [], depths: [0], leaves: nodes.map((node) => (node.children ? 0 : 1)) });
    nodes.forEach((node, place) => {
      for (const child of node.children ?? []) [this.parents[child], this.depths[child]] = [place, this.depths[place] + 1];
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

  /** Open the root, and then the nodes with the most cases while there are no more than so many `rows`. */
  openHeaviest(rows) {
    if (rows >= this.leaves[0]) return this.openOnly(this.nodes.keys());
    const [open, waiting] = [[], [0]];
    for (let shown = 1; waiting.length && (shown < rows || !open.length); ) {
      const place = waiting.sort((a, b) => this.#weight(a) - this.#weight(b) || b - a).pop();
      const children = this.nodes[place].children ?? [];
      if (place && (shown + children.length - 1 > rows || this.depths[place] > 3)) continue;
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
    return { x: this.depths[place] * COLUMN, y: this.middles[place], width: WIDTH, height: HEIGHT };
  }

  /** The `y` of each node in sight, and of the one to `keep`. A test slides along its rows to stay in sight. */
  inSight({ top, bottom, left, right }, keep) {
    const heights = new Map();
    for (const place of this.order) {
      const [x, first, last] = [this.depths[place] * COLUMN, this.firsts[place], this.lasts[place]];
      const seen = last > top - ROW && first < bottom + ROW && x > left - COLUMN && x < right + COLUMN;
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
    let [rows, deepest] = [0, 0];
    while (pending.length) {
      const place = pending.pop();
      const children = this.children(place);
      order.push(place);
      for (const child of children.toReversed()) pending.push(child);
      if (!children.length) middles[place] = firsts[place] = lasts[place] = (rows++ + 0.5) * ROW;
      deepest = Math.max(deepest, this.depths[place]);
    }
    for (const place of order.toReversed()) {
      const children = this.children(place);
      if (!children.length) continue;
      [firsts[place], lasts[place]] = [firsts[children[0]], lasts[children.at(-1)]];
      middles[place] = (middles[children[0]] + middles[children.at(-1)]) / 2;
    }
    Object.assign(this, { order, middles, firsts, lasts, size: { width: deepest * COLUMN + WIDTH + 24, height: rows * ROW } });
  }
}
