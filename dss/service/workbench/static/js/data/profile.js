// How a table was read, with the controls that change it.

import { classList, legend, stacked, sum } from "../classes.js";
import { $, fill, h } from "../dom.js";
import { counted } from "../format.js";
import { busy, inTurn } from "../latest.js";
import { badge } from "../parts.js";
import { noticeList, problemNotice } from "../problems.js";
import { asRead, readingFields, showReading, valuesOf } from "../reading.js";
import { attempt } from "../shell.js";
import { pager, table } from "../tables.js";
import { Choices, inputsOf } from "./choices.js";
import { columnCard } from "./column.js";

const PAGE = 24;

let choices;
let profile;
let first = 0;
const pages = pager(PAGE, turnTo);
const earlier = [];

export async function showTable(id) {
  choices = await Choices.of(id);
  fill($("h1", $("#view")), choices.table.name);
  $("#target").onchange = ({ target: { value } }) =>
    change(() => {
      choices.set("target", value);
      choices.delete("ignore", value);
    });
  $("#reading").prepend(...readingFields());
  $("#reading").onsubmit = (event) => event.preventDefault();
  $("#reading").onchange = ({ target: field }) =>
    change(() => {
      choices.delete(field.name);
      for (const value of valuesOf(field)) choices.append(field.name, value);
    });
  $("#one-column").onsubmit = (event) => {
    event.preventDefault();
    const { column, kind } = Object.fromEntries(new FormData(event.target));
    change(() => (kind ? retype({ name: column }, kind) : choices.append("ignore", column)));
  };
  $("#undo").onclick = () => become(earlier.pop());
  $("#reset").onclick = () => change(() => [...choices.keys()].forEach((key) => choices.delete(key)));
  $("#find").oninput = () => turnTo(0);
  $("#columns").after(pages);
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
  showReading($("#reading"), choices);
  $("#learn").href = choices.link("learn");
  $("#undo").hidden = !earlier.length;
  $("#reset").hidden = !choices.size;
  return attempt(read);
}

const read = inTurn(async (signal) => {
  const answer = await busy($("#profile"), signal, () => choices.profile()).catch((error) => {
    if (error.status !== 422) throw error;
    return { error };
  });
  if (signal.aborted) return;
  const { error } = answer;
  fill($("#problem"), error && problemNotice(error));
  $("#learn").hidden = Boolean(error);
  $("#one-column").hidden = !error || Boolean(profile);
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
  const { rows, columns, file, notices, target, first_rows: head } = profile;
  const inputs = inputsOf(profile).length;
  fill(
    $("#size"),
    `${counted(rows, "row")} · ${counted(columns.length, "column")} · ${counted(inputs, "input")} in use`,
  );
  fill(
    $("#found"),
    Object.entries(file).map(([key, value]) => badge("", asRead(key, value))),
  );
  fill($("#notices"), noticeList(notices));
  fill(
    $("#target"),
    columns.map(({ name }) => h("option", { value: name, selected: name === target }, name)),
  );
  const bars = columns.find((column) => column.name === target).distribution?.bars ?? [];
  const weights = profile.legend.map((label, index) => [label, sum(bars.map((bar) => bar.counts[index]))]);
  fill(
    $("#balance"),
    !profile.classes && h("p", { class: "muted small" }, "It is a number, so the charts show its quartiles."),
    stacked(weights, profile.legend),
    classList(weights, profile.legend),
  );
  fill($("#first-rows"), table("The first rows", { header: head.columns, rows: head.rows }));
  fill($("#legend"), legend(profile.legend));
  $("#profile").hidden = false;
  turnTo(first);
}

function matching() {
  const wanted = $("#find").value.trim().toLocaleLowerCase();
  return profile.columns.filter(({ name }) => name.toLocaleLowerCase().includes(wanted));
}

function turnTo(wanted) {
  const columns = matching();
  first = wanted < columns.length ? wanted : 0;
  const shown = columns.slice(first, first + PAGE);
  const focused = document.activeElement.dataset.key;
  const card = (column) =>
    columnCard(column, profile, choices.typeOf(column.name), {
      use: (used) => change(() => use(column, used)),
      type: (type) => change(() => retype(column, type)),
    });
  fill($("#columns"), shown.length ? shown.map(card) : h("li", { class: "muted" }, "No column has such a name."));
  [...$("#columns").querySelectorAll("[data-key]")]
    .find((control) => control.dataset.key === focused)
    ?.focus({ preventScroll: true });
  pages.show(first, columns.length);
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
