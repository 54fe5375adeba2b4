// The findings of `check`, kept in step with the text.

import { post } from "../api.js";
import { $, fill, h } from "../dom.js";
import { counted, number, sentence } from "../format.js";
import { badge } from "../parts.js";
import { problemNotice } from "../problems.js";
import { api, caseLink } from "../ruleset.js";

const PAUSE_MS = 400;
const MOST_LISTED = 50;
const MOST_MARKED = 1000;
const SEVERITIES = { error: ["bad", "error"], warning: ["warn", "warning"], info: ["info", "note"] };

let last = {};

/** The editor and Impact ask about the same text, and checking a large one takes a while. */
export function reportOn(text) {
  if (last.text !== text) {
    const asked = { text, report: post(`${api}/check`, { body: text || "\n", quiet: true }) };
    asked.report.catch(() => (asked.text = null));
    last = asked;
  }
  return last.report;
}

/** Gives the function to call when the editor comes into view. Until then, other panels have the service's time. */
export function watchFindings(draft) {
  let timer,
    running = false,
    wanted = true;

  // One check at a time: the service would finish an abandoned one all the same.
  async function check() {
    wanted = true;
    if (running || $("#panel-editor").hidden) return;
    running = true;
    while (wanted) {
      wanted = false;
      const { text } = draft;
      const report = await reportOn(text).catch((error) => error);
      if (text !== draft.text) continue;
      $("#findings").ariaBusy = null;
      if (report instanceof Error) showFailure(report);
      else show(report);
    }
    running = false;
  }

  function showFailure(error) {
    draft.editor.mark([]);
    fill($("#verdict"), badge("warn", "Not checked"));
    fill($("#findings"), problemNotice(error), h("button", { onclick: check }, "Check again"));
  }

  function show({ findings, ok, rules, tests }) {
    const [faults, notes] = [
      findings.filter((each) => each.severity !== "info"),
      findings.filter((each) => each.severity === "info"),
    ];
    draft.editor.mark(faults.slice(0, MOST_MARKED));
    const counts = Object.entries(Object.groupBy(faults, (each) => each.severity));
    const badges = counts.map(([severity, { length }]) =>
      badge(SEVERITIES[severity][0], counted(length, SEVERITIES[severity][1])),
    );
    fill($("#verdict"), faults.length ? badges : badge("good", "No faults"));
    const wasOpen = $("#findings details")?.open;
    fill(
      $("#findings"),
      h(
        "p",
        { class: "muted small" },
        ok
          ? `Checked ${counted(rules, "rule")} and ${counted(tests, "test")}.`
          : "This text cannot go live until its errors are mended.",
      ),
      faults.length > 0 && list(faults),
      notes.length > 0 &&
        h("details", { open: wasOpen }, h("summary", { class: "small" }, counted(notes.length, "note")), list(notes)),
    );
  }

  const list = (findings) =>
    h(
      "ul",
      { class: "findings" },
      findings.slice(0, MOST_LISTED).map(item),
      findings.length > MOST_LISTED &&
        h("li", { class: "muted small" }, `and ${number(findings.length - MOST_LISTED)} more`),
    );

  function item({ severity, line, column, message, hint, example }) {
    const [tone, word] = SEVERITIES[severity];
    return h(
      "li",
      { class: tone },
      h(
        "button",
        { class: "link", onclick: () => draft.editor.goTo(line ?? 1, column) },
        sentence(word),
        line && ` on line ${line}`,
      ),
      h("p", {}, sentence(message)),
      hint ? h("p", { class: "muted small" }, hint) : null,
      example && h("a", { class: "small", href: caseLink(example) }, "Ask the live rules about such a case"),
    );
  }

  draft.addEventListener("edit", () => {
    $("#findings").ariaBusy = true;
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_MS);
  });
  return () => wanted && check();
}
