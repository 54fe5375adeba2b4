// The rules of the text in the editor, as a table.

import { post } from "../api.js";
import { colourOf } from "../classes.js";
import { $, fill, h } from "../dom.js";
import { number, percent } from "../format.js";
import { code } from "../language.js";
import { busy, latest } from "../latest.js";
import { badge, bar } from "../parts.js";
import { api, outcome } from "../ruleset.js";
import { attempt } from "../shell.js";
import { pagedTable } from "../tables.js";

const KINDS = { policy: ["", "Policy"], edited: ["warn", "Policy, edited since learning"] };

/** Gives the function that brings the table up to date. */
export function ruleTable(draft, goToLine) {
  let shownText, rules, table;

  function columns(target) {
    const accuracy = (rule) =>
      rule.accuracy !== null && [percent(rule.accuracy), bar(rule.accuracy, colourOf(rule.outcome, target.classes))];
    const learned = rules.some((rule) => rule.cases !== null);
    return [
      { title: "Order", class: "number muted", key: (rule) => rule.order, cell: (rule) => number(rule.order) },
      {
        title: "Rule",
        key: (rule) => rule.name,
        cell: (rule) => h("button", { class: "link", onclick: () => goToLine(rule.line) }, rule.name),
      },
      {
        title: "If",
        class: "wide",
        key: (rule) => rule.condition,
        cell: (rule) => [
          rule.condition ? code(rule.condition) : "Otherwise",
          rule.because && h("p", { class: "muted small" }, rule.because),
        ],
      },
      { title: `Then ${target.name}`, key: (rule) => rule.outcome, cell: (rule) => outcome(rule.outcome, target) },
      learned && {
        title: "Cases",
        class: "number",
        key: (rule) => rule.cases,
        cell: (rule) => rule.cases !== null && number(rule.cases, 1),
      },
      learned &&
        target.labels.length && { title: "Right", class: "number", key: (rule) => rule.accuracy, cell: accuracy },
      {
        title: "Evidence",
        class: "muted small evidence",
        key: (rule) => rule.kind,
        cell: (rule) => rule.evidence ?? badge(...KINDS[rule.kind]),
      },
    ].filter(Boolean);
  }

  function matching() {
    const wanted = $("#filter").value.normalize().toLowerCase();
    return rules.filter((rule) => rule.words.includes(wanted));
  }

  $("#filter").oninput = () => table?.show(matching());

  return latest(async (signal) => {
    const { text } = draft;
    if (text === shownText) return;
    shownText = table = null;
    fill($("#rule-table"), h("p", { class: "muted" }, "Reading the rules…"));
    const ask = () => post(`${api}/rules`, { body: text || "\n", signal });
    const found = await attempt(() => busy($("#rule-table"), signal, ask), $("#table-problem"));
    if (signal.aborted) return;
    if (!found) return fill($("#rule-table"));
    const words = (rule) => [rule.name, rule.condition, rule.outcome, rule.because].join("\n").toLowerCase();
    rules = found.rules.map((rule, index) => ({ ...rule, order: index + 1, words: words(rule) }));
    table = pagedTable("Rules", columns(found.target), matching());
    shownText = text;
    fill($("#rule-table"), table);
  });
}
