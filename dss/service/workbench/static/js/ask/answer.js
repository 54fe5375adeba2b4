// A decision for people: its status, its reasons, its evidence, and where to go from it.

import { colourOf } from "../classes.js";
import { h } from "../dom.js";
import { counted, number, percent, sentence } from "../format.js";
import { language, termBadge } from "../language.js";
import { badge, bar, card, notice, stat } from "../parts.js";
import { caseLink, outcome } from "../ruleset.js";

const MOST_CLASSES = 8;
const MOST_NEEDS = 4;
const MOST_WHAT_IFS = 6;

const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 5 });

// Cases with gaps count in part.
const cases = (weight) => counted(weight < 10 ? weight : Math.round(weight), "case");

/** `actions` has `focus(input)` and `keep()`. */
export function answerCards(answer, target, actions) {
  const term = language.statuses[answer.status];
  const isRough = answer.status === "estimated" && !target.labels.length;
  const decision = isRough ? `about ${rounded(answer.decision)}` : answer.decision;
  const headline = h(
    "section",
    { class: `card stack verdict ${term.tone}`, "aria-label": "The answer" },
    h(
      "div",
      { class: "row spread" },
      h("div", {}, h("p", { class: "muted" }, target.name), h("h2", { id: "decision" }, outcome(decision, target))),
      h("button", { class: "small", onclick: actions.keep }, "Save as a test"),
    ),
    h(
      "p",
      { class: "row" },
      termBadge(term),
      answer.rule !== null && badge("", `Rule ${answer.rule}`),
      h("span", { class: "muted" }, term.meaning),
    ),
    h("p", { id: "explanation" }, answer.explanation, "."),
    answer.warnings.map((warning) => notice("warn", `${warning}.`)),
  );
  return [
    headline,
    h("div", { class: "details" }, needsCard(answer, actions), evidenceCard(answer, target), whatIfCard(answer)),
  ];
}

function needsCard({ needs }, { focus }) {
  const item = (name, index) =>
    h("button", { class: `small ${index ? "" : "primary"}`, onclick: () => focus(name) }, name);
  return (
    needs.length > 0 &&
    card(
      "Find out next",
      null,
      h("p", { class: "muted small" }, needs.length > 1 ? "The most useful comes first." : "This would settle it."),
      h("div", { class: "row" }, needs.slice(0, MOST_NEEDS).map(item)),
    )
  );
}

function evidenceCard({ status, evidence, probabilities, confidence }, target) {
  if (!evidence) return null;
  if (!target.labels.length) {
    const figures = [
      ["Past cases", evidence.count],
      ["Their mean", evidence.mean],
      ["Give or take", evidence.sd],
    ];
    return (
      "count" in evidence &&
      card(
        "Evidence",
        null,
        h(
          "dl",
          { class: "stats" },
          figures.map(([title, value]) => stat(title, rounded(value))),
        ),
      )
    );
  }
  const chances = Object.entries(probabilities ?? {}).sort(([, a], [, b]) => b - a);
  const weights = new Map(Object.entries(evidence));
  const row = ([label, chance]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, outcome(label, target)),
      h("td", { class: "chance" }, bar(chance, colourOf(label, target.classes))),
      h("td", { class: "number" }, percent(chance)),
      // An estimate weighs its rules, so their cases are not in proportion to its chances.
      status !== "estimated" && h("td", { class: "number muted" }, cases(weights.get(label) ?? 0)),
    );
  return card(
    "Evidence",
    null,
    h(
      "p",
      { class: "muted small" },
      "The chance of each outcome, going by past cases like this one.",
      confidence !== null && ` Confidence: ${number(confidence)}.`,
    ),
    h("table", { class: "chances" }, h("tbody", {}, chances.slice(0, MOST_CLASSES).map(row))),
  );
}

function whatIfCard({ what_if: all }) {
  const ranked = all.toSorted((a, b) => !a.case - !b.case);
  const item = ({ case: changed, decision, explanation, proved }) =>
    h(
      "li",
      { class: changed ? null : "muted" },
      h(
        "span",
        {},
        changed ? explanation : sentence(explanation),
        changed && !proved && h("span", { class: "muted" }, " (a smaller change may exist)"),
      ),
      changed &&
        h(
          "a",
          { class: "button small", href: caseLink(changed), "aria-label": `Try it: the case that gives ${decision}` },
          "Try it",
        ),
    );
  const list = (items) => h("ul", { class: "what-ifs" }, items.map(item));
  const rest = ranked.slice(MOST_WHAT_IFS);
  return (
    all.length > 0 &&
    card(
      "What if",
      null,
      list(ranked.slice(0, MOST_WHAT_IFS)),
      rest.length > 0 &&
        h("details", {}, h("summary", { class: "small muted" }, `${number(rest.length)} more`), list(rest)),
    )
  );
}
