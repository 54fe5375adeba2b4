import { post } from "../api.js";
import { $ } from "../dom.js";
import { panels } from "../panels.js";
import { announce } from "../parts.js";
import { api, listed } from "../ruleset.js";
import { attempt, poll, refresh, session, start } from "../shell.js";
import { fragment } from "../url.js";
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
    $("#unsaved").hidden = $("#discard").hidden = !draft.edited;
    $("#review").hidden = !draft.unsaved || !$("#panel-impact").hidden;
  }

  async function followLink() {
    const rule = fragment().get("rule");
    // The findings say so if the text cannot be read.
    const { rules } = await post(`${api}/rules`, { body: draft.text, query: { rule } }).catch(() => ({ rules: [] }));
    if (rules.length) draft.editor.goTo(rules[0].line);
  }

  const showFindings = watchFindings(draft);
  const shown = {
    editor() {
      showFindings();
      if (fragment().has("rule")) attempt(followLink);
    },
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
  offerDownloads(draft);
  draft.addEventListener("change", showActions);
  poll(async () => {
    const { version } = draft.live;
    await view.catchUp();
    // These two compare with the live version.
    if (version !== draft.live.version && ["impact", "history"].includes(current)) shown[current]();
  });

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
