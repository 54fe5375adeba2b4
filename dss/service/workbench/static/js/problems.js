// What the service refused or noticed, in the page's own terms.

import { h } from "./dom.js";
import { sentence } from "./format.js";
import { notice } from "./parts.js";

const MOST_FAULTS = 10;
const CONTROLS = {
  algorithm: "Algorithm",
  cost: "Costs",
  "date-format": "Date format",
  decimal: "Decimal mark",
  delimiter: "Separator",
  encoding: "Encoding",
  folds: "Folds",
  format: "Format",
  header: "First row: names",
  "no-header": "First row: data",
  ignore: "Leave out",
  missing: "Gap marks",
  prune: "Pruning",
  sheet: "Sheet",
  target: "Target",
  type: "Type",
  use: "Use",
};
const OPTION = new RegExp(`(?<= )--(${Object.keys(CONTROLS).join("|")})(?![\\w-])`);

/** The service's advice names the command's options. Here each is a control, so it goes by that name. */
const advice = (text) =>
  sentence(text.replace(/\badd(?= --)/gi, "choose"))
    .split(OPTION)
    .map((part, index) => (index % 2 ? h("b", { class: "control" }, CONTROLS[part]) : part));

export const noticeList = (notices) =>
  notices.length
    ? h(
        "div",
        { class: "notice warn notices", tabindex: 0 },
        h(
          "ul",
          {},
          notices.map((text) => h("li", {}, advice(text))),
        ),
      )
    : null;

/** A problem document or any other error: its first fault with its place, the next step, and its further faults. */
export function problemNotice({ detail, message = detail, hint, errors = [] }) {
  const [first = {}, ...more] = errors.slice(0, MOST_FAULTS);
  const place = first.line && (first.source ? `${first.source}, line ${first.line}` : `Line ${first.line}`);
  const ownHint = (each) => (each.hint && each.hint !== hint ? [". ", advice(each.hint)] : null);
  const fault = (each) =>
    h("li", {}, each.line && `Line ${each.line}: `, advice(each.message ?? each.code), ownHint(each));
  return notice(
    "bad",
    h("strong", {}, sentence(first.source || first.line ? first.message : message)),
    place ? h("p", { class: "small" }, place) : null,
    first.excerpt ? h("pre", {}, first.excerpt.slice(0, 500)) : null,
    hint ? h("p", {}, advice(hint)) : null,
    more.length > 0 && h("ul", {}, more.map(fault)),
  );
}
