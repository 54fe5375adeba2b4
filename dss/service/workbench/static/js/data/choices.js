// How the user wants a table read, under the API's own parameter names. It lives in the URL, and follows them from Data to Learn.

import { ApiError, get, path, root } from "../api.js";
import { h, notice, sentence } from "../dom.js";
import { remember } from "../shell.js";
import { setParameters } from "./parts.js";

const KEYS = ["target", "ignore", "use", "type", "drop_duplicates", "missing", "delimiter", "decimal", "encoding", "header", "date_format", "sheet", "format"];

export class Choices extends URLSearchParams {
  /** Those in the URL, or else those last made for the table, or else an example's own. */
  static async of(id) {
    const table = (await get("/v1/tables")).tables.find((each) => each.id === id);
    if (!table) {
      remember({ table: null, run: null });
      throw new ApiError({ code: "no-table", detail: "this table is gone", hint: "Uploads last until the service stops. Choose Data to add it again." });
    }
    const given = [...new URLSearchParams(location.search)].filter(([key]) => KEYS.includes(key));
    const example = table.example?.target ? { target: table.example.target } : {};
    const choices = new Choices(given.length ? given : (sessionStorage.getItem(`dss:${root}:choices:${id}`) ?? example));
    choices.table = table;
    choices.keep();
    return choices;
  }

  get query() {
    return Object.fromEntries(KEYS.map((key) => [key, this.getAll(key)]));
  }

  keep() {
    sessionStorage.setItem(`dss:${root}:choices:${this.table.id}`, this);
    setParameters(this.query);
  }

  link(view) {
    return `${root}${path`/${view}/${this.table.id}`}${this.size ? `?${this}` : ""}`;
  }

  profile() {
    return get(path`/v1/tables/${this.table.id}`, { query: this.query });
  }

  typeOf(column) {
    return this.getAll("type").find((pair) => pair.slice(0, pair.lastIndexOf("=")) === column)?.slice(column.length + 1);
  }
}

const CONTROLS = {
  algorithm: "Algorithm", cost: "Costs", "date-format": "Date format", decimal: "Decimal mark", delimiter: "Separator",
  encoding: "Encoding", folds: "Folds", format: "Format", header: "First row: names", "no-header": "First row: data",
  ignore: "Leave out", missing: "Gap marks", prune: "Pruning", sheet: "Sheet", target: "Target", type: "Type", use: "Use",
};
const OPTION = new RegExp(`(?<= )--(${Object.keys(CONTROLS).join("|")})(?![\\w-])`);

/** The service's advice names the command's options. Here each is a control, so it goes by that name. */
export const advice = (text) =>
  sentence(text.replace(/\badd(?= --)/gi, "choose")).split(OPTION).map((part, index) => (index % 2 ? h("b", { class: "control" }, CONTROLS[part]) : part));

export const noticeList = (notices) =>
  notices.length ? h("div", { class: "notice warn notices", tabindex: 0 }, h("ul", {}, notices.map((text) => h("li", {}, advice(text))))) : null;

/** A problem document, with the line that it is about. */
export function refusal({ detail, hint, errors = [] }) {
  const [{ message = detail, source, line, excerpt } = {}, ...more] = errors;
  return notice(
    "bad",
    h("strong", {}, sentence(message)),
    source ? h("p", { class: "small" }, source, line ? `, line ${line}` : "") : null,
    excerpt ? h("pre", {}, excerpt.slice(0, 500)) : null,
    hint ? h("p", {}, advice(hint)) : null,
    more.slice(0, 9).map((each) => h("p", {}, advice([each.message, each.hint].filter(Boolean).join(". ")))),
  );
}
