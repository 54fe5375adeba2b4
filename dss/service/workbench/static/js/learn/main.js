import { get, path, post, request } from "../api.js";
import { Choices, refusal } from "../data/choices.js";
import { latestOnly, setParameters } from "../data/parts.js";
import { $, announce, counted, fill } from "../dom.js";
import { attempt, remember, start, subject } from "../shell.js";
import { SettingsForm } from "./form.js";
import { comparison, report } from "./report.js";
import { isActive, RunList } from "./runs.js";

const POLL_MILLISECONDS = 400;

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
    fill($("#alerts"), refusal(error));
  });
  if (!profile) return;
  const form = new SettingsForm((await get("/v1/algorithms")).algorithms, profile);
  const inputs = profile.columns.filter((column) => column.used && column.name !== profile.target).length;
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
  form.fill(last && (last.result?.target ?? last.settings.target ?? profile.target) === profile.target ? last.settings : {});
  $("#page").hidden = false;
});

const poll = latestOnly(async (outdated) => {
  clearTimeout(timer);
  const answer = await get("/v1/runs", { query: { table: subject.table } });
  if (outdated()) return;
  const active = runs.filter(isActive).map((run) => run.id);
  runs = answer.runs;
  for (const run of runs) if (active.includes(run.id) && !isActive(run)) announce(`Run ${run.number}: ${run.state}`);
  // A poll that goes well must not wipe the message of something that did not.
  if (runs.some(isActive)) timer = setTimeout(() => poll().catch((error) => attempt(() => Promise.reject(error))), POLL_MILLISECONDS);
  await render();
});

const render = latestOnly(async () => {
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
    fill(place, await make());
    place.dataset.key = key;
  }
  place.hidden = !key;
}
