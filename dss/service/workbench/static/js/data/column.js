// One column's card: its controls, and its distribution by class.

import { inWords, stacked, sum } from "../classes.js";
import { h } from "../dom.js";
import { counted, number, sentence } from "../format.js";
import { badge } from "../parts.js";
import { table } from "../tables.js";

const TYPES = { number: "Number", label: "Label", date: "Date", datetime: "Date and time" };

/** `asked` is the type that the user chose, and `on` has the handlers `use` and `type`. */
export function columnCard(column, { target, legend }, asked, on) {
  const { name, used, reason, distribution } = column;
  const role =
    name === target
      ? badge("info", "Target")
      : h(
          "label",
          { class: "use" },
          h("input", {
            type: "checkbox",
            checked: used,
            "aria-label": `Use ${name}`,
            "data-key": `use ${name}`,
            onchange: (event) => on.use(event.target.checked),
          }),
          "Use",
        );
  const type = h(
    "select",
    { "aria-label": `Type of ${name}`, "data-key": `type ${name}`, onchange: (event) => on.type(event.target.value) },
    h("option", { value: "" }, asked ? "Automatic" : `${sentence(column.type)} (auto)`),
    Object.entries(TYPES).map(([value, text]) => h("option", { value, selected: value === asked }, text)),
  );
  const facts = [
    column.distinct && counted(column.distinct, "label"),
    "min" in column && `${column.min} to ${column.max}`,
    column.missing && counted(column.missing, "gap"),
  ];
  return h(
    "li",
    { class: `card column${used ? "" : " unused"}` },
    h("div", { class: "column-head" }, h("h3", { title: name }, name), role),
    h("div", { class: "column-head" }, h("span", { class: "muted small" }, facts.filter(Boolean).join(" · ")), type),
    used && distribution
      ? chart(column, legend)
      : h("p", { class: "muted left-out" }, `Left out: ${reason ?? "it is text"}.`),
  );
}

function chart({ name, type, min, max, distribution: { bars, gaps } }, legend) {
  const all = [...bars, ...(sum(gaps) ? [{ label: "(gap)", counts: gaps }] : [])].map(({ label, counts }) => {
    const weights = legend.map((each, index) => [each, counts[index]]);
    return { label, counts, weights, total: sum(counts), title: `${label}: ${inWords(weights) || "no rows"}` };
  });
  const most = Math.max(1, ...all.map((bar) => bar.total));
  const length = (bar) =>
    h(
      "span",
      { class: "length", title: bar.title, style: { "--length": bar.total / most } },
      stacked(bar.weights, legend),
    );
  const row = (bar) => [
    h("span", { class: "name", title: bar.title }, bar.label),
    length(bar),
    h("span", { class: "number muted" }, number(bar.total)),
  ];
  const ends = [min, max].map((end) => h("span", {}, `${end}`));
  const drawing =
    type === "label" || bars.length <= 5
      ? h("div", { class: "bars" }, all.map(row))
      : h(
          "div",
          { class: "chart" },
          h("div", { class: "histogram" }, all.slice(0, bars.length).map(length)),
          h("div", { class: "axis muted" }, ends),
        );
  drawing.ariaHidden = true;
  const counts = () => ({
    header: [name, ...legend],
    rows: all.map((bar) => [bar.label, ...bar.counts.map((count) => number(count))]),
    words: [0],
  });
  const reveal = ({ target }) => target.children.length === 1 && target.append(table(`${name} by class`, counts()));
  return [
    drawing,
    h("details", { class: "small", ontoggle: reveal }, h("summary", { class: "muted" }, "Counts by class")),
  ];
}
