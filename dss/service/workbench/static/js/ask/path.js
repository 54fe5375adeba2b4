// The path of the latest answer, in the tree or in the list of rules.

import { get } from "../api.js";
import { $, fill } from "../dom.js";
import { sentence } from "../format.js";
import { busy, latest } from "../latest.js";
import { api } from "../ruleset.js";
import { session } from "../shell.js";
import { TreeView } from "../tree/view.js";
import { pathList, shownRules } from "./path-list.js";

// With more rules, the tree takes a while to make, so it waits to be asked for.
const MOST_RULES_FOR_TREE = 1000;

let asked, chosen, tree;
const noTree = new Map();

function choose(form) {
  $("#path-tree").hidden = form !== "tree";
  $("#path-list").hidden = form !== "list";
  for (const button of $("#path-choice").children) button.ariaPressed = button.value === form;
}

async function lightTree({ answer, given }) {
  choose("tree");
  tree ??= new TreeView($("#path-tree"));
  await tree.showCase(answer.ruleset, answer.version, given);
}

async function lightList({ answer, target }, signal) {
  choose("list");
  fill($("#path-list"), pathList(answer, target, []));
  const names = shownRules(answer);
  if (!session.access.read || !names.length) return;
  const { rules } = await get(`${api}/rules`, { query: { version: answer.version, rule: names }, signal, quiet: true });
  fill($("#path-list"), pathList(answer, target, rules));
}

const show = latest(async (signal) => {
  const { answer, rules } = asked;
  // A learned tree reads best as one, and rules that a person wrote as their list.
  const form = chosen ?? (answer.evidence && rules <= MOST_RULES_FOR_TREE ? "tree" : "list");
  $("#path-choice").hidden = !session.access.read;
  fill($("#path-note"), form === "tree" && noTree.get(answer.version));
  try {
    const inTree = form === "tree" && session.access.read && !noTree.has(answer.version);
    await (inTree ? busy($("#path-tree"), signal, () => lightTree(asked)) : lightList(asked, signal));
  } catch (error) {
    if (signal.aborted) return;
    if (error.code !== "tree-too-large") {
      // The tree may still show an earlier case.
      choose("list");
      fill($("#path-list"), pathList(answer, asked.target, []));
      return fill($("#path-note"), `${sentence(error.message)}.`);
    }
    noTree.set(answer.version, "These rules make too large a tree, so the path is shown in their list.");
    await show();
  }
});

for (const button of $("#path-choice").children) {
  button.onclick = () => {
    chosen = button.value;
    show();
  };
}

/** `details` has the `answer`, the case as `given`, the `target` and the number of `rules`. */
export function showPath(details) {
  asked = details;
  return show();
}
