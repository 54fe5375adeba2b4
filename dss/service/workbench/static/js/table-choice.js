// Choosing a table of cases: a file, or one that the service already keeps.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { lastChoices, readingFields, showReading, valuesOf } from "./reading.js";
import { session } from "./shell.js";

/** `chosen()` gives null, or the table's `name`, its `file` if it is one, and a `query` that says how to read it. */
export function tableChoice(onChange) {
  const reading = h("div", { class: "reading", onchange: () => onChange() }, readingFields());
  const file = h("input", { type: "file", onchange: () => choose(stored) });
  const stored = h("select", { onchange: () => choose(file) });
  const storedField = h("label", { class: "field", hidden: true }, "Or a table from Data", stored);
  const element = h(
    "div",
    { class: "stack tight" },
    h("div", { class: "row table-choice" }, h("label", { class: "field" }, "A file of cases", file), storedField),
    h("details", {}, h("summary", { class: "muted small" }, "How the file is read"), reading),
  );

  /** A table from Data is read as it was there. */
  function choose(instead) {
    const wasStored = stored.value;
    instead.value = "";
    if (wasStored) showReading(reading, new URLSearchParams(lastChoices.get(stored.value) ?? ""));
    onChange();
  }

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
    const query = Object.fromEntries(
      [...reading.querySelectorAll("[name]")].map((control) => [control.name, valuesOf(control)]),
    );
    if (file.files.length) return { name: file.files[0].name, file: file.files[0], query };
    return stored.value ? { name: stored.selectedOptions[0].text, query: { ...query, table: stored.value } } : null;
  }

  return { element, chosen, offerTables };
}
