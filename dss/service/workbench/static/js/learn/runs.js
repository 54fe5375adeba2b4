// The list of runs. A row is rebuilt only when its state changes, so that polling takes nobody's focus.

import { $, fill, h } from "../dom.js";
import { counted, sentence } from "../format.js";
import { badge } from "../parts.js";

export const isActive = (run) => ["waiting", "running"].includes(run.state);

export function nameOf({ result, settings }) {
  const costs = settings.cost?.length ? `, costs ${settings.cost.join(", ")}` : "";
  return (result?.description ?? settings.algorithm ?? "") + costs;
}

export class RunList {
  /** A run that decides anything else says so. */
  target;
  #rows = new Map();

  /** `on` has the handlers `choose`, `compare`, `cancel` and `remove`. */
  constructor(element, on) {
    Object.assign(this, { element, on });
  }

  show(runs, chosen, compared) {
    for (const [id, row] of this.#rows) {
      if (runs.some((run) => run.id === id)) continue;
      if (row.contains(document.activeElement)) $("#settings .primary").focus({ preventScroll: true });
      row.remove();
      this.#rows.delete(id);
    }
    for (const run of runs.toReversed()) {
      if (!this.#rows.has(run.id)) this.element.prepend(this.#rows.set(run.id, h("li")).get(run.id));
      const row = this.#rows.get(run.id);
      const phase = isActive(run) ? "active" : run.state;
      if (row.dataset.phase !== phase) {
        const focused = row.contains(document.activeElement);
        fill(row, this.#cells(run, compared.has(run.id))).dataset.phase = phase;
        if (focused) $(".run-name", row).focus();
      }
      $(".run-name", row).ariaCurrent = run.id === chosen;
      if (phase !== "active") continue;
      $("progress", row).value = run.progress?.share ?? 0;
      fill($(".run-step", row), `${run.progress?.step ?? "waiting for its turn"}…`);
    }
  }

  #cells(run, ticked) {
    const { on } = this;
    const { result, number } = run;
    const action = (text, handler) =>
      h(
        "button",
        {
          class: `small ${isActive(run) ? "" : "quiet"}`,
          "aria-label": `${text} run ${number}`,
          onclick: () => handler(run),
        },
        text,
      );
    const aside = result && result.target !== this.target && `, for ${result.target}`;
    let outcome = badge(run.state === "failed" ? "bad" : "", sentence(run.state));
    if (isActive(run))
      outcome = [
        h("progress", { "aria-label": `Progress of run ${number}` }),
        h("span", { class: "run-step muted small" }),
      ];
    if (result) {
      const [measure, value] = Object.entries(result.figures)[0];
      outcome = [
        h("span", {}, h("strong", {}, value), ` ${measure}`),
        h("span", { class: "muted" }, counted(result.rules, "rule")),
      ];
    }
    return [
      h("input", {
        type: "checkbox",
        checked: ticked,
        disabled: !result,
        "aria-label": `Compare run ${number}`,
        onchange: ({ target }) => on.compare(run, target.checked),
      }),
      h(
        "button",
        { class: "run-name", onclick: () => on.choose(run) },
        h("strong", {}, `Run ${number}`),
        " ",
        h("span", {}, nameOf(run), aside),
      ),
      h("div", { class: "run-outcome" }, outcome),
      isActive(run) ? action("Cancel", on.cancel) : action("Delete", on.remove),
    ];
  }
}
