// Each rule's share of the live decisions, beside its share of the training cases.

import { get } from "../api.js";
import { $, fill, h } from "../dom.js";
import { counted, number, percent } from "../format.js";
import { changes, latest } from "../latest.js";
import { bar } from "../parts.js";
import { api, ruleLink } from "../ruleset.js";
import { pagedTable } from "../tables.js";

const HOUR_MS = 3_600_000;

const shift = ({ live_share: live, training_share: training }) =>
  live === null || training === null ? null : live - training;
const share = (value, colour) =>
  h("div", { class: "share" }, h("span", { class: "number" }, percent(value)), bar(value, colour));
const none = (text) => h("span", { class: "muted small" }, text);

function points(row) {
  const tenths = Math.round(shift(row) * 1000);
  return shift(row) === null
    ? ""
    : `${tenths > 0 ? "▲ " : tenths < 0 ? "▼ " : ""}${(Math.abs(tenths) / 10).toFixed(1)} points`;
}

const table = pagedTable(
  "Firing rates",
  [
    { title: "Rule", key: (row) => row.rule, cell: (row) => h("a", { href: ruleLink(row.rule) }, row.rule) },
    { title: "Fired", class: "number", key: (row) => row.fired, cell: (row) => number(row.fired) },
    {
      title: "Live",
      key: (row) => row.live_share,
      cell: (row) => (row.live_share === null ? none("No decisions") : share(row.live_share)),
    },
    {
      title: "In training",
      key: (row) => row.training_share,
      cell: (row) => (row.training_share === null ? none("Policy") : share(row.training_share, "var(--line-strong)")),
    },
    { title: "Shift", class: "number", key: (row) => shift(row) && Math.abs(shift(row)), cell: points },
  ],
  [],
  15,
);
const changed = changes();

export const showRates = latest(async (signal) => {
  const hours = $("#period").value;
  const since = hours ? new Date(Date.now() - hours * HOUR_MS).toISOString() : null;
  const {
    version,
    decisions,
    without_rule: without,
    rules,
  } = await get(`${api}/drift`, { query: { since }, signal, quiet: true });
  if (!changed([version, hours, decisions])) return;
  const rest = without > 0 && ` No single rule made ${number(without)} of them, and the shares leave those out.`;
  fill($("#rates-summary"), `${counted(decisions, "decision")} by the live version.`, rest);
  table.update(rules.toSorted((a, b) => b.fired - a.fired || b.training_share - a.training_share));
  if (!table.isConnected) fill($("#rates"), table);
});
