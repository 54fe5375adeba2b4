// Showing how two versions differ: in what they decide, and in their lines.

import { h } from "../dom.js";
import { counted, number, percent, sentence } from "../format.js";
import { code, language } from "../language.js";
import { badge, card, notice, stat } from "../parts.js";
import { noticeList } from "../problems.js";
import { caseLink, outcome, pages } from "../ruleset.js";
import { pagedTable } from "../tables.js";

const MEASURES = {
  accuracy: ["Accuracy", percent],
  cost: ["Cost", number],
  rmse: ["RMSE", number],
  mae: ["Mean error", number],
};
const MOST_NOTES = 20;
const MOST_FLIPS = 20;

const result = (value, status) =>
  value === null && status ? h("span", { class: "muted" }, language.statuses[status].label) : outcome(value);

/** The regions of an answer of `diff`. */
export function regionsCard({ changes, equivalent, differs, proved, declarations, unknowns }) {
  const notes = [...declarations, ...unknowns];
  const columns = [
    { title: "When", class: "wide", cell: (change) => code(change.when) },
    { title: "Before", cell: (change) => result(change.old, change.old_status) },
    { title: "After", cell: (change) => h("strong", {}, result(change.new, change.new_status)) },
    {
      title: "Example",
      class: "unbroken",
      cell: (change) => h("a", { href: caseLink(change.example) }, "Ask about one"),
    },
  ];
  return card(
    "Cases that change",
    changes.length > 0 && badge("warn", counted(changes.length, "region")),
    equivalent &&
      notice(
        "good",
        differs
          ? "Every complete case gets the same outcome, but see below."
          : "No case gets another outcome. This is proved, not sampled.",
      ),
    !proved && notice("warn", "The comparison reached its limit, so there may be changes that are not listed."),
    changes.length > 0 && pagedTable("Regions that change", columns, changes, 5),
    notes.length > 0 &&
      h(
        "ul",
        { class: "notes muted" },
        notes.slice(0, MOST_NOTES).map((note) => h("li", {}, sentence(note.message))),
        notes.length > MOST_NOTES && h("li", {}, `And ${number(notes.length - MOST_NOTES)} more`),
      ),
  );
}

function transitions(label, found) {
  const columns = [
    { title: "Before", cell: (each) => outcome(each.old) },
    { title: "After", cell: (each) => h("strong", {}, outcome(each.new)) },
    { title: label, class: "number", cell: (each) => number(each.count) },
  ];
  return found.transitions.length > 0 && pagedTable(`${label} that change`, columns, found.transitions, 10);
}

function firstFlips(lead, { flips, flipped }, shown) {
  const first = flips.slice(0, MOST_FLIPS).map((flip, index) => [index > 0 && ", ", shown(flip)]);
  return (
    flipped > 0 &&
    h(
      "p",
      { class: "muted small" },
      lead,
      first,
      flipped > first.length && ` and ${number(flipped - first.length)} more`,
    )
  );
}

const share = (part, whole) => [number(part), h("span", { class: "muted small" }, ` of ${number(whole)}`)];

/** The `data` of an answer of `diff`. */
export function rowFlips(data) {
  const measures = Object.entries(MEASURES).filter(([key]) => data[key]?.old != null && data[key].new != null);
  return h(
    "div",
    { class: "stack" },
    h(
      "dl",
      { class: "stats" },
      stat("Rows that change", share(data.flipped, data.rows)),
      measures.map(([key, [title, shown]]) => stat(title, `${shown(data[key].old)} → ${shown(data[key].new)}`)),
    ),
    transitions("Rows", data),
    firstFlips("Rows: ", data, (flip) => String(flip.row)),
    noticeList(data.notices),
  );
}

/** The `log` of an answer of `diff`, or else `whyNot`. */
export function logCard(log, whyNot) {
  if (!log) return card("Logged decisions", null, h("p", { class: "muted" }, whyNot));
  return card(
    "Logged decisions",
    null,
    h("dl", { class: "stats" }, stat("Recent decisions that would change", share(log.flipped, log.decisions))),
    transitions("Decisions", log),
    firstFlips("Decisions: ", log, ({ id }) =>
      h("a", { class: "mono", href: `${pages}/monitor#decision=${id}` }, id.slice(-6)),
    ),
    log.masked > 0 &&
      h("p", { class: "muted small" }, `${number(log.masked)} more lack a masked input, so they cannot be replayed.`),
  );
}

/** An answer of `diff/lines`. */
export function linesCard(title, { added, removed, lines, more }) {
  let reached = 0;
  const rows = lines.map((line, index) => {
    const skips = index > 0 && line.old > reached + 1;
    reached = line.old ?? reached;
    const [kind, sign] = line.old === null ? ["added", "+"] : line.new === null ? ["removed", "−"] : ["", ""];
    const cells = [line.old, line.new, sign].map((text) => h("td", { class: "number muted" }, text));
    return h("tr", { class: `${kind} ${skips ? "skips" : ""}` }, cells, h("td", {}, code(line.text)));
  });
  return card(
    title,
    h("span", { class: "muted small" }, `${counted(added, "line")} added, ${number(removed)} removed`),
    rows.length > 0 &&
      h(
        "div",
        { class: "scroll lines", tabindex: 0, role: "region", "aria-label": title },
        h("table", {}, h("tbody", {}, rows)),
      ),
    more > 0 && h("p", { class: "muted small" }, `${counted(more, "more line")} not shown.`),
  );
}
