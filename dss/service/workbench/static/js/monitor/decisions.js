// The latest entries of the decision log.

import { get, path } from "../api.js";
import { $, fill, h } from "../dom.js";
import { number, time } from "../format.js";
import { language, termBadge } from "../language.js";
import { changes, latest } from "../latest.js";
import { api, caseLink, outcome } from "../ruleset.js";
import { pagedTable } from "../tables.js";
import { fragment } from "../url.js";

const PAGE = 10;
const FETCHED = 10 * PAGE;
const MOST_VALUES = 8;

function values({ input, masked }, most) {
  const pairs = [
    ...Object.entries(input).filter(([, value]) => value !== null),
    ...masked.map((name) => [name, "masked"]),
  ];
  const chip = ([name, value]) =>
    h(
      "span",
      { class: "chip" },
      h("span", { class: "muted" }, name),
      ` ${typeof value === "object" ? JSON.stringify(value) : value}`,
    );
  return h(
    "div",
    { class: "chips" },
    pairs.slice(0, most).map(chip),
    pairs.length > most && h("span", { class: "muted small" }, `and ${number(pairs.length - most)} more`),
  );
}

const columns = (most) => [
  { title: "Time", class: "unbroken", cell: (entry) => time(entry.time) },
  { title: "Decision", cell: (entry) => h("strong", {}, outcome(entry.decision)) },
  { title: "Status", cell: (entry) => termBadge(language.statuses[entry.status]) },
  { title: "Rule", cell: (entry) => entry.rule },
  { title: "Case", class: "wide", cell: (entry) => values(entry, most) },
  { title: "Live rules", class: "unbroken", cell: (entry) => h("a", { href: caseLink(entry.input) }, "Ask again") },
];

const table = pagedTable("Recent decisions", columns(MOST_VALUES), [], PAGE);
const changed = changes();
let entries = [],
  next;

const fetchPage = (before, signal) =>
  get(`${api}/decisions`, {
    query: { limit: FETCHED, before, status: $("#status").value || null },
    signal,
    quiet: true,
  });

function show(found, after) {
  [entries, next] = [found, after];
  table.update(entries);
  if (!table.isConnected) fill($("#decisions"), table);
  $("#older").hidden = !next;
}

/** Gives whether the log is on, and whether it holds anything. */
export const showDecisions = latest(async (signal) => {
  const page = await fetchPage(null, signal);
  const status = $("#status").value;
  if (changed([status, page.decisions[0]?.id])) show(page.decisions, page.next);
  return { logging: page.logging, empty: !status && !entries.length };
});

export async function showOlder() {
  const page = await fetchPage(next);
  show([...entries, ...page.decisions], page.next);
}

/** The one that the URL names, if it names one. */
export async function showLinked() {
  const id = fragment().get("decision");
  if (!id) return fill($("#one-decision"));
  const entry = await get(api + path`/decisions/${id}`);
  fill(
    $("#one-decision"),
    h(
      "div",
      { class: "notice" },
      h("strong", {}, `Decision ${id}`),
      pagedTable("The linked decision", columns(Infinity), [entry]),
    ),
  );
  $("#one-decision").scrollIntoView({ block: "center" });
}
