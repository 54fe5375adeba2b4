import { get, path, request, root } from "../api.js";
import { setParameters } from "../data/parts.js";
import { $, counted, download, fill, h, notice, number } from "../dom.js";
import { offerToSave } from "../learn/save.js";
import { attempt, poll, refresh, remember, session, start, subject } from "../shell.js";
import { showGrownNode, showRuleNode } from "./node.js";
import { TreeView } from "./view.js";

const asked = new URLSearchParams(location.search);

start(subject.run ? "admin" : "read", () => (subject.run ? showRun(subject.run) : showRuleSet(subject.ruleset)));

/** A whole number from the URL, if it is under `limit`. */
function askedFor(key, limit) {
  return /^\d+$/.test(asked.get(key)) && Number(asked.get(key)) < limit ? Number(asked.get(key)) : null;
}

function open(onselect) {
  $("#page").hidden = $("#actions").hidden = false;
  return new TreeView($("#tree"), { onselect });
}

function offerSvg(route, query, name) {
  const fetched = () => request("GET", route, { query: { ...query, format: "svg" } });
  $("#download").onclick = () => attempt(async () => download(await (await fetched()).blob(), `${name}.svg`));
}

function noTree(title, text, ...actions) {
  fill($("#about"));
  fill($("#no-tree"), h("h2", {}, title), h("p", {}, text), h("div", { class: "row" }, actions)).hidden = false;
}

async function showRuleSet(name) {
  fill($("#title"), name);
  const route = path`/v1/rulesets/${name}/tree`;
  const tree = await get(route).catch((error) => {
    fill($("#about"));
    if (error.code !== "tree-too-large") throw error;
    noTree("These rules make too large a tree", error.hint, h("a", { class: "button primary", href: root + path`/rulesets/${name}/rules` }, "See the rules"));
  });
  if (!tree) return;
  const view = open(choose);
  function choose(place) {
    setParameters({ node: place || null });
    showRuleNode(view, place, name);
  }
  view.show(tree);
  fill($("#about"), `The live rules, as a tree of ${counted(view.folds.leaves[0], "leaf", "leaves")} that decides as they do`);
  offerSvg(route, { version: tree.version }, name);
  view.select(askedFor("node", tree.nodes.length) ?? 0);
  choose(view.selected);
  session.addEventListener("change", () => {
    if (session.rulesets.find((each) => each.name === name)?.version === tree.version) return;
    fill($("#alerts"), notice("warn", h("p", {}, "These rules are no longer the live ones. ", h("a", { href: location.pathname }, "Show the new tree"))));
  });
  poll(refresh);
}

function pruning({ leaves, unpruned_leaves: before }) {
  if (!before) return "with no pruning";
  return before > leaves ? `pruned from ${number(before)}` : "and pruning removed none";
}

async function showRun(id) {
  const run = await get(path`/v1/runs/${id}`).catch((error) => {
    fill($("#about"));
    remember({ run: null });
    throw error;
  });
  const { result } = run;
  remember({ table: run.table });
  const link = (kind, text) => h("a", { class: kind, href: root + path`/learn/${run.table}?run=${id}` }, text);
  if (!result) return noTree("This run has no result", `Its state is ${run.state}.`, link("button primary", "See the run"));
  const save = () => attempt(() => offerToSave(run));
  if (!result.leaves) {
    const text = "It learns rules directly, so there is no growth to step through. Once they are saved, Tree shows the tree that decides as they do.";
    return noTree(`${result.algorithm} makes a list, not a tree`, text, link("button", "See its rules"), h("button", { class: "primary", onclick: save }, "Save as a rule set"));
  }
  fill($("#title"), `Deciding ${result.target}`);
  $("#save").onclick = save;
  $(".switch").hidden = !result.unpruned_leaves;

  const route = path`/v1/runs/${id}/tree`;
  const trees = new Map();
  const view = open(choose);
  let [pruned, tree, step] = [true, null, null];

  function choose(place) {
    setParameters({ node: (!step && place) || null });
    showGrownNode(view, place, path`/v1/runs/${id}/nodes/${place}`, pruned);
  }

  async function switchTo(wanted) {
    if (!trees.has(wanted)) trees.set(wanted, await get(route, { query: { pruned: wanted } }));
    [pruned, tree] = [wanted, trees.get(wanted)];
    view.show(tree);
    $("#pruned").ariaPressed = pruned;
    $("#unpruned").ariaPressed = !pruned;
    setParameters({ pruned: pruned ? null : false });
    const leaves = counted(view.folds.leaves[0], "leaf", "leaves");
    const size = pruned ? `${leaves}, ${pruning(result)}` : `${leaves} before pruning; saving keeps the pruned tree`;
    fill($("#about"), link(null, `Run ${run.number}`), ` · ${result.description} · ${size}`);
    offerSvg(route, { pruned }, `${result.target}-${result.algorithm}${pruned ? "" : "-unpruned"}`);
  }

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
  await switchTo(asked.get("pruned") !== "false" || !result.unpruned_leaves);
  stepTo(askedFor("step", Infinity), askedFor("node", tree.nodes.length) ?? 0);
}
