// The text as a file, and the live version in each format that the service exports.

import { get, request } from "../api.js";
import { $, download, fill, h } from "../dom.js";
import { sentence } from "../format.js";
import { api, name } from "../ruleset.js";
import { attempt } from "../shell.js";

export function offerDownloads(draft) {
  const dialog = $("#downloads");
  const problem = $("[role=alert]", dialog);

  const item = (file, description, onclick, ...controls) =>
    h(
      "li",
      {},
      h("p", { class: "small" }, description),
      h("div", { class: "row end" }, controls, h("button", { class: "small mono", onclick }, file)),
    );

  function format({ name: to, description, suffixes, options }) {
    const choices = options
      .filter((option) => option.choices)
      .map((option) =>
        h(
          "select",
          { name: option.name, class: "small", "aria-label": `${sentence(option.name)} for ${to}` },
          option.choices.map((each) => h("option", { selected: each === option.default }, each)),
        ),
      );
    const save = async () => {
      const set = choices.filter((select) => select.value).map((select) => `${select.name}=${select.value}`);
      download(await (await request("GET", `${api}/export`, { query: { to, set } })).blob(), name + suffixes[0]);
    };
    return item(suffixes[0], sentence(description), () => attempt(save, problem), choices);
  }

  $(".close", dialog).onclick = () => dialog.close();
  $("#download").onclick = () => {
    const own = item(".rules", "The text as it stands in the editor.", () =>
      download(new Blob([draft.text]), `${name}.rules`),
    );
    fill($("ul", dialog), own);
    dialog.showModal();
    if (!draft.live.version) return;
    attempt(async () => {
      const { exporters } = await get("/v1/exporters");
      const heading = h(
        "li",
        {},
        h("h3", {}, draft.unsaved ? "The live version, without your unsaved changes" : "The live version"),
      );
      if (own.isConnected) own.after(heading, ...exporters.map(format));
    }, problem);
  };
}
