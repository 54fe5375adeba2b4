// A run's tree: pruned, unpruned, and step by step.

import { get, path, root } from "../api.js";
import { $, fill, h } from "../dom.js";
import { counted, number } from "../format.js";
import { latest } from "../latest.js";
import { offerToSave } from "../learn/save.js";
import { attempt, remember } from "../shell.js";
import { setParameters } from "../url.js";
import { showGrownNode } from "./node.js";
import { askedFor, noTree, offerSvg, openTree } from "./page.js";

function pruning({ leaves, unpruned_leaves: before }) {
  if (!before) return "with no pruning";
  return before > leaves ? `pruned from ${number(before)}` : "and pruning removed none";
}

export async function showRun(id) {
  const run = await get(path`/v1/runs/${id}`).catch((error) => {
    fill($("#about"));
    remember({ run: null });
    throw error;
  });
  const { result } = run;
  remember({ table: run.table });
  const link = (kind, text) => h("a", { class: kind, href: root + path`/learn/${run.table}?run=${id}` }, text);
  if (!result)
    return noTree("This run has no result", `Its state is ${run.state}.`, link("button primary", "See the run"));
  const save = () => attempt(() => offerToSave(run));
  if (!result.leaves) {
    const text =
      "It learns rules directly, so there is no growth to step through. Once they are saved, Tree shows the tree that decides as they do.";
    return noTree(
      `${result.algorithm} makes a list, not a tree`,
      text,
      link("button", "See its rules"),
      h("button", { class: "primary", onclick: save }, "Save as a rule set"),
    );
  }
  fill($("#title"), `Deciding ${result.target}`);
  $("#save").onclick = save;
  $(".switch").hidden = !result.unpruned_leaves;

  const route = path`/v1/runs/${id}/tree`;
  const trees = new Map();
  const view = openTree(choose);
  let [pruned, tree, step] = [true, null, null];

  function choose(place) {
    setParameters({ node: (!step && place) || null });
    showGrownNode(view, place, path`/v1/runs/${id}/nodes/${place}`, pruned);
  }

  const switchTo = latest(async (signal, wanted) => {
    if (!trees.has(wanted)) trees.set(wanted, await get(route, { query: { pruned: wanted }, signal }));
    [pruned, tree] = [wanted, trees.get(wanted)];
    view.show(tree);
    $("#pruned").ariaPressed = pruned;
    $("#unpruned").ariaPressed = !pruned;
    setParameters({ pruned: pruned ? null : false });
    const leaves = counted(view.folds.leaves[0], "leaf", "leaves");
    const size = pruned ? `${leaves}, ${pruning(result)}` : `${leaves} before pruning; saving keeps the pruned tree`;
    fill($("#about"), link(null, `Run ${run.number}`), ` · ${result.description} · ${size}`);
    offerSvg(route, { pruned }, `${result.target}-${result.algorithm}${pruned ? "" : "-unpruned"}`);
  });

  /** Null leaves the growth, for the whole tree and the node at `place`. */
  function stepTo(wanted, place = 0) {
    const last = tree.growth.length;
    step = wanted === null ? null : Math.min(Math.max(wanted, 1), last);
    setParameters({ step });
    for (const control of $("#growth").children) control.hidden = !step && control.id !== "grow";
    $("#grow").ariaPressed = Boolean(step);
    Object.assign($("#step"), { max: last, value: step });
    $("#back").ariaDisabled = step === 1;
    $("#forward").ariaDisabled = step === last;
    fill($("#step-count"), step && `Step ${number(step)} of ${number(last)}`);
    view.grow(step && tree.growth.slice(0, step));
    view.select(step ? tree.growth[step - 1] : place);
    choose(view.selected);
  }

  const go = (wanted, to) => attempt(() => switchTo(wanted).then(() => stepTo(to)));
  $("#pruned").onclick = () => go(true, null);
  $("#unpruned").onclick = () => go(false, null);
  // It is the unpruned tree that grows.
  $("#grow").onclick = () => go(!result.unpruned_leaves, step ? null : 1);
  $("#back").onclick = () => stepTo(step - 1);
  $("#forward").onclick = () => stepTo(step + 1);
  $("#step").oninput = ({ target }) => stepTo(target.valueAsNumber);
  await switchTo(new URLSearchParams(location.search).get("pruned") !== "false" || !result.unpruned_leaves);
  stepTo(askedFor("step", Infinity), askedFor("node", tree.nodes.length) ?? 0);
}
