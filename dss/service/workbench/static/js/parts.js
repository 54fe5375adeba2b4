// The small parts that every view is made of. Their styles are in css/base.css.

import { $, fill, h } from "./dom.js";

/** `tone` is "info", "good", "warn" or "bad". */
export const notice = (tone, ...children) =>
  h(
    "div",
    { class: `notice ${tone}` },
    children.flat().map((each) => (typeof each === "string" ? h("p", {}, each) : each)),
  );

export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

export const swatch = (colour) => h("span", { class: "swatch", style: colour ? { "--colour": colour } : null });

export const bar = (share, colour) =>
  h("span", { class: "bar", "aria-hidden": true, style: { "--share": share, ...(colour && { "--colour": colour }) } });

/** `aside` stands opposite the title. */
export const card = (title, aside, ...children) =>
  h("section", { class: "card stack" }, h("div", { class: "row spread" }, h("h2", {}, title), aside), children);

/** One figure of a `dl.stats`. */
export const stat = (title, ...value) => h("div", {}, h("dt", {}, title), h("dd", {}, value));

let toastTimer;

/** Say briefly, to screen readers too, that something was done. */
export function announce(text) {
  fill($("#announcer"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill($("#announcer")), 5000);
}
