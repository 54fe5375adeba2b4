// What a run found, alone or beside others. The service words and rounds the figures.

import { get, path, request, root } from "../api.js";
import { download, fill, h } from "../dom.js";
import { counted, number, sentence } from "../format.js";
import { notice, stat } from "../parts.js";
import { noticeList, problemNotice } from "../problems.js";
import { attempt } from "../shell.js";
import { table } from "../tables.js";
import { nameOf } from "./runs.js";
import { offerToSave } from "./save.js";

const SHOWN_CHARACTERS = 30_000;
const SHOWN_CLASSES = 100;

const evaluationOf = (run) => get(path`/v1/runs/${run.id}/evaluation`, { query: { format: "tables" } });
const titled = (title, ...children) => h("section", { class: "stack tight" }, h("h3", {}, title), children);

export async function report(run) {
  const title = h("h2", {}, `Run ${run.number}: ${nameOf(run)}`);
  if (!run.result)
    return [title, run.error ? problemNotice(run.error) : h("p", { class: "muted" }, "It was cancelled.")];
  const { result } = run;
  const { introduction, headlines, baselines, statuses, confusion, by_class, by_rule } = await evaluationOf(run);
  const size = {
    name: "rules",
    value: number(result.rules),
    remark: `with ${counted(result.conditions, "condition")}`,
  };
  const figure = ({ name, value, remark }) => stat(sentence(name), value, h("small", { class: "muted" }, remark));
  const [guess, scores] = Object.entries(baselines)[0];
  const toBeat = scores.accuracy ? [{ name: "accuracy to beat", value: scores.accuracy, remark: guess }] : [];
  const actions = [
    result.leaves && h("a", { class: "button", href: root + path`/runs/${run.id}/tree` }, "See the tree"),
    h("button", { class: "primary", onclick: () => attempt(() => offerToSave(run)) }, "Save as a rule set"),
  ];
  return [
    h("div", { class: "row spread" }, title, h("div", { class: "row" }, actions)),
    // The last headline is the mean size over the folds, where it is these rules that would be saved.
    h("dl", { class: "stats" }, [...headlines.slice(0, -1), ...toBeat, size].map(figure)),
    h(
      "p",
      { class: "muted small" },
      `${introduction} ${statuses}`,
      result.leaves ? "" : ` ${result.algorithm} makes a list of rules, not a tree.`,
    ),
    noticeList(result.notices),
    confusion && h("div", { class: "pair" }, matrix(confusion), classTable(by_class)),
    h(
      "details",
      { class: "rules", open: result.rules <= 20 },
      h("summary", {}, h("h3", {}, by_rule.title)),
      table(by_rule.title, by_rule),
    ),
    ruleText(run),
  ];
}

/** With many classes, the service sends the commonest mistakes in place of the matrix. */
function matrix(confusion, title = confusion.title) {
  const isMatrix = confusion.words.length === 1;
  const mark = (row, column) =>
    isMatrix &&
    column > 0 && {
      "data-cell": confusion.rows[row][column] === "0" ? "none" : column === row + 1 ? "right" : "wrong",
    };
  return titled(title, table(title, confusion, mark));
}

function classTable({ title, rows, ...rest }) {
  const shown = table(title, { ...rest, rows: rows.slice(0, SHOWN_CLASSES) });
  return titled(
    rows.length > SHOWN_CLASSES ? `${title}: the first ${SHOWN_CLASSES} of ${number(rows.length)}` : title,
    shown,
  );
}

function ruleText(run) {
  const place = h("div", { class: "stack tight" });
  async function load() {
    const text = await (await request("GET", path`/v1/runs/${run.id}/source`)).text();
    const shown = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
    const save = h(
      "button",
      { class: "small", onclick: () => download(new Blob([text]), `${run.result.target}.rules`) },
      "Download the rules",
    );
    fill(
      place,
      h("pre", { tabindex: 0 }, shown),
      h(
        "div",
        { class: "row" },
        save,
        shown !== text && h("span", { class: "muted small" }, "Only the start is shown here."),
      ),
    );
  }
  return h(
    "details",
    { class: "rules", ontoggle: () => place.children.length || attempt(load, place) },
    h("summary", {}, h("h3", {}, "The rule file")),
    place,
  );
}

export async function comparison(runs) {
  const evaluations = await Promise.all(runs.map(evaluationOf));
  const row = (name, read) => [sentence(name), ...runs.map(({ result }) => read(result) ?? "-")];
  const measures = new Set(runs.flatMap(({ result }) => Object.keys(result.figures)));
  const rows = [
    ["Settings", ...runs.map(nameOf)],
    row("target", (result) => result.target),
    ...[...measures].map((name) => row(name, (result) => result.figures[name])),
    ...["rules", "conditions", "leaves", "inputs", "rows", "seconds"].map((name) =>
      row(name, (result) => result[name] && number(result[name], 1)),
    ),
  ];
  const tests = new Set(runs.map(({ result }) => JSON.stringify([result.target, result.rows, result.method])));
  return [
    h("h2", {}, "Side by side"),
    tests.size > 1 &&
      notice(
        "warn",
        "These runs differ in their target, rows or folds, so their scores do not measure the same thing.",
      ),
    table("Runs side by side", { header: ["", ...runs.map((run) => `Run ${run.number}`)], rows, words: [0] }),
    h(
      "div",
      { class: "pair" },
      evaluations.map(
        ({ confusion }, index) =>
          confusion && matrix(confusion, `Run ${runs[index].number}: ${confusion.title.toLowerCase()}`),
      ),
    ),
  ];
}
