// Saving a run's rules as a rule set. One that exists changes only if the user says so, and only from the version that they saw.

import { get, path, post, publish, request, root } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { notice } from "../parts.js";
import { attempt, refresh, remember, session } from "../shell.js";

export async function offerToSave(run) {
  const file = (await get("/v1/tables")).tables.find((table) => table.id === run.table)?.name ?? "";
  const place = h("div", { role: "alert", class: "stack tight" });
  const input = h("input", {
    value: file.replace(/\..*/, ""),
    required: true,
    autocomplete: "off",
    oninput: () => fill(place),
  });
  const button = (text, onclick, kind) => h("button", { type: "button", class: kind, onclick }, text);
  const form = h(
    "form",
    { class: "stack" },
    h("h2", { id: "save-title" }, "Save as a rule set"),
    h(
      "p",
      { class: "muted" },
      `The ${counted(run.result.rules, "rule")} of run ${run.number} go live at once, under this name.`,
    ),
    h("label", { class: "field" }, "Name", input),
    place,
    h(
      "div",
      { class: "row end" },
      button("Cancel", () => dialog.close()),
      h("button", { class: "primary" }, "Save"),
    ),
  );
  const dialog = h("dialog", { "aria-labelledby": "save-title", onclose: () => dialog.remove() }, form);

  async function once(work) {
    if (form.ariaBusy === "true") return;
    form.ariaBusy = true;
    await attempt(work, place);
    form.ariaBusy = false;
  }

  async function goLive(name, text, base) {
    const body = text ?? (await (await request("GET", path`/v1/runs/${run.id}/source`)).text());
    const message = `Learned by ${run.result.algorithm} from ${file}`;
    const change = await publish(name, body, base, message).catch((error) => {
      if (error.code !== "stale") throw error;
    });
    await refresh();
    if (!change) return askAbout(name, "Someone has just changed it. ");
    remember({ ruleset: name, run: run.id });
    const link = (view, text, kind = "") =>
      h("a", { class: `button ${kind}`, href: root + path`/rulesets/${name}/${view}` }, text);
    const next = [
      button("Close", () => dialog.close(), "quiet"),
      link("rules", "Edit the rules"),
      link("ask", "Ask a question", "primary"),
    ];
    const warnings = change.warnings.length > 0 && notice("warn", change.warnings);
    fill(
      dialog,
      h(
        "div",
        { class: "stack" },
        h("h2", { id: "save-title" }, `${name} is live`),
        h("p", { class: "muted" }, "Applications can ask it now."),
        warnings,
        h("div", { class: "row end" }, next),
      ),
    );
    next.at(-1).focus();
  }

  async function relearn(name, version) {
    const { folds, ...settings } = run.settings;
    const { text, base } = await post(path`/v1/rulesets/${name}/learn`, {
      query: { ...settings, target: run.result.target, version },
    });
    await goLive(name, text, base);
  }

  function askAbout(name, news = "") {
    const { version } = session.rulesets.find((each) => each.name === name) ?? {};
    const choices = [
      version && button("Keep its policies and tests", () => once(() => relearn(name, version))),
      button("Replace all of it", () => once(() => goLive(name, null, version))),
    ];
    const kept =
      "Choose another name, or replace only its learned rules, or all of it. The present version stays in its history.";
    const broken =
      "Its file has errors. Choose another name, or replace it: the service then keeps a copy of that file.";
    fill(
      place,
      notice("warn", h("strong", {}, `${name} already exists.`), news + (version ? kept : broken)),
      h("div", { class: "row" }, choices),
    );
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    const name = input.value.trim().normalize();
    once(async () => {
      await refresh();
      await (session.rulesets.some((each) => each.name === name) ? askAbout(name) : goLive(name));
    });
  };
  document.body.append(dialog);
  dialog.showModal();
  input.select();
}
