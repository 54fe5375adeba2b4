// Choosing a table of cases: a file, or one that the service already keeps.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { session } from "./shell.js";

const READING = [
  ["delimiter", "Separator", "; or tab"],
  ["decimal", "Decimal mark", "point or comma"],
  ["date_format", "Date format", "%d/%m/%Y"],
  ["encoding", "Encoding", "cp1252"],
  ["sheet", "Sheet", "1"],
  ["missing", "Mark of a gap", "n/a"],
];

/** `chosen()` gives null, or the table's `name`, its `file` if it is one, and a `query` that says how to read it. */
export function tableChoice(onChange) {
  const file = h("input", { type: "file", onchange: () => ((stored.value = ""), onChange()) });
  const stored = h("select", { onchange: () => ((file.value = ""), onChange()) });
  const storedField = h("label", { class: "field", hidden: true }, "Or a table from Data", stored);
  const options = READING.map(([name, , placeholder]) =>
    h("input", { name, placeholder, size: 12, onchange: onChange }),
  );
  const element = h(
    "div",
    { class: "stack tight" },
    h("div", { class: "row table-choice" }, h("label", { class: "field" }, "A file of cases", file), storedField),
    h(
      "details",
      {},
      h("summary", { class: "muted small" }, "How to read it, if the file does not tell"),
      h(
        "div",
        { class: "row" },
        options.map((input, i) => h("label", { class: "field small" }, READING[i][1], input)),
      ),
    ),
  );

  async function offerTables() {
    if (!session.access.admin) return;
    const [{ tables }, kept] = [await get("/v1/tables"), stored.value];
    fill(
      stored,
      h("option", { value: "" }, "None"),
      tables.map(({ id, name }) => h("option", { value: id, selected: id === kept }, name)),
    );
    storedField.hidden = false;
  }

  function chosen() {
    const query = Object.fromEntries(options.filter((input) => input.value).map((input) => [input.name, input.value]));
    if (file.files.length) return { name: file.files[0].name, file: file.files[0], query };
    return stored.value ? { name: stored.selectedOptions[0].text, query: { ...query, table: stored.value } } : null;
  }

  return { element, chosen, offerTables };
}
