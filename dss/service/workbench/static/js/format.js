// Words, numbers and times, as people read them.

import { h } from "./dom.js";

export const sentence = (text) => (/^dss\b/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));
export const number = (value, digits = 2) => value.toLocaleString("en", { maximumFractionDigits: digits });
export const percent = (share, digits = 1) =>
  share.toLocaleString("en", { style: "percent", minimumFractionDigits: digits, maximumFractionDigits: digits });
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const time = (iso) =>
  h("time", { datetime: iso }, new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }));
