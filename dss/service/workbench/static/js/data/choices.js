// How the user wants a table read, under the API's own parameter names.
// It lives in the URL, and follows them from Data to Learn.

import { ApiError, get, path, root } from "../api.js";
import { lastChoices, READING } from "../reading.js";
import { remember } from "../shell.js";
import { setParameters } from "../url.js";

const KEYS = ["target", "ignore", "use", "type", "drop_duplicates", ...READING];

export class Choices extends URLSearchParams {
  /** Those in the URL, or else those last made for the table, or else an example's own. */
  static async of(id) {
    const table = (await get("/v1/tables")).tables.find((each) => each.id === id);
    if (!table) {
      remember({ table: null, run: null });
      throw new ApiError({
        code: "no-table",
        detail: "this table is gone",
        hint: "Uploads last until the service stops. Choose Data to add it again.",
      });
    }
    const given = [...new URLSearchParams(location.search)].filter(([key]) => KEYS.includes(key));
    const example = table.example?.target ? { target: table.example.target } : {};
    const choices = new Choices(given.length ? given : (lastChoices.get(id) ?? example));
    choices.table = table;
    choices.keep();
    return choices;
  }

  get query() {
    return Object.fromEntries(KEYS.map((key) => [key, this.getAll(key)]));
  }

  keep() {
    lastChoices.set(this.table.id, this);
    setParameters(this.query);
  }

  link(view) {
    return `${root}${path`/${view}/${this.table.id}`}${this.size ? `?${this}` : ""}`;
  }

  profile() {
    return get(path`/v1/tables/${this.table.id}`, { query: this.query });
  }

  typeOf(column) {
    return this.getAll("type")
      .find((pair) => pair.slice(0, pair.lastIndexOf("=")) === column)
      ?.slice(column.length + 1);
  }
}

export const inputsOf = ({ columns, target }) => columns.filter(({ used, name }) => used && name !== target);
