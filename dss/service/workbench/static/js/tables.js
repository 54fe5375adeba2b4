// Tables, and turning their pages.

import { fill, h } from "./dom.js";
import { number } from "./format.js";

const collator = new Intl.Collator(undefined, { numeric: true });
const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b));

/**
 * A table that scrolls, by keyboard too. The columns in `words` hold text and the others figures; by default all are text.
 * `mark(row, column)` gives a cell's further attributes.
 */
export function table(label, { header, rows, words }, mark = () => null) {
  const kind = (column) => (words && !words.includes(column) ? "number" : null);
  const cell = (row) => (content, column) =>
    h(
      column ? "td" : "th",
      { class: kind(column), scope: column ? null : "row", ...mark(row, column) },
      content ?? h("span", { class: "muted" }, "(gap)"),
    );
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      header.map((name, column) => h("th", { class: kind(column), scope: "col" }, name)),
    ),
  );
  const body = h(
    "tbody",
    {},
    rows.map((cells, row) => h("tr", {}, cells.map(cell(row)))),
  );
  return h(
    "div",
    { class: "scroll cells", tabindex: 0, role: "region", "aria-label": label },
    h("table", {}, head, body),
  );
}

/** The element's `show(first, total)` says which rows are in view, and `onTurn(first)` asks for others. */
export function pager(size, onTurn) {
  let first = 0;
  const range = h("span", { class: "muted small", role: "status" });
  // A button that is really disabled would lose the focus.
  const turn = (text, step) =>
    h(
      "button",
      { class: "small", onclick: ({ target }) => target.ariaDisabled === "true" || onTurn(first + step) },
      text,
    );
  const [previous, next] = [turn("Previous", -size), turn("Next", size)];
  const element = h("div", { class: "row end" }, range, previous, next);

  function show(start, total) {
    first = start;
    fill(range, `${number(first + 1)}–${number(Math.min(first + size, total))} of ${number(total)}`);
    previous.ariaDisabled = first === 0;
    next.ariaDisabled = first + size >= total;
    element.hidden = total <= size;
  }

  return Object.assign(element, { show });
}

/**
 * A table of any length, which puts only one page of its rows in the document.
 * Each column has a `title` and `cell(row)`, and may have `key(row)` to sort by and a `class`.
 * The element's `show(rows)` replaces the rows and keeps the order.
 */
export function pagedTable(label, columns, rows, size = 50) {
  let sorted,
    by,
    direction = 1,
    first = 0;
  const body = h("tbody");
  const pages = pager(size, showPage);
  const headings = columns.map((column) =>
    h(
      "th",
      { scope: "col", class: column.class },
      column.key ? h("button", { class: "sort", onclick: () => sort(column) }, column.title) : column.title,
    ),
  );

  function showPage(start) {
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
    pages.show(first, sorted.length);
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
  const element = h("div", { class: "stack tight" }, h("div", { class: "scroll" }, table), pages);
  return Object.assign(element, { show, update: (given) => show(given, first) });
}
