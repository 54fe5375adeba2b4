// A case's way down the list of rules: those that it passed, and the one that decided or those that still could.

import { h } from "../dom.js";
import { counted } from "../format.js";
import { code } from "../language.js";
import { badge } from "../parts.js";
import { outcome, ruleLink } from "../ruleset.js";

const AT_EACH_END = 3;
const MOST_POSSIBLE = 10;

const ends = (passed) =>
  passed.length > 2 * AT_EACH_END + 1 ? [passed.slice(0, AT_EACH_END), passed.slice(-AT_EACH_END)] : [passed, []];
const reached = ({ rule, possible }) => (rule === null ? possible.slice(0, MOST_POSSIBLE) : [rule]);

/** The names of the rules that `pathList` shows. */
export const shownRules = (answer) => [
  ...ends(answer.passed)
    .flat()
    .map((each) => each.rule),
  ...reached(answer),
];

/** `listed` holds what /rules says of those rules, and is empty for a user who may only decide. */
export function pathList(answer, target, listed) {
  const rules = new Map(listed.map((rule) => [rule.name, rule]));

  function item(name, kind, state, ...lines) {
    const rule = rules.get(name);
    const title = rule ? h("a", { href: ruleLink(name) }, name) : name;
    const head = h(
      "div",
      { class: "row" },
      h("strong", {}, title),
      rule && [h("span", { class: "muted" }, "gives"), outcome(rule.outcome, target)],
      state,
    );
    return { line: rule?.line ?? 0, element: h("li", { class: kind }, head, lines) };
  }

  const passed = ({ rule, condition, values }) => {
    const facts = Object.entries(values)
      .map(([name, value]) => `${name} is ${value ?? "missing"}`)
      .join(" and ");
    return item(
      rule,
      "passed",
      badge("", "Does not hold"),
      h("p", { class: "muted" }, "Needs ", code(condition), `, but ${facts}`),
    );
  };
  const step = ({ condition, value, default: byDefault }) =>
    h(
      "p",
      { class: "step" },
      code(condition),
      value !== null && h("span", { class: "muted" }, `${byDefault ? "by default" : "given"} ${value}`),
    );
  const lit = (name) =>
    name === answer.rule
      ? item(name, "lit", badge("good", "Decides"), answer.path.map(step))
      : item(
          name,
          "possible",
          badge("info", "Could hold"),
          rules.get(name)?.condition && h("p", {}, code(rules.get(name).condition)),
        );
  const more = (count, what) => count > 0 && h("li", { class: "muted more" }, `${counted(count, "more rule")} ${what}`);

  const [first, last] = ends(answer.passed);
  const items = [...first.map(passed), ...last.map(passed), ...reached(answer).map(lit)];
  const skipped = more(answer.passed.length - first.length - last.length, "that do not hold");
  const beforeSkip = items[first.length - 1];
  return h(
    "ol",
    { class: "path" },
    items.toSorted((a, b) => a.line - b.line).map((each) => [each.element, each === beforeSkip && skipped]),
    answer.rule === null && more(answer.possible.length - MOST_POSSIBLE, "that could hold"),
  );
}
