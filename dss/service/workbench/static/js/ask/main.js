import { get, post } from "../api.js";
import { $, counted, fill, notice } from "../dom.js";
import { language } from "../language.js";
import { busy, latest } from "../latest.js";
import { panels } from "../panels.js";
import { api, caseLink, isLive, listed } from "../ruleset.js";
import { attempt, refresh, start } from "../shell.js";
import { answerCards } from "./answer.js";
import { caseForm } from "./form.js";
import { keepAsTest } from "./keeping.js";
import { showPath } from "./path.js";
import { scoringPanel } from "./scoring.js";

start("decide", async () => {
  if (!isLive()) return;
  let declared, form, shownLink;

  /** Make the form for the live version, keeping what was typed. */
  async function declare() {
    const typed = form?.read() ?? {};
    declared = await get(`${api}/declarations`);
    form = caseForm($("#fields"), declared.inputs);
    form.write(Object.entries(typed));
    fill($("#input-count"), counted(declared.inputs.length, "input"));
  }

  function showAnswer(answer, given) {
    form.mark(answer ?? {});
    $("#prompt").hidden = Boolean(answer);
    $("#result").hidden = !answer;
    $("#result").classList.remove("outdated");
    if (!answer) return;
    const { target } = declared;
    fill($("#answer"), answerCards(answer, target, { focus: form.focus, keep: () => keepAsTest(answer, given) }));
    fill($("#spoken"), `${language.statuses[answer.status].label}: ${answer.explanation}`);
    $("#decision").scrollIntoView({ block: "nearest" });
    return showPath({ answer, given, target, rules: listed().rules });
  }

  const ask = latest(async (signal) => {
    await refresh();
    if (listed()?.version !== declared.version) {
      const focused = document.activeElement.id;
      await declare();
      document.getElementById(focused)?.focus();
    }
    const given = form.read();
    const decide = () => post(`${api}/decide`, { json: { input: given }, query: { explain: "full" }, signal });
    const answer = await busy($("#result"), signal, decide).catch((error) => {
      if (signal.aborted) throw error;
      showAnswer(null);
      if (error.code === "invalid") {
        form.mark(error);
        form.focus(error.errors[0].input);
        error.message = `nothing was decided: ${error.message}`;
      }
      throw error;
    });
    await showAnswer(answer, given);
  });

  function setLink(link) {
    if (new URL(link, location).href !== location.href) history.pushState(null, "", link);
    shownLink = location.href;
  }

  async function followLink() {
    // Coming back by the tab keeps the case, which is then not asked, and so not logged, twice.
    if (location.href === shownLink || !location.href.includes("#") || location.hash.startsWith("#token=")) return;
    shownLink = location.href;
    const strangers = form.write(new URLSearchParams(location.hash.slice(1)));
    await attempt(ask, $("#ask-problem"));
    if (strangers.length)
      $("#ask-problem").append(
        notice("warn", `The live rules have no input ${strangers.join(", ")}, so that was left out.`),
      );
  }

  await declare();
  const shown = { case: followLink, file: scoringPanel() };
  panels((panel) => shown[panel]());

  $("#case").oninput = () => $("#result").classList.add("outdated");
  $("#case").onsubmit = (event) => {
    event.preventDefault();
    setLink(caseLink(form.read()));
    attempt(ask, $("#ask-problem"));
  };
  $("#clear").onclick = () => {
    setLink(location.pathname);
    form.write([]);
    fill($("#ask-problem"));
    showAnswer(null);
  };
});
