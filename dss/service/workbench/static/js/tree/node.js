// The panel about one node.

import { get, path, root } from "../api.js";
import { classList, latestOnly, stacked, table } from "../data/parts.js";
import { $, counted, fill, h, notice, number, percent, sentence } from "../dom.js";
import { attempt } from "../shell.js";
import { titleOf } from "./view.js";

const PAGE = 10;
const LAST_TESTS = 40;

function summarise({ nodes, folds, classes }, place) {
  const node = nodes[place];
  const weights = Object.entries(node.weights);
  const tests = folds.pathTo(place).slice(1);
  const chips = [tests.length > LAST_TESTS && "…", ...tests.slice(-LAST_TESTS).map((each) => nodes[each].condition)];
  fill(
    $("#node-summary"),
    h("h2", {}, node.children ? `Tests ${node.input}` : node.outcome === null ? "No rule holds" : `Decides ${titleOf(node)}`),
    place ? h("ol", { class: "path", "aria-label": "The path to it" }, chips.map((text) => text && h("li", {}, h("code", {}, text)))) : h("p", { class: "muted" }, "The root, where every case starts."),
    weights.length ? [stacked(weights, classes), classList(weights, classes)] : node.remark && h("p", {}, node.remark),
  );
}

export function showRuleNode(view, place, ruleset) {
  const { rule } = view.nodes[place];
  summarise(view, place);
  const learn = h("a", { href: $("#nav-learn").href }, "Learn from a table");
  fill(
    $("#node-detail"),
    rule && h("p", {}, "By the rule ", h("a", { href: root + path`/rulesets/${ruleset}/rules` }, rule), "."),
    notice("info", h("p", {}, "This tree is worked out from the rules, which hold counts but no cases. A node's cases, its gain table and the growth need a run. ", learn, " to see them.")),
  );
}

export function showGrownNode(view, place, route, pruned, offset = 0) {
  summarise(view, place);
  $("#node-detail").ariaBusy = true;
  const turn = (to) => showGrownNode(view, place, route, pruned, to);
  attempt(() => load(route, { pruned, offset, limit: PAGE }, turn), $("#node-problem"));
}

const load = latestOnly(async (outdated, route, query, turn) => {
  const focused = document.activeElement.id;
  const { cases, working } = await get(route, { query }).catch((error) => {
    fill($("#node-detail"));
    throw error;
  });
  if (outdated()) return;
  fill($("#node-detail"), gains(working, cases.total), casesOf(cases, query.offset, turn)).ariaBusy = false;
  if (focused.startsWith("cases-")) $(`#${focused}`)?.focus();
});

const section = (title, ...children) => h("section", { class: "stack tight" }, h("h3", {}, title), children);
const lines = (texts, kind = "") => h("ul", { class: `lines ${kind}` }, texts.map((text) => h("li", {}, text)));

function gains(working, reached) {
  if (!working) {
    const why = reached ? "It was not kept: the algorithm shows no working, or the node is too far down a large tree." : "No training case came this way, so it decides as its parent would.";
    return section("Gain table", h("p", { class: "muted small" }, why));
  }
  const { facts, header, rows, winner, conclusions, cuts } = working;
  const mark = (row, column) => (column || rows[row][0] !== winner ? null : { "data-winner": true });
  return section(
    rows.length ? "Gain table" : "Why it is a leaf",
    lines(facts.map(sentence), "muted"),
    rows.length > 0 && table("Gain table", { header, rows, words: [0, 5] }, mark),
    lines(conclusions),
    cuts.length > 0 && h("details", { class: "small" }, h("summary", { class: "muted" }, "The thresholds that were tried"), lines(cuts)),
  );
}

function casesOf({ total, shares, columns, rows }, offset, turn) {
  if (!total) return null;
  const partial = shares.some((share) => share < 1);
  const shown = partial ? { header: ["share", ...columns], rows: rows.map((row, index) => [percent(shares[index]), ...row]) } : { header: columns, rows };
  const button = (text, to) => {
    const exists = to >= 0 && to < total;
    return h("button", { id: `cases-${text}`, class: "small", "aria-label": `${text} cases`, "aria-disabled": !exists, onclick: () => exists && turn(to) }, text);
  };
  const range = h("span", { class: "muted small" }, `${number(offset + 1)} to ${number(offset + rows.length)}`);
  return section(
    `Cases: ${counted(total, "row")}`,
    table("Cases", shown),
    partial && h("p", { class: "muted small" }, "A row with a gap in a tested input is shared among the branches."),
    total > PAGE && h("div", { class: "row end" }, range, button("Earlier", offset - PAGE), button("Later", offset + PAGE)),
  );
}
