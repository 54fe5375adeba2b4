// What the page does for any tree, a run's or a rule set's.

import { request } from "../api.js";
import { $, download, fill, h } from "../dom.js";
import { attempt } from "../shell.js";
import { TreeView } from "./view.js";

const asked = new URLSearchParams(location.search);

/** A whole number from the URL, if it is under `limit`. */
export function askedFor(key, limit) {
  return /^\d+$/.test(asked.get(key)) && Number(asked.get(key)) < limit ? Number(asked.get(key)) : null;
}

export function openTree(onselect) {
  $("#page").hidden = $("#actions").hidden = false;
  return new TreeView($("#tree"), { onselect });
}

export function offerSvg(route, query, name) {
  const fetched = () => request("GET", route, { query: { ...query, format: "svg" } });
  $("#download").onclick = () => attempt(async () => download(await (await fetched()).blob(), `${name}.svg`));
}

export function noTree(title, text, ...actions) {
  fill($("#about"));
  fill($("#no-tree"), h("h2", {}, title), h("p", {}, text), h("div", { class: "row" }, actions)).hidden = false;
}
