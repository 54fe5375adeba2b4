import { $, announce } from "../dom.js";
import { panels } from "../panels.js";
import { listed } from "../ruleset.js";
import { poll, refresh, session, start } from "../shell.js";
import { offerDownloads } from "./downloads.js";
import { Draft, fetchLive } from "./draft.js";
import { watchFindings } from "./findings.js";
import { historyPanel } from "./history.js";
import { impactPanel } from "./impact.js";
import { showStanding } from "./standing.js";
import { ruleTable } from "./table.js";

start("read", async () => {
  const draft = new Draft($("#editor"), await fetchLive());

  // What the panels may ask of the page.
  const view = {
    async catchUp() {
      await refresh();
      if (!session.access.read) return;
      if ((listed()?.version ?? null) !== draft.live.version) draft.follow(await fetchLive());
    },

    async saved(text, change) {
      // Whatever was typed during the save is an edit of the saved text.
      draft.live = { text, version: change.version };
      draft.replace(draft.text, change.version);
      view.warn(change.warnings);
      view.open("editor");
      $("#main").focus({ preventScroll: true });
      await view.catchUp();
    },

    goToLine(line, column) {
      view.open("editor");
      draft.editor.goTo(line, column);
    },
  };

  function showActions() {
    $("#unsaved").hidden = $("#discard").hidden = draft.text === draft.live.text;
    $("#review").hidden = !draft.unsaved || !$("#panel-impact").hidden;
  }

  function followLink() {
    const line = Number(new URLSearchParams(location.hash.slice(1)).get("line"));
    if (line) draft.editor.goTo(line);
  }

  const shown = {
    editor: followLink,
    table: ruleTable(draft, view.goToLine),
    impact: impactPanel(draft, view),
    history: historyPanel(draft, view),
  };
  view.warn = showStanding(draft, view);
  let current = "editor";
  view.open = panels((panel) => {
    current = panel;
    showActions();
    shown[panel]();
  });
  // Another tab, or a newer version, may change the text behind a panel that describes it.
  draft.addEventListener("edit", () => ["table", "impact"].includes(current) && queueMicrotask(() => shown[current]()));
  watchFindings(draft);
  offerDownloads(draft);
  draft.addEventListener("change", showActions);
  poll(view.catchUp);

  function review() {
    view.open("impact");
    $("#save").message.focus();
  }

  $("#review").onclick = review;
  $("#discard").onclick = () => {
    draft.replace(draft.live.text, draft.live.version);
    view.warn([]);
    view.goToLine(1);
    announce("Discarded. Undo brings your text back.");
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    review();
  });
});
