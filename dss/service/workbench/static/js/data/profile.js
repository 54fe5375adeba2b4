// How a table was read, with the controls that change it.

import { $, counted, fill, h, number } from "../dom.js";
import { attempt } from "../shell.js";
import { Choices, noticeList, refusal } from "./choices.js";
import { columnCard } from "./column.js";
import { classList, latestOnly, legend, stacked, table } from "./parts.js";

const PAGE = 24;

let choices;
let profile;
let page = 0;
const earlier = [];

export async function showTable(id) {
  choices = await Choices.of(id);
  fill($("h1", $("#view")), choices.table.name);
  $("#target").onchange = ({ target: { value } }) =>
    change(() => {
      choices.set("target", value);
      choices.delete("ignore", value);
    });
  $("#reading").onsubmit = (event) => event.preventDefault();
  $("#reading").onchange = ({ target: field }) =>
    change(() => {
      choices.delete(field.name);
      const values = field.name === "missing" ? field.value.split(",").map((mark) => mark.trim()) : [field.value];
      for (const value of values.filter(Boolean)) choices.append(field.name, value);
    });
  $("#one-column").onsubmit = (event) => {
    event.preventDefault();
    const { column, kind } = Object.fromEntries(new FormData(event.target));
    change(() => (kind ? retype({ name: column }, kind) : choices.append("ignore", column)));
  };
  $("#undo").onclick = () => become(earlier.pop());
  $("#reset").onclick = () => change(() => [...choices.keys()].forEach((key) => choices.delete(key)));
  $("#find").oninput = () => turnTo(0);
  $("#previous").onclick = () => turnTo(page - 1);
  $("#next").onclick = () => turnTo(page + 1);
  $("#use-all").onclick = () => change(() => matching().forEach(({ name }) => choices.delete("ignore", name)));
  $("#use-none").onclick = () => change(() => matching().forEach((column) => use(column, false)));
  await become(`${choices}`);
}

function change(edit) {
  earlier.push(`${choices}`);
  edit();
  become(`${choices}`);
}

function become(text) {
  for (const key of [...choices.keys()]) choices.delete(key);
  for (const pair of new URLSearchParams(text)) choices.append(...pair);
  choices.keep();
  for (const field of $("#reading").elements) if (field.name) field.value = choices.getAll(field.name).join(", ");
  $("#learn").href = choices.link("learn");
  $("#undo").hidden = !earlier.length;
  $("#reset").hidden = !choices.size;
  $("#profile").ariaBusy = true;
  return attempt(read);
}

const read = latestOnly(async (outdated) => {
  const answer = await choices.profile().catch((error) => {
    if (error.status !== 422) throw error;
    return { error };
  });
  if (outdated()) return;
  const { error } = answer;
  fill($("#problem"), error && refusal(error));
  $("#learn").hidden = Boolean(error);
  $("#one-column").hidden = !error || Boolean(profile);
  $("#profile").ariaBusy = false;
  if (error) {
    $("#options").open = true;
    fill($("#size"), "It cannot be read as it stands.");
    // The columns stay, if they were ever read, since one of their controls may be the cause.
    $("#problem").scrollIntoView({ block: "nearest" });
    return;
  }
  profile = answer;
  render();
});

function render() {
  const { rows, columns, file, notices, target, first_rows: first } = profile;
  const inputs = columns.filter((column) => column.used && column.name !== target).length;
  fill($("#size"), `${counted(rows, "row")} · ${counted(columns.length, "column")} · ${counted(inputs, "input")} in use`);
  fill($("#found"), Object.entries(file).map(([key, value]) => h("span", { class: "badge" }, `${key} ${value}`)));
  fill($("#notices"), noticeList(notices));
  fill($("#target"), columns.map(({ name }) => h("option", { value: name, selected: name === target }, name)));
  const bars = columns.find((column) => column.name === target).distribution?.bars ?? [];
  const weights = profile.legend.map((label, index) => [label, bars.reduce((total, bar) => total + bar.counts[index], 0)]);
  fill(
    $("#balance"),
    !profile.classes && h("p", { class: "muted small" }, "It is a number, so the charts show its quartiles."),
    stacked(weights, profile.legend),
    classList(weights, profile.legend),
  );
  fill($("#first-rows"), table("The first rows", { header: first.columns, rows: first.rows }));
  fill($("#legend"), legend(profile.legend));
  $("#profile").hidden = false;
  turnTo(page);
}

function matching() {
  const wanted = $("#find").value.trim().toLocaleLowerCase();
  return profile.columns.filter(({ name }) => name.toLocaleLowerCase().includes(wanted));
}

function turnTo(wanted) {
  const columns = matching();
  const last = Math.max(Math.ceil(columns.length / PAGE) - 1, 0);
  page = Math.min(Math.max(wanted, 0), last);
  const shown = columns.slice(page * PAGE, (page + 1) * PAGE);
  const focused = document.activeElement.dataset.key;
  const card = (column) =>
    columnCard(column, profile, choices.typeOf(column.name), {
      use: (used) => change(() => use(column, used)),
      type: (type) => change(() => retype(column, type)),
    });
  fill($("#columns"), shown.length ? shown.map(card) : h("li", { class: "muted" }, "No column has such a name."));
  [...$("#columns").querySelectorAll("[data-key]")].find((control) => control.dataset.key === focused)?.focus({ preventScroll: true });
  fill($("#pager span"), `${number(page * PAGE + 1)} to ${number(page * PAGE + shown.length)} of ${number(columns.length)}`);
  $("#pager").hidden = !last;
  $("#previous").ariaDisabled = page === 0;
  $("#next").ariaDisabled = page === last;
}

function use({ name }, used) {
  if (name === profile.target) return;
  choices.delete("ignore", name);
  choices.delete("use", name);
  choices.append(used ? "use" : "ignore", name);
}

function retype({ name }, type) {
  choices.delete("type", `${name}=${choices.typeOf(name)}`);
  if (type) choices.append("type", `${name}=${type}`);
}
