// A field for each declared input. The service reads and judges the values.

import { fill, h } from "../dom.js";
import { counted, sentence } from "../format.js";

function control({ type, labels, open, default: fallback }, id) {
  const blank = fallback === null ? "Not known" : `Default: ${fallback}`;
  const options = labels.map((label) => h("option", { value: label }, label));
  if (type === "LABELS" && !open) return [h("select", { id }, h("option", { value: "" }, blank), options)];
  const input = h("input", {
    id,
    type: type === "DATE" ? "date" : "text",
    placeholder: blank,
    list: labels.length ? `${id}-labels` : null,
  });
  return [input, labels.length > 0 && h("datalist", { id: `${id}-labels` }, options)];
}

function field(declared, index) {
  const id = `input-${index}`;
  const [input, list] = control(declared, id);
  const hint =
    input.type === "text" && declared.type !== "TEXT"
      ? sentence(`${declared.open ? "such as " : ""}${declared.wanted}`)
      : "";
  const note = h("small", { id: `${id}-note` }, hint);
  input.setAttribute("aria-describedby", note.id);
  return {
    declared,
    input,
    note,
    hint,
    element: h("div", { class: "field" }, h("label", { for: id }, declared.name), input, list, note),
  };
}

function setValue(input, value) {
  input.value = value;
  if (input.value === value) return;
  // A value that the control cannot hold must be refused by the service, and not pass as unknown.
  if (input.options) input.append(h("option", { value }, value));
  else input.type = "text";
  input.value = value;
}

export function caseForm(parent, inputs) {
  const fields = new Map(inputs.map((declared, index) => [declared.name, field(declared, index)]));
  const elements = (tested) =>
    [...fields.values()].filter((each) => each.declared.tested === tested).map((each) => each.element);
  const unused = elements(false);
  const others = h(
    "details",
    {},
    h("summary", { class: "muted small" }, `${counted(unused.length, "input")} that no rule tests`),
    h("div", { class: "stack" }, unused),
  );
  fill(parent, elements(true), unused.length > 0 && others);

  return {
    read: () =>
      Object.fromEntries(
        [...fields].filter(([, { input }]) => input.value.trim()).map(([name, { input }]) => [name, input.value]),
      ),

    /** Gives the names that have no field. */
    write(pairs) {
      const given = new Map(pairs);
      for (const [name, { input }] of fields) setValue(input, String(given.get(name) ?? ""));
      return [...given.keys()].filter((name) => !fields.has(name));
    },

    focus(name) {
      const { input } = fields.get(name) ?? {};
      if (others.contains(input ?? null)) others.open = true;
      input?.focus();
    },

    mark({ errors = [], needs = [] }) {
      for (const [name, { input, note, hint, element }] of fields) {
        const error = errors.find((each) => each.input === name);
        input.ariaInvalid = error ? true : null;
        element.classList.toggle("needed", needs[0] === name);
        fill(note, error?.message ?? hint);
      }
    },
  };
}
