// A table of any length, which puts only one page of its rows in the document.

import { fill, h, number } from "./dom.js";

const collator = new Intl.Collator(undefined, { numeric: true });
const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b));

/**
 * Each column has a `title` and `cell(row)`, and may have `key(row)` to sort by and a `class`.
 * The element's `show(rows)` replaces the rows and keeps the order.
 */
export function pagedTable(label, columns, rows, size = 50) {
  let sorted,
    by,
    direction = 1,
    first = 0;
  const body = h("tbody");
  const range = h("span", { class: "muted small", role: "status" });
  const turn = (text, step) => h("button", { class: "small", onclick: () => showPage(first + step) }, text);
  const [previous, next] = [turn("Previous", -size), turn("Next", size)];
  const pager = h("div", { class: "row end" }, range, previous, next);
  const headings = columns.map((column) =>
    h(
      "th",
      { scope: "col", class: column.class },
      column.key ? h("button", { class: "sort", onclick: () => sort(column) }, column.title) : column.title,
    ),
  );

  function showPage(start) {
    if (start < 0 || start >= (sorted.length || 1)) return;
    first = start;
    const page = sorted.slice(first, first + size);
    fill(
      body,
      page.map((row) =>
        h(
          "tr",
          {},
          columns.map((column) => h("td", { class: column.class, "data-title": column.title }, column.cell(row))),
        ),
      ),
    );
    if (!page.length) fill(body, h("tr", {}, h("td", { colspan: columns.length, class: "muted" }, "Nothing to show.")));
    fill(range, `${number(first + 1)}–${number(first + page.length)} of ${number(sorted.length)}`);
    // A disabled button would lose the focus.
    previous.ariaDisabled = first === 0;
    next.ariaDisabled = first + size >= sorted.length;
    pager.hidden = sorted.length <= size;
  }

  function sort(column) {
    direction = column === by ? -direction : 1;
    by = column;
    headings.forEach(
      (th, i) => (th.ariaSort = columns[i] === by ? (direction > 0 ? "ascending" : "descending") : null),
    );
    show(rows);
  }

  function show(given, start = 0) {
    sorted = rows = given;
    if (by) {
      const keyed = rows.map((row) => [by.key(row), row]);
      // Rows with no value go last, in either direction.
      keyed.sort(([a], [b]) => (a == null || b == null ? (a == null) - (b == null) : direction * compare(a, b)));
      sorted = keyed.map(([, row]) => row);
    }
    showPage(start < rows.length ? start : 0);
  }

  show(rows);
  const table = h("table", { "aria-label": label }, h("thead", {}, h("tr", {}, headings)), body);
  const element = h("div", { class: "stack tight" }, h("div", { class: "scroll" }, table), pager);
  return Object.assign(element, { show, update: (given) => show(given, first) });
}
