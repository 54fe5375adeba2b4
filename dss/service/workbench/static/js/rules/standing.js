// Notices about how the draft stands to the live version and to the file, each with a way out.

import { post } from "../api.js";
import { $, fill, h } from "../dom.js";
import { counted, sentence } from "../format.js";
import { changes } from "../latest.js";
import { announce, notice } from "../parts.js";
import { api, listed, stateNotice } from "../ruleset.js";
import { attempt, session } from "../shell.js";
import { fetchFile } from "./draft.js";

/** Gives a function that shows the warnings of a change. */
export function showStanding(draft, view) {
  let warnings = [];
  const changed = changes();
  const button = (text, work, kind = "") => h("button", { class: `small ${kind}`, onclick: () => attempt(work) }, text);

  async function merge() {
    const { text } = draft;
    const ask = (base) => post(`${api}/merge`, { body: text || "\n", query: { base } });
    // The history may have been replaced since the draft began.
    const merged = await ask(draft.base).catch((error) =>
      error.code === "no-version" ? ask(null) : Promise.reject(error),
    );
    await view.catchUp();
    if (text !== draft.text) return;
    draft.replace(merged.text, merged.base);
    warn(
      merged.clashes
        ? [
            `the edits clash in ${counted(merged.clashes, "place")}. Both are in the text, between <<<<<<< and >>>>>>>: keep what is right, and delete the marks`,
          ]
        : [],
    );
    announce("Merged. Nothing is saved yet.");
    view.open("editor");
  }

  function keepMine() {
    draft.replace(draft.text, draft.live.version);
    view.open("impact");
  }

  async function openFile() {
    draft.replace(await fetchFile(), draft.live.version);
    announce("The file's text is in the editor. Undo brings back the one before.");
    view.open("editor");
  }

  const overtaken = () =>
    notice(
      "warn",
      h("strong", {}, "Another version has gone live since you began this edit."),
      "Your text is safe. Merge the two, or keep only yours, which undoes the other change when you save.",
      h("div", { class: "row" }, button("Merge both edits", merge, "primary"), button("Keep only mine", keepMine)),
    );

  function show() {
    if (!changed([warnings, draft.overtaken && draft.unsaved, draft.kept, listed()])) return;
    fill(
      $("#standing"),
      warnings.map((text) => notice("warn", `${sentence(text)}.`)),
      draft.overtaken && draft.unsaved && overtaken(),
      !draft.kept &&
        notice("warn", "This browser has no room to keep your edit. Save or download it before you close the tab."),
      stateNotice(
        listed()?.state === "rejected" &&
          (draft.live.version || !draft.live.text) &&
          button("Edit the rejected file", openFile),
      ),
      !listed() &&
        session.access.one_file &&
        notice(
          "warn",
          "This service serves one file, so it cannot take another rule set. Serve a folder to have more.",
        ),
    );
  }

  function warn(texts) {
    warnings = texts;
    show();
  }

  draft.addEventListener("change", show);
  session.addEventListener("change", show);
  show();
  return warn;
}
