// The rule language and the API's terms, as the service describes them.

import { get } from "./api.js";
import { h } from "./dom.js";
import { badge } from "./parts.js";

export const language = await get("/v1/language");

const keywords = new Set(language.keywords);
const kinds = Object.entries(language.tokens);

/** A fresh expression that matches any token. */
export const tokens = () => new RegExp(kinds.map(([kind, pattern]) => `(?<${kind}>${pattern})`).join("|"), "g");

/** The style class for a match of `tokens`. */
export const tokenClass = (match) =>
  `token-${keywords.has(match[0].toUpperCase()) ? "keyword" : kinds.find(([kind]) => match.groups[kind])[0]}`;

/** A piece of the rule language, highlighted. */
export function code(text) {
  const parts = [];
  let reached = 0;
  for (const match of text.matchAll(tokens())) {
    parts.push(text.slice(reached, match.index), h("span", { class: tokenClass(match) }, match[0]));
    reached = match.index + match[0].length;
  }
  return h("span", { class: "mono rule-text" }, parts, text.slice(reached));
}

export const termBadge = ({ tone, label }) => badge(tone, label);
