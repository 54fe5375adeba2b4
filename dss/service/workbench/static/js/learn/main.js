import { get, path, post, request } from "../api.js";
import { Choices, inputsOf } from "../data/choices.js";
import { $, fill } from "../dom.js";
import { counted } from "../format.js";
import { inTurn } from "../latest.js";
import { announce } from "../parts.js";
import { problemNotice } from "../problems.js";
import { attempt, remember, start, subject } from "../shell.js";
import { setParameters } from "../url.js";
import { SettingsForm } from "./form.js";
import { comparison, report } from "./report.js";
import { isActive, RunList } from "./runs.js";

const POLL_MS = 400;
const RETRY_MS = 2000;

const asked = new URLSearchParams(location.search);
const compared = new Set(asked.getAll("compare"));
let chosen = asked.get("run");
let runs = [];
let timer;

const list = new RunList($("#runs ul"), {
  choose(run) {
    chosen = run.id;
    attempt(render);
  },
  compare(run, ticked) {
    compared[ticked ? "add" : "delete"](run.id);
    attempt(render);
  },
  cancel: (run) => attempt(() => post(path`/v1/runs/${run.id}/cancel`).then(poll)),
  remove: (run) => attempt(() => request("DELETE", path`/v1/runs/${run.id}`).then(poll)),
});

start("admin", async () => {
  const choices = await Choices.of(subject.table);
  Object.assign($("#change"), { href: choices.link("data"), hidden: false });
  // One after the other, so that a single process of the service does both.
  const profile = await choices.profile().catch((error) => {
    if (error.status !== 422) throw error;
    fill($("#about"), "The table cannot be read as it stands.");
    fill($("#alerts"), problemNotice(error));
  });
  if (!profile) return;
  const form = new SettingsForm((await get("/v1/algorithms")).algorithms, profile);
  const inputs = inputsOf(profile).length;
  list.target = profile.target;
  fill($("#title"), `Learn to decide ${profile.target}`);
  fill($("#about"), `${choices.table.name} · ${counted(profile.cases, "case")} · ${counted(inputs, "input")}`);
  $("#settings").onsubmit = (event) => {
    event.preventDefault();
    attempt(async () => {
      const run = await post("/v1/runs", { query: { table: subject.table, ...choices.query, ...form.query } });
      [runs, chosen] = [[run, ...runs], run.id];
      await poll();
      $("#runs").scrollIntoView({ block: "nearest" });
    });
  };
  await poll();
  const last = runs.find((run) => run.id === chosen);
  form.fill(
    last && (last.result?.target ?? last.settings.target ?? profile.target) === profile.target ? last.settings : {},
  );
  $("#page").hidden = false;
});

const poll = inTurn(async (signal) => {
  clearTimeout(timer);
  const answer = await get("/v1/runs", { query: { table: subject.table } });
  if (signal.aborted) return;
  const active = runs.filter(isActive).map((run) => run.id);
  runs = answer.runs;
  for (const run of runs) if (active.includes(run.id) && !isActive(run)) announce(`Run ${run.number}: ${run.state}`);
  if (runs.some(isActive)) pollAfter(POLL_MS);
  await render();
});

/** A run goes on while the service is out of reach, so the page keeps asking. */
function pollAfter(wait) {
  timer = setTimeout(async () => {
    const error = await poll().then(
      () => null,
      (failure) => failure,
    );
    fill($("#unreachable"), error && problemNotice(error));
    if (error && !(error.status < 500)) pollAfter(RETRY_MS);
  }, wait);
}

const render = inTurn(async () => {
  const run = runs.find((each) => each.id === chosen) ?? runs[0];
  const pair = runs.filter((each) => each.result && compared.has(each.id)).reverse();
  chosen = run?.id;
  setParameters({ run: chosen, compare: pair.map((each) => each.id) });
  remember({ run: run?.result ? run.id : null });
  $("#no-runs").hidden = runs.length > 0;
  $("#runs").hidden = !runs.length;
  list.show(runs, chosen, compared);
  await showOnce($("#comparison"), pair.length > 1 && pair.map((each) => each.id).join(), () => comparison(pair));
  await showOnce($("#report"), run && !isActive(run) && run.id, () => report(run));
});

/** Polling must not rebuild what the user is reading. */
async function showOnce(place, key, make) {
  if (key && place.dataset.key !== key) {
    // What is there is about other runs, so it must not outstay a failure.
    place.ariaBusy = true;
    try {
      fill(place, await make());
    } catch (error) {
      place.hidden = true;
      throw error;
    } finally {
      place.ariaBusy = null;
    }
    place.dataset.key = key;
  }
  place.hidden = !key;
}
