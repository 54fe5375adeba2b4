import { path, root } from "../api.js";
import { $, fill, h } from "../dom.js";
import { counted, time } from "../format.js";
import { language, termBadge } from "../language.js";
import { poll, refresh, session, start } from "../shell.js";

function ruleSetCard({ name, title, version, rules, since, state, errors: [error] }) {
  const link = (view, text) =>
    h(
      "a",
      { class: "button small", href: root + path`/rulesets/${name}/${view}`, "aria-label": `${text}: ${name}` },
      text,
    );
  return h(
    "article",
    { class: "card stack tight ruleset" },
    h("div", { class: "row spread" }, h("h3", {}, name), termBadge(language.states[state])),
    title && title !== name ? h("p", {}, title) : null,
    h(
      "p",
      { class: "muted small" },
      version ? counted(rules, "rule") : "No good version yet",
      since && [" · live since ", time(since)],
    ),
    error && h("p", { class: "fault small" }, error.line && `Line ${error.line}: `, error.message ?? error.code),
    h(
      "div",
      { class: "row links" },
      version && link("ask", "Ask"),
      link("rules", "Rules"),
      version && link("tree", "Tree"),
      link("monitor", "Monitor"),
    ),
  );
}

function show() {
  fill($("#rulesets"), session.rulesets.map(ruleSetCard)).hidden = !session.rulesets.length;
  $("#none").hidden = session.rulesets.length > 0;
  $("#write").hidden = session.access.one_file;
}

start("decide", () => {
  show();
  session.addEventListener("change", show);
  poll(refresh);
  $("#write").onclick = () => $("#naming").showModal();
  $("#naming [type=button]").onclick = () => $("#naming").close();
  $("#naming form").onsubmit = (event) => {
    event.preventDefault();
    location.assign(root + path`/rulesets/${event.target.ruleset.value.trim().normalize()}/rules`);
  };
});
