// The settings of a run. An algorithm's fields are made from the options that the API lists for it.

import { $, fill, h } from "../dom.js";
import { sentence } from "../format.js";

const MAIN = { prune: "Pruning", max_rules: "Most rules" };

export class SettingsForm {
  constructor(algorithms, { classes }) {
    const able = (algorithm) => Boolean(classes) || algorithm.regression;
    this.algorithms = algorithms.filter(able);
    const option = (each) =>
      h("option", { value: each.name, disabled: !able(each) }, each.name, able(each) ? "" : " (needs classes)");
    fill($("#algorithm"), algorithms.map(option)).onchange = () => this.#showOptions({});
    this.usual = (this.algorithms.find((each) => each.name === "c45") ?? this.algorithms[0]).name;
    const cost = (label) =>
      h(
        "label",
        {},
        h("span", {}, label),
        h("input", {
          type: "number",
          name: label,
          min: 0.000001,
          max: 1e6,
          step: "any",
          placeholder: 1,
          "aria-label": `Cost of missing ${label}`,
        }),
      );
    fill($("#costs .costs"), Object.keys(classes ?? {}).map(cost));
    $("#costs").hidden = !classes;
    // The browser cannot point at a wrong field that is folded away.
    $("#settings").addEventListener(
      "invalid",
      ({ target }) => target.closest("details")?.setAttribute("open", ""),
      true,
    );
  }

  /** From the `settings` of a run. */
  fill({ algorithm = this.usual, set = [], cost = [], folds = "" }) {
    const pairs = (texts, cut) =>
      Object.fromEntries(texts.map((text) => [text.slice(0, cut(text)), text.slice(cut(text) + 1)]));
    if (!this.algorithms.some((each) => each.name === algorithm)) return this.fill({});
    $("#algorithm").value = algorithm;
    $("#folds").value = folds;
    this.#showOptions(pairs(set, (text) => text.indexOf("=")));
    const costs = new Map(Object.entries(pairs(cost, (text) => text.lastIndexOf("="))));
    for (const input of $("#costs").querySelectorAll("input")) input.value = costs.get(input.name) ?? "";
    $("#costs").open = cost.length > 0;
  }

  /** What is left as it was is not sent, so that the defaults stay the service's. */
  get query() {
    const changed = (selector) =>
      [...$("#settings").querySelectorAll(selector)]
        .map((field) => [field, field.type === "checkbox" ? `${field.checked}` : field.value])
        .filter(([field, value]) => value !== "" && value !== field.dataset.default)
        .map(([field, value]) => `${field.name}=${value}`);
    return {
      algorithm: $("#algorithm").value,
      set: changed("[data-default]"),
      cost: changed("#costs input"),
      folds: $("#folds").value || null,
    };
  }

  #showOptions(given) {
    const algorithm = this.algorithms.find((each) => each.name === $("#algorithm").value);
    // A run keeps a tree's steps by itself.
    const options = algorithm.options.filter(({ name }) => !(algorithm.trees && name === "steps"));
    const fields = (main) =>
      options
        .filter(({ name }) => Object.hasOwn(MAIN, name) === main)
        .map((option) => field(option, given[option.name]));
    fill(
      $("#description"),
      algorithm.description,
      algorithm.package === "dss-rules" ? "" : ` From the plugin ${algorithm.package}.`,
    );
    fill($("#main-options"), fields(true)).hidden = !$("#main-options").children.length;
    fill($("#options"), fields(false));
  }
}

function field(option, given) {
  const { name, type, choices, minimum: min, maximum: max } = option;
  const usual = `${option.default ?? ""}`;
  const label = Object.hasOwn(MAIN, name) ? MAIN[name] : sentence(name.replaceAll("_", " "));
  // The description of a choice may be just its choices.
  const about =
    option.description !== choices?.join(", ") &&
    h("small", { id: `about-${name}`, class: "muted" }, option.description);
  const shared = { name, "data-default": usual, "aria-label": label, "aria-describedby": about ? about.id : null };
  if (type === "boolean") {
    return h(
      "label",
      { class: "field" },
      h(
        "span",
        { class: "row" },
        h("input", { ...shared, type: "checkbox", checked: (given ?? usual) === "true" }),
        label,
      ),
      about,
    );
  }
  const choice = (value) => h("option", { value, selected: value === (given ?? usual) }, value || "(not set)");
  const control = choices
    ? h("select", shared, [...new Set([...(usual ? [] : [""]), ...choices.map((each) => `${each ?? ""}`)])].map(choice))
    : h("input", {
        ...shared,
        value: given,
        placeholder: usual,
        ...(type !== "string" && { type: "number", min, max, step: type === "integer" ? 1 : "any" }),
      });
  return h("label", { class: "field" }, label, control, about);
}
