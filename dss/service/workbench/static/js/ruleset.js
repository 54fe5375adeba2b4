// What the views of one rule set share.

import { path, root } from "./api.js";
import { colourOf } from "./classes.js";
import { $, fill, h } from "./dom.js";
import { counted } from "./format.js";
import { language, termBadge } from "./language.js";
import { notice, swatch } from "./parts.js";
import { session, subject } from "./shell.js";

export const name = subject.ruleset;
export const api = path`/v1/rulesets/${name}`;
export const pages = root + path`/rulesets/${name}`;

/** Its entry in /v1/rulesets, if it has one. */
export const listed = () => session.rulesets.find((each) => each.name === name);

/** A case goes in the fragment, which reaches no server's log. */
export function caseLink(given) {
  const pairs = `${new URLSearchParams(Object.entries(given).filter(([, value]) => value != null))}`;
  // Unescaped, an input of that name would pass for the link that signs in.
  return `${pages}/ask#${pairs.replace(/^token=/, "%74oken=")}`;
}

/** By name, since an unsaved edit may have moved its line. */
export const ruleLink = (rule) => `${pages}/rules#${new URLSearchParams({ rule })}`;

/** An outcome, in its class's colour where the `target` is known. */
export function outcome(value, target) {
  if (value == null) return h("span", { class: "muted" }, "no decision");
  return h(
    "span",
    { class: "outcome" },
    target?.labels.length ? swatch(colourOf(value, target.classes)) : null,
    String(value),
  );
}

function showFacts() {
  const entry = listed();
  if (!entry) return fill($("#facts"), "Not live");
  const facts = entry.version ? [entry.title, counted(entry.rules, "rule"), `version ${entry.version}`] : [];
  fill(
    $("#facts"),
    termBadge(language.states[entry.state]),
    h("span", {}, facts.filter((each) => each !== name).join(" · ")),
  );
}

/** Why the file is not what is live, if it is not. */
export function stateNotice(...actions) {
  const entry = listed();
  if (!entry || entry.state === "current") return null;
  const { tone, meaning } = language.states[entry.state];
  const fault = ({ line, message, code, hint }) =>
    h("li", {}, line && `Line ${line}: `, message ?? code, hint && h("div", { class: "muted" }, hint));
  return notice(
    tone,
    h("strong", {}, meaning, entry.state === "rejected" && entry.version && " The last good version still decides."),
    entry.errors.length > 0 && h("ul", {}, entry.errors.slice(0, 10).map(fault)),
    actions.some(Boolean) && h("div", { class: "row" }, actions),
  );
}

/** For a view that needs a live version: says so, in place of the view, if there is none. */
export function isLive() {
  if (listed()?.version) return true;
  const mend = h(
    "a",
    { class: "button primary", href: `${pages}/rules` },
    listed() ? "Mend the rules" : "Write its rules",
  );
  const title = listed() ? `${name} has no good version yet` : `There is no rule set ${name}`;
  fill($("#view"), stateNotice(), h("section", { class: "card empty" }, h("h1", {}, title), mend));
  return false;
}

session.addEventListener("change", () => $("#facts") && showFacts());
