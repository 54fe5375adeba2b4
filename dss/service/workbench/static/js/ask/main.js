import { get, post } from "../api.js";
import { $, fill, h } from "../dom.js";
import { counted } from "../format.js";
import { language } from "../language.js";
import { busy, changes, latest } from "../latest.js";
import { panels } from "../panels.js";
import { notice } from "../parts.js";
import { api, caseLink, isLive, listed } from "../ruleset.js";
import { attempt, poll, refresh, session, start } from "../shell.js";
import { fragment } from "../url.js";
import { answerCards } from "./answer.js";
import { caseForm } from "./form.js";
import { keepAsTest } from "./keeping.js";
import { showPath } from "./path.js";
import { scoringPanel } from "./scoring.js";

const changed = changes();

start("decide", async () => {
  if (!isLive()) return;
  let declared, form, shownLink, answered;

  /** Make the form for the live version, keeping what was typed. */
  async function declare() {
    const typed = form?.read() ?? {};
    declared = await get(`${api}/declarations`);
    form = caseForm($("#fields"), declared.inputs);
    form.write(Object.entries(typed));
    fill($("#input-count"), counted(declared.inputs.length, "input"));
  }

  /** An answer stands only for the case in the form, and for the live rules. */
  function showStanding() {
    const otherCase = answered && JSON.stringify(answered.given) !== JSON.stringify(form.read());
    const otherRules = answered && answered.answer.version !== listed()?.version;
    const why = otherCase
      ? "The case has changed since this answer."
      : otherRules && "The rules have changed since this answer.";
    if (changed(why))
      fill(
        $("#outdated"),
        why &&
          notice(
            "warn",
            h("div", { class: "row spread" }, why, h("button", { class: "small", form: "case" }, "Ask again")),
          ),
      );
    $("#result").classList.toggle("outdated", Boolean(why));
  }

  function showAnswer(answer, given) {
    answered = answer && { answer, given };
    showStanding();
    form.mark(answer ?? {});
    $("#prompt").hidden = Boolean(answer);
    $("#result").hidden = !answer;
    if (!answer) return;
    const { target } = declared;
    fill($("#answer"), answerCards(answer, target, { focus: form.focus, keep: () => keepAsTest(answer, given) }));
    fill($("#spoken"), `${language.statuses[answer.status].label}: ${answer.explanation}`);
    $("#decision").scrollIntoView({ block: "nearest" });
    return showPath({ answer, given, target, rules: listed().rules });
  }

  /** `ask(false)` only drops the answer, and any that is on its way. */
  const ask = latest(async (signal, wanted = true) => {
    if (!wanted) return showAnswer(null);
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
    if (answer.version !== listed()?.version) await refresh();
    signal.throwIfAborted();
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
    const strangers = form.write(fragment());
    await attempt(ask, $("#ask-problem"));
    if (strangers.length)
      $("#ask-problem").append(
        notice("warn", `The live rules have no input ${strangers.join(", ")}, so that was left out.`),
      );
  }

  await declare();
  const shown = { case: followLink, file: scoringPanel() };
  panels((panel) => shown[panel]());

  $("#case").oninput = showStanding;
  session.addEventListener("change", showStanding);
  poll(refresh);
  $("#case").onsubmit = (event) => {
    event.preventDefault();
    setLink(caseLink(form.read()));
    attempt(ask, $("#ask-problem"));
  };
  $("#clear").onclick = () => {
    setLink(location.pathname);
    form.write([]);
    fill($("#ask-problem"));
    $("#result").ariaBusy = null;
    ask(false);
  };
});
