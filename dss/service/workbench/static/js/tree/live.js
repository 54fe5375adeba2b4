// The tree that decides as a rule set's live version does.

import { get } from "../api.js";
import { $, fill, h } from "../dom.js";
import { counted } from "../format.js";
import { notice } from "../parts.js";
import { api, isLive, listed, name, pages } from "../ruleset.js";
import { poll, refresh, session } from "../shell.js";
import { setParameters } from "../url.js";
import { showRuleNode } from "./node.js";
import { askedFor, noTree, offerSvg, openTree } from "./page.js";

export async function showRuleSet() {
  if (!isLive()) return;
  const route = `${api}/tree`;
  const tree = await get(route).catch((error) => {
    fill($("#about"));
    if (error.code !== "tree-too-large") throw error;
    noTree(
      "These rules make too large a tree",
      error.hint,
      h("a", { class: "button primary", href: `${pages}/rules` }, "See the rules"),
    );
  });
  if (!tree) return;
  const view = openTree(choose);
  function choose(place) {
    setParameters({ node: place || null });
    showRuleNode(view, place);
  }
  view.show(tree);
  fill(
    $("#about"),
    `The live rules, as a tree of ${counted(view.folds.leaves[0], "leaf", "leaves")} that decides as they do`,
  );
  offerSvg(route, { version: tree.version }, name);
  view.select(askedFor("node", tree.nodes.length) ?? 0);
  choose(view.selected);
  session.addEventListener("change", () => {
    if (listed()?.version === tree.version) return;
    fill(
      $("#alerts"),
      notice(
        "warn",
        h(
          "p",
          {},
          "These rules are no longer the live ones. ",
          h("a", { href: location.pathname }, "Show the new tree"),
        ),
      ),
    );
  });
  poll(refresh);
}
