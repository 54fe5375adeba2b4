// Deciding every row of a file, and downloading the result.

import { get, path, post, request } from "../api.js";
import { $, download, fill, h } from "../dom.js";
import { counted, number } from "../format.js";
import { language, termBadge } from "../language.js";
import { latest } from "../latest.js";
import { bar, notice } from "../parts.js";
import { noticeList } from "../problems.js";
import { api } from "../ruleset.js";
import { attempt } from "../shell.js";
import { tableChoice } from "../table-choice.js";

function summary(table, blob, headers) {
  const counts = Object.entries(JSON.parse(headers.get("DSS-Statuses"))).sort(([, a], [, b]) => b - a);
  const rows = counts.reduce((sum, [, count]) => sum + count, 0);
  const name = `${table.name.replace(/\.[^.]*$/, "")}-scored.csv`;
  const row = ([status, count]) => {
    const term = language.statuses[status];
    const cells = [
      h("td", { class: "number" }, number(count)),
      h("td", {}, bar(count / rows)),
      h("td", { class: "muted small" }, term.meaning),
    ];
    return h("tr", {}, h("th", { scope: "row" }, termBadge(term)), cells);
  };
  // Without the byte order mark, Excel misreads accents.
  const save = () => download(new Blob(["\ufeff", blob], { type: "text/csv" }), name);
  return h(
    "section",
    { class: "card stack" },
    h(
      "div",
      { class: "row spread" },
      h(
        "div",
        {},
        h("h2", {}, `Scored ${counted(rows, "row")}`),
        h("p", { class: "muted small" }, `${table.name}, by version ${headers.get("DSS-Version")}`),
      ),
      h("button", { class: "primary", onclick: save }, "Download the CSV"),
    ),
    h("div", { class: "scroll" }, h("table", {}, h("tbody", {}, counts.map(row)))),
    noticeList(JSON.parse(headers.get("DSS-Notices") ?? "[]")),
  );
}

/** The service takes a workbook only as a stored table, so one is stored for as long as that takes. */
async function scored({ file, name, query }, signal) {
  try {
    return await request("POST", `${api}/score`, {
      body: file,
      query,
      headers: { "Content-Type": "text/csv" },
      signal,
    });
  } catch (error) {
    if (error.code !== "packed") throw error;
  }
  const { tables } = await get("/v1/tables");
  const { id } = await post("/v1/tables", { body: file, query: { name } });
  try {
    return await request("POST", `${api}/score`, { query: { ...query, table: id }, signal });
  } finally {
    if (!tables.some((table) => table.id === id)) await request("DELETE", path`/v1/tables/${id}`);
  }
}

/** Gives the function that brings the panel up to date. */
export function scoringPanel() {
  const choice = tableChoice(() => attempt(() => score(false), $("#score-problem")));
  fill($("#score-choice"), choice.element);

  /** `score(false)` only drops the result, and any that is on its way. */
  const score = latest(async (signal, wanted = true) => {
    if (!wanted) return fill($("#scored"));
    const table = choice.chosen();
    if (!table) return fill($("#score-problem"), notice("info", "Choose a file first."));
    fill($("#scored"), h("progress", { "aria-label": "Scoring" }));
    try {
      const response = await scored(table, signal);
      fill($("#scored"), summary(table, await response.blob(), response.headers));
    } catch (error) {
      if (!signal.aborted) fill($("#scored"));
      throw error;
    }
  });

  $("#scoring").onsubmit = (event) => {
    event.preventDefault();
    attempt(score, $("#score-problem"));
  };
  return () => attempt(choice.offerTables, $("#score-problem"));
}
