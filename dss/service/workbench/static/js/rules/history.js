// Every version that went live, how it differs, and going back to it.

import { get, post } from "../api.js";
import { $, fill, h } from "../dom.js";
import { time } from "../format.js";
import { language } from "../language.js";
import { busy, latest } from "../latest.js";
import { announce, badge } from "../parts.js";
import { api, listed } from "../ruleset.js";
import { attempt } from "../shell.js";
import { fragment } from "../url.js";
import { linesCard, regionsCard } from "./comparison.js";

const PAGE = 25;

/** Gives the function that brings the panel up to date. `view` is what main.js shares. */
export function historyPanel(draft, view) {
  let revisions = [],
    next;

  async function loadPage() {
    const page = await get(`${api}/versions`, { query: { limit: PAGE, before: next } });
    revisions = next ? [...revisions, ...page.versions] : page.versions;
    next = page.next;
    $("#older").hidden = !next;
    fill($("#revisions"), revisions.map(item));
  }

  const item = ({ revision, source, message, time: when }, index) =>
    h(
      "li",
      {},
      h(
        "a",
        { href: `#revision=${revision}` },
        h(
          "span",
          { class: "row spread" },
          h("strong", {}, `Revision ${revision}`),
          index === 0 && draft.live.version && badge("good", "Live"),
        ),
        h("span", {}, message || language.sources[source]),
        h("span", { class: "muted small" }, time(when)),
      ),
    );

  const select = latest(async (signal) => {
    const wanted = Number(fragment().get("revision"));
    // One more than the wanted revision is needed, to compare it with.
    while (next && wanted && revisions.at(-1).revision >= wanted) await loadPage();
    const index = Math.max(
      revisions.findIndex((each) => each.revision === wanted),
      0,
    );
    $("#revisions")
      .querySelectorAll("a")
      .forEach((link, i) => (link.ariaCurrent = i === index ? "true" : null));
    const { revision, version, source, message, time: when } = revisions[index];
    const live = draft.live.version;
    const goesBack = version && version !== live;
    const [old, title] = goesBack
      ? [live, "Lines that rolling back would change"]
      : [revisions[index + 1]?.version, "Lines that this revision changed"];
    const comparison = h("div", { class: "stack" });
    fill(
      $("#revision"),
      h(
        "section",
        { class: "card row spread" },
        h(
          "div",
          {},
          h("h2", {}, `Revision ${revision}`, message && `: ${message}`),
          h(
            "p",
            { class: "muted small" },
            `${language.sources[source]} · `,
            time(when),
            version && ` · version ${version}`,
          ),
        ),
        goesBack &&
          h(
            "button",
            { class: "primary", onclick: () => attempt(() => rollBack(revision, version)) },
            "Roll back to this version",
          ),
      ),
      comparison,
    );
    if (!old || !version) {
      const why = !version
        ? "This revision deleted the rule set."
        : goesBack
          ? "Nothing is live to compare it with."
          : "This is the live text, with no earlier one to compare it with.";
      return fill(comparison, h("p", { class: "card muted" }, why));
    }
    fill(comparison, h("p", { class: "card muted" }, "Comparing…"));
    await busy(comparison, signal, async () => {
      const asked = { query: { old, new: version }, signal };
      const lines = linesCard(title, await post(`${api}/diff/lines`, asked));
      fill(comparison, lines);
      fill(
        comparison,
        lines,
        regionsCard(await post(`${api}/diff`, { ...asked, query: { ...asked.query, logged: 0 } })),
      );
    });
  });

  async function rollBack(revision, version) {
    const headers = draft.live.version ? { "If-Match": `"${draft.live.version}"` } : {};
    try {
      const change = await post(`${api}/rollback`, {
        json: { version, message: `Back to revision ${revision}` },
        headers,
      });
      view.warn(change.warnings);
      announce(`Rolled back. Revision ${revision} is live again.`);
    } catch (error) {
      if (error.code !== "stale") throw error;
      view.warn(["nothing was rolled back, since another version has just gone live"]);
    }
    history.replaceState(null, "", location.pathname);
    await reload();
    $("#revisions a").focus();
  }

  async function reload() {
    await view.catchUp();
    next = null;
    try {
      await loadPage();
    } catch (error) {
      if (error.code !== "no-ruleset") throw error;
      return fill($("#revision"), h("div", { class: "card empty" }, h("p", {}, "No version has gone live yet.")));
    }
    await select();
  }

  $("#older").onclick = () => attempt(() => loadPage().then(select));
  // Choosing a revision changes the fragment, and so comes here too.
  return () =>
    attempt(() =>
      location.hash && revisions[0]?.version === listed()?.version && revisions.length ? select() : reload(),
    );
}
