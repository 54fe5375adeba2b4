// The text being edited, and the version that it began from. The browser keeps it until it is saved or discarded.

import { request, root } from "../api.js";
import { $ } from "../dom.js";
import { api, listed, name } from "../ruleset.js";
import { session } from "../shell.js";
import { createEditor } from "./editor.js";

const KEY = `dss:${root}:draft:${name}`;
// Storing blocks the page, so it waits for a pause in the typing, and a large text for a longer one.
const keepAfterMs = (length) => 250 + length / 1000;

/** With the editor's line ends, or a file from Windows would count as edited. */
const textOf = async (response) => (await response.text()).replace(/\r\n?/g, "\n");

export const fetchFile = async () => textOf(await request("GET", `${api}/file`));

/** The live text and its `version`. With none, editing begins from the rejected file, or else from an example. */
export async function fetchLive() {
  if (!listed()) return { version: null, text: $("#starter").content.textContent };
  if (!listed().version) return { version: null, text: session.access.admin ? await fetchFile().catch(() => "") : "" };
  const response = await request("GET", `${api}/source`);
  return { version: response.headers.get("ETag").split('"')[1], text: await textOf(response) };
}

/** An "edit" event follows each change of the text, and a "change" event any change at all. */
export class Draft extends EventTarget {
  /** False while the browser has no room for the text. */
  kept = true;
  #timer;

  constructor(parent, live) {
    super();
    const stored = JSON.parse(localStorage.getItem(KEY));
    this.live = live;
    this.base = stored && stored.text !== live.text ? live.version && stored.base : live.version;
    this.editor = createEditor(parent, stored?.text ?? live.text, () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#keep(), keepAfterMs(this.editor.length()));
      this.#emit("edit", "change");
    });
    addEventListener("visibilitychange", () => this.#flush());
    addEventListener("beforeunload", (event) => {
      this.#flush();
      if (!this.kept) event.preventDefault();
    });
    // Tabs share one draft, or the last to close would overwrite the other's.
    addEventListener("storage", ({ key, newValue }) => {
      if (key !== KEY || !this.kept || this.#timer) return;
      const { text, base } = JSON.parse(newValue) ?? { text: this.live.text, base: this.live.version };
      this.replace(text, base, { keep: false });
    });
  }

  get text() {
    return this.editor.text();
  }

  /** This is asked at each keystroke, and the lengths nearly always settle it. */
  get edited() {
    return this.editor.length() !== this.live.text.length || this.text !== this.live.text;
  }

  get unsaved() {
    return !this.live.version || this.edited;
  }

  /** Whether another version has gone live since this edit began. */
  get overtaken() {
    return this.base !== this.live.version;
  }

  replace(text, base, { keep = true } = {}) {
    this.base = base;
    if (text !== this.text) this.editor.replace(text);
    clearTimeout(this.#timer);
    this.#timer = null;
    if (keep) this.#keep();
    this.#emit("change");
  }

  /** Take note of the live version. Only a text with no edit of its own follows it. */
  follow(live) {
    const untouched = !this.edited;
    this.live = live;
    if (untouched) this.replace(live.text, live.version, { keep: false });
    else this.replace(this.text, live.version && this.base);
  }

  #flush() {
    if (this.#timer) this.#keep();
  }

  #keep() {
    clearTimeout(this.#timer);
    this.#timer = null;
    try {
      if (!this.edited) {
        this.base = this.live.version;
        localStorage.removeItem(KEY);
      } else {
        localStorage.setItem(KEY, JSON.stringify({ base: this.base, text: this.text }));
      }
      this.kept = true;
    } catch {
      this.kept = false;
    }
    this.#emit("change");
  }

  #emit(...types) {
    for (const type of types) this.dispatchEvent(new Event(type));
  }
}
