// Classes: their colours, and their shares of some cases.

import { h } from "./dom.js";
import { number, percent } from "./format.js";
import { swatch } from "./parts.js";

/** A class that has no place among the `classes` is grey. */
export const colourOf = (label, classes) => `var(--class-${classes.includes(label) ? classes.indexOf(label) : 7})`;

export const legend = (classes) =>
  h(
    "ul",
    { class: "legend", "aria-label": "Classes" },
    classes.map((label) => h("li", {}, swatch(colourOf(label, classes)), label)),
  );

export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** `weights` are pairs of a class and its cases. */
export const inWords = (weights) =>
  weights
    .filter(([, weight]) => weight)
    .map(([label, weight]) => `${number(weight)} ${label}`)
    .join(", ");

/** One bar in the order of the legend, so that place tells the classes apart as well as colour. */
export function stacked(weights, classes) {
  const shown = new Map(weights);
  const others = sum(weights.filter(([label]) => !classes.includes(label)).map(([, weight]) => weight));
  const parts = [...classes.map((label) => [label, shown.get(label)]), [null, others]].filter(([, weight]) => weight);
  const total = sum(parts.map(([, weight]) => weight));
  const part = ([label, weight]) =>
    h("i", { style: { "--share": (100 * weight) / total, "--colour": colourOf(label, classes) } });
  return h("span", { class: "stacked", "aria-hidden": true }, parts.map(part));
}

/** The classes with their cases and shares, in the order of the bar or, of too many, the heaviest. */
export function classList(weights, classes, most = 8) {
  const total = sum(weights.map(([, weight]) => weight));
  const ranked = weights.filter(([, weight]) => weight);
  const place = ([label]) => (classes.includes(label) ? classes.indexOf(label) : classes.length);
  ranked.sort(ranked.length > most ? (a, b) => b[1] - a[1] : (a, b) => place(a) - place(b));
  const rest = ranked.slice(most);
  const item = (name, weight, colour) =>
    h(
      "li",
      {},
      h("span", {}, swatch(colour), name),
      h("span", { class: "number" }, number(weight)),
      h("span", { class: "number muted" }, percent(weight / total)),
    );
  const items = ranked.slice(0, most).map(([label, weight]) => item(label, weight, colourOf(label, classes)));
  if (rest.length)
    items.push(item(`${number(rest.length)} more`, sum(rest.map(([, weight]) => weight)), colourOf(null, classes)));
  return h("ul", { class: "class-list" }, items);
}
