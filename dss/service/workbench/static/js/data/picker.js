// Choosing a table: a file, an example or an earlier upload.

import { ApiError, get, path, post, request, root } from "../api.js";
import { $, fill, h } from "../dom.js";
import { number, time } from "../format.js";
import { announce } from "../parts.js";
import { attempt, remember } from "../shell.js";

export async function showPicker() {
  const [drop, input] = [$("#drop"), $("#file")];
  input.onchange = () => attempt(() => upload([...input.files]));
  // A file that misses the box would otherwise replace the page.
  document.ondragover = (event) => {
    event.preventDefault();
    drop.classList.add("over");
  };
  document.ondragleave = () => drop.classList.remove("over");
  document.ondrop = (event) => {
    event.preventDefault();
    drop.classList.remove("over");
    attempt(() => upload([...event.dataTransfer.files]));
  };
  await list();
}

async function upload(files) {
  if (!files.length) return;
  const names = files.find((file) => /\.names$/i.test(file.name));
  const tables = files.filter((file) => file !== names);
  $("#drop").ariaBusy = true;
  try {
    if (tables.length !== 1) {
      throw new ApiError({
        code: "files",
        detail: "choose one table at a time",
        hint: "A .names file goes together with its .data file.",
      });
    }
    const body = new FormData();
    body.append("data", tables[0]);
    if (names) body.append("names", names);
    const { id } = await post("/v1/tables", { body });
    location.assign(root + path`/data/${id}`);
  } finally {
    $("#drop").ariaBusy = false;
    $("#file").value = "";
  }
}

async function list() {
  const { tables } = await get("/v1/tables");
  const uploads = tables.filter((table) => !table.example);
  fill($("#examples"), tables.filter((table) => table.example).map(card));
  fill($("#uploads"), uploads.map(card)).parentElement.hidden = !uploads.length;
}

function card(table) {
  const about = table.example?.about ?? [`${number(Math.ceil(table.bytes / 1000))} kB · `, time(table.time)];
  return h(
    "li",
    { class: "card pick" },
    h("div", {}, h("a", { href: root + path`/data/${table.id}` }, table.name), h("p", { class: "muted small" }, about)),
    !table.example &&
      h(
        "button",
        { class: "quiet small", "aria-label": `Remove ${table.name}`, onclick: () => attempt(() => remove(table)) },
        "Remove",
      ),
  );
}

async function remove(table) {
  if (!confirm(`Remove ${table.name} and its runs? Saved rule sets stay.`)) return;
  await request("DELETE", path`/v1/tables/${table.id}`);
  remember({ table: null, run: null });
  await list();
  $("#file").focus();
  announce(`Removed ${table.name}`);
}
