// What saving the draft would change, and saving it.

import { post, publish } from "../api.js";
import { $, fill, h } from "../dom.js";
import { busy, latest } from "../latest.js";
import { announce, notice } from "../parts.js";
import { api, name } from "../ruleset.js";
import { attempt, session } from "../shell.js";
import { tableChoice } from "../table-choice.js";
import { linesCard, logCard, regionsCard, rowFlips } from "./comparison.js";
import { reportOn } from "./findings.js";

const MOST_ERRORS = 10;

/** Gives the function that brings the panel up to date. `view` is what main.js shares. */
export function impactPanel(draft, view) {
  const save = $("#save button");

  const showRows = latest((signal) =>
    attempt(async () => {
      const table = choice.chosen();
      if (!table) return fill($("#data-flips"));
      const body = new FormData();
      body.append("text", new Blob([draft.text]));
      if (table.file) body.append("data", table.file);
      fill($("#data-flips"), h("progress", { "aria-label": "Deciding the rows" }));
      const found = await post(`${api}/diff`, { body, query: { ...table.query, logged: 0 }, signal }).finally(
        () => signal.aborted || fill($("#data-flips")),
      );
      fill($("#data-flips"), rowFlips(found.data));
    }, $("#data-problem")),
  );
  const choice = tableChoice(showRows);
  fill($("#data-choice"), choice.element);

  function errorsNotice(findings) {
    const item = ({ line, column, message }) =>
      h(
        "li",
        {},
        h("button", { class: "link", onclick: () => view.goToLine(line ?? 1, column) }, `Line ${line ?? 1}`),
        `: ${message}`,
      );
    const errors = findings.filter((each) => each.severity === "error").slice(0, MOST_ERRORS);
    return notice("bad", h("strong", {}, "This text cannot go live yet."), h("ul", {}, errors.map(item)));
  }

  async function compare(signal) {
    const { text } = draft;
    const sent = { body: text || "\n", signal };
    // The quickest part comes first.
    const lines = draft.live.version && (await post(`${api}/diff/lines`, sent));
    fill($("#impact-lines"), lines && linesCard("Lines that change", lines));
    const report = await reportOn(text);
    signal.throwIfAborted();
    const comparable = draft.live.version && report.version;
    const found = comparable && (await post(`${api}/diff`, sent));
    const whyNoLog = session.access.admin
      ? "The decision log is off. Monitor says how to turn it on."
      : "Sign in to see which past decisions would change.";
    fill(
      $("#impact"),
      !report.ok && errorsNotice(report.findings),
      !draft.live.version && report.ok && notice("info", "Nothing is live under this name, so no case changes."),
      found && regionsCard(found),
    );
    fill($("#log-impact"), found && logCard(found.log, whyNoLog));
    $("#past-cases").hidden = !comparable;
    save.disabled = !report.ok;
    if (comparable) await Promise.all([choice.offerTables(), showRows()]);
  }

  const show = latest((signal) =>
    attempt(async () => {
      fill($("#impact"), h("p", { class: "card muted" }, "Comparing with the live version…"));
      fill($("#impact-lines"));
      $("#past-cases").hidden = true;
      save.disabled = false;
      $("#unchanged").hidden = draft.unsaved;
      $("#changed").hidden = !draft.unsaved;
      await view.catchUp();
      if (draft.unsaved)
        await busy($("#impact"), signal, () => compare(signal)).catch((error) => {
          if (!signal.aborted) fill($("#impact"));
          throw error;
        });
    }, $("#save-problem")),
  );

  $("#save").onsubmit = (event) => {
    event.preventDefault();
    if (save.ariaDisabled) return;
    save.ariaDisabled = true;
    attempt(async () => {
      const { text } = draft;
      try {
        const change = await publish(name, text, draft.base, event.target.message.value.trim());
        event.target.reset();
        await view.saved(text, change);
        announce("Saved. The new version is live.");
      } catch (error) {
        if (error.code !== "stale") throw error;
        await view.catchUp();
        fill($("#save-problem"), notice("bad", "Not saved: another version went live first. Your text is unchanged."));
      }
    }, $("#save-problem")).finally(() => (save.ariaDisabled = null));
  };

  return show;
}
