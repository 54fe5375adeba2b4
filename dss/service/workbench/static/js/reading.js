// How a file is read: the controls for it, and what was last chosen for each stored table.

import { root } from "./api.js";
import { h } from "./dom.js";
import { sentence } from "./format.js";

const choice =
  (...options) =>
  (name) =>
    h(
      "select",
      { name },
      options.map(([value, text]) => h("option", { value }, text)),
    );

const text =
  (placeholder, ...usual) =>
  (name) => [
    h("input", {
      name,
      placeholder,
      list: `usual-${name}`,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
    }),
    h(
      "datalist",
      { id: `usual-${name}` },
      usual.map((value) => h("option", { value })),
    ),
  ];

// By the API's own parameter names.
const FIELDS = {
  header: ["First row", choice(["", "Automatic"], ["true", "Names"], ["false", "Data"])],
  delimiter: ["Separator", text("such as ; or tab", "comma", "semicolon", "tab", "space", "pipe")],
  decimal: ["Decimal mark", choice(["", "Automatic"], ["point", "Point: 1.5"], ["comma", "Comma: 1,5"])],
  date_format: ["Date format", text("such as %d/%m/%Y", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y-%m-%d")],
  missing: ["Gap marks", text("such as n/a, -999")],
  encoding: ["Encoding", text("such as cp1252", "utf-8", "utf-16", "cp1250", "cp1252", "cp1258")],
  sheet: ["Sheet", text("its name or number")],
  format: ["Format", text("such as csv or arff")],
};

export const READING = Object.keys(FIELDS);

/** A fact about a file that was read, in the words of its control. */
export const asRead = (name, value) =>
  `${name === "header" ? "Names in the first row" : (FIELDS[name]?.[0] ?? sentence(name))}: ${value}`;

export const readingFields = () =>
  Object.entries(FIELDS).map(([name, [label, control]]) => h("label", { class: "field" }, label, control(name)));

/** What a control holds, as the values of its parameter. */
export const valuesOf = ({ name, value }) =>
  (name === "missing" ? value.split(",").map((mark) => mark.trim()) : [value]).filter(Boolean);

export function showReading(parent, parameters) {
  for (const control of parent.querySelectorAll("[name]")) control.value = parameters.getAll(control.name).join(", ");
}

/** The choices for a stored table, as a query string. */
export const lastChoices = {
  get: (table) => sessionStorage.getItem(`dss:${root}:choices:${table}`),
  set: (table, choices) => sessionStorage.setItem(`dss:${root}:choices:${table}`, choices),
};
