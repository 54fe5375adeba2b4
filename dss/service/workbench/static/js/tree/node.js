// The panel about one node.

import { get } from "../api.js";
import { classList, stacked } from "../classes.js";
import { $, fill, h } from "../dom.js";
import { number, percent } from "../format.js";
import { inTurn } from "../latest.js";
import { notice } from "../parts.js";
import { ruleLink } from "../ruleset.js";
import { attempt } from "../shell.js";
import { pager, table } from "../tables.js";
import { setParameters } from "../url.js";
import { titleOf } from "./view.js";

const PAGE = 10;
const LAST_TESTS = 40;

let showsCases = new URLSearchParams(location.search).has("cases");
let turnTo;
const pages = pager(PAGE, (first) => turnTo(first));

function summarise({ nodes, folds, classes }, place) {
  const node = nodes[place];
  const weights = Object.entries(node.weights);
  const tests = folds.pathTo(place).slice(1);
  const chips = [tests.length > LAST_TESTS && "…", ...tests.slice(-LAST_TESTS).map((each) => nodes[each].condition)];
  fill(
    $("#node-summary"),
    h(
      "h2",
      {},
      node.children ? `Splits on ${node.input}` : node.outcome === null ? "No rule holds" : `Decides ${titleOf(node)}`,
    ),
    place
      ? h(
          "ol",
          { class: "path", "aria-label": "The path to it" },
          chips.map((text) => text && h("li", {}, h("code", {}, text))),
        )
      : h("p", { class: "muted" }, "The root, where every case starts."),
    weights.length ? [stacked(weights, classes), classList(weights, classes)] : node.remark && h("p", {}, node.remark),
  );
}

export function showRuleNode(view, place) {
  const { rule } = view.nodes[place];
  summarise(view, place);
  const learn = h("a", { href: $("#nav-learn").href }, "learn from a table");
  fill(
    $("#node-detail"),
    rule && h("p", {}, "By the rule ", h("a", { href: ruleLink(rule) }, rule), "."),
    notice(
      "info",
      h(
        "p",
        {},
        "This tree is worked out from the rules. To see a node's cases, its gain table and the growth, ",
        learn,
        ".",
      ),
    ),
  );
}

export function showGrownNode(view, place, route, pruned, offset = 0) {
  summarise(view, place);
  $("#node-detail").ariaBusy = true;
  turnTo = (first) => showGrownNode(view, place, route, pruned, first);
  attempt(() => load(route, { pruned, offset, limit: PAGE }), $("#node-problem"));
}

const load = inTurn(async (signal, route, query) => {
  const { cases, working } = await get(route, { query }).catch((error) => {
    fill($("#node-detail"));
    throw error;
  });
  if (signal.aborted) return;
  const focused = document.activeElement;
  pages.show(query.offset, cases.total);
  const panels = [gains(working, cases.total), casesOf(cases)];
  const tabs = ["Gain table", `Cases (${number(cases.total)})`].map((text, index) =>
    h("button", { id: `node-tab-${index}`, onclick: () => show(index === 1) }, text),
  );
  function show(wanted) {
    showsCases = wanted;
    setParameters({ cases: wanted || null });
    panels.forEach((panel, index) => {
      panel.hidden = index !== Number(wanted);
      tabs[index].ariaCurrent = panel.hidden ? null : true;
    });
  }
  show(showsCases);
  fill($("#node-detail"), h("div", { class: "tabs" }, tabs), panels).ariaBusy = false;
  if (pages.contains(focused)) focused.focus();
  else tabs.find((tab) => tab.id === focused.id)?.focus();
});

const section = (...children) => h("section", { class: "stack tight" }, children);
const lines = (texts) =>
  h(
    "ul",
    { class: "lines" },
    texts.map((text) => h("li", {}, text)),
  );

function gains(working, reached) {
  if (!working) {
    const why = reached
      ? "It was not kept: the algorithm shows no working, or the node is too far down a large tree."
      : "No training case came this way, so it decides as its parent would.";
    return section(h("p", { class: "muted small" }, why));
  }
  const { facts, header, rows, winner, conclusions, branches, cuts } = working;
  const mark = (row, column) => (column || rows[row][0] !== winner ? null : { "data-winner": true });
  // The last column says why an input was not eligible, which fits better under its name.
  const cells = rows.map(([input, ...figures]) => [[input, h("small", {}, figures.at(-1))], ...figures.slice(0, -1)]);
  return section(
    rows.length > 0 && table("Gain table", { header: header.slice(0, -1), rows: cells, words: [0] }, mark),
    lines(conclusions),
    h(
      "details",
      { class: "small" },
      h("summary", { class: "muted" }, "The working"),
      lines([...facts, ...branches, ...cuts]),
    ),
  );
}

function casesOf({ total, shares, columns, rows }) {
  if (!total) return section(h("p", { class: "muted small" }, "No training case came this way."));
  const partial = shares.some((share) => share < 1);
  const shown = partial
    ? { header: ["share", ...columns], rows: rows.map((row, index) => [percent(shares[index]), ...row]) }
    : { header: columns, rows };
  return section(
    table("Cases", shown),
    partial && h("p", { class: "muted small" }, "A row with a gap in a tested input is shared among the branches."),
    pages,
  );
}
