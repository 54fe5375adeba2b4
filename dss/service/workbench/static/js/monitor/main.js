import { get } from "../api.js";
import { $, fill, h } from "../dom.js";
import { number, sentence, time } from "../format.js";
import { language } from "../language.js";
import { changes } from "../latest.js";
import { notice, stat } from "../parts.js";
import { problemNotice } from "../problems.js";
import { isLive, listed, pages, stateNotice } from "../ruleset.js";
import { attempt, poll, refresh, session, signIn, start } from "../shell.js";
import { showDecisions, showLinked, showOlder } from "./decisions.js";
import { showRates } from "./rates.js";

const changed = changes();

async function showState() {
  // A service that is not ready still says why.
  const { errors } = await get("/readyz").catch((error) => (error.status === 503 ? error : Promise.reject(error)));
  const entry = listed();
  if (!changed([entry, errors])) return;
  const facts = [
    ["State", entry ? language.states[entry.state].label : "Deleted"],
    ["Live version", entry?.version ?? "None"],
    ["Rules", number(entry?.rules ?? 0)],
    ["Live since", entry?.since ? time(entry.since) : "–"],
  ];
  fill(
    $("#state"),
    facts.map(([title, value]) => stat(title, value)),
  );
  fill(
    $("#troubles"),
    stateNotice(h("a", { class: "button small", href: `${pages}/rules` }, "Open the rules")),
    errors.map(({ message, code, hint }) => notice("bad", h("strong", {}, sentence(message ?? code)), hint || null)),
  );
}

async function showLog() {
  $("#log-locked").hidden = session.access.admin;
  if (!session.access.admin || !listed()?.version) {
    $("#log").hidden = $("#log-off").hidden = true;
    return;
  }
  const { logging, empty } = await showDecisions();
  $("#log-off").hidden = logging;
  if (logging || !empty) await showRates();
  $("#log").hidden = !logging && empty;
}

async function update() {
  await refresh();
  await showState();
  await showLog();
}

function togglePause(paused) {
  $("#pause").ariaPressed = paused;
}

start("decide", async () => {
  if (!listed()) return isLive();
  $("#status").append(...Object.entries(language.statuses).map(([value, { label }]) => h("option", { value }, label)));
  $("#status").onchange = $("#period").onchange = () => attempt(showLog);
  $("#log-locked button").onclick = signIn;
  $("#pause").onclick = () => togglePause($("#pause").ariaPressed !== "true");
  // New entries would move the older ones from under the reader.
  $("#older").onclick = () => {
    togglePause(true);
    attempt(showOlder);
  };
  session.addEventListener("change", () => $("#log-locked").hidden !== session.access.admin && attempt(showLog));
  addEventListener("hashchange", () => attempt(showLinked));
  poll(
    async () => $("#pause").ariaPressed !== "true" && update(),
    (error) => error?.name !== "AbortError" && fill($("#unreachable"), error && problemNotice(error)),
  );
  await showState();
  await showLog();
  await showLinked();
});
