// What every page shares: signing in, the navigation and the rule-set chooser. A view's main.js calls `start`.

import { get, hooks, path, root, token } from "./api.js";
import { $, fill, h } from "./dom.js";
import { changes } from "./latest.js";
import { announce, notice } from "./parts.js";
import { problemNotice } from "./problems.js";

/** What the URL names (`ruleset`, `table`, `run`, `panel`), and the `view`. */
export const subject = { ...document.body.dataset };

/** `access` is the answer of /v1/access, and `rulesets` that of /v1/rulesets. A "change" event says when either has. */
export const session = Object.assign(new EventTarget(), { access: {}, rulesets: [] });

const PLACES_KEY = `dss:${root}:places`;
const POLL_MS = 4000;

/** Show the view and run `main`, once the user has the level of access that it needs: "decide", "read" or "admin". */
export async function start(level, main) {
  await attempt(async () => {
    await signInFromLink();
    await refresh();
    while (!session.access[level]) {
      $("#locked").hidden = false;
      await new Promise((resolve) => session.addEventListener("change", resolve, { once: true }));
    }
    $("#locked").hidden = true;
    $("#view").hidden = false;
    await main();
  });
}

/** Run `work`, and show its failure in `place`, by default at the top of the page. */
export async function attempt(work, place = $("#alerts")) {
  fill(place);
  try {
    return await work();
  } catch (error) {
    if (error.name === "AbortError") return;
    fill(place, problemNotice(error)).firstChild.scrollIntoView({ block: "nearest" });
    if (!error.code && !error.status) console.error(error);
  }
}

const changed = changes();

/** Ask again what the user may do, and which rule sets there are. */
export async function refresh() {
  session.access = await get("/v1/access");
  // A token that has expired says nothing about the rule sets.
  if (session.access.decide) session.rulesets = (await get("/v1/rulesets", { quiet: true })).rulesets;
  if (!changed([session.access, session.rulesets])) return;
  fill($("#session"), session.access.signed_in ? "Sign out" : "Sign in").hidden = false;
  remember({});
  session.dispatchEvent(new Event("change"));
}

/** Run `work` every few seconds while the page is in view. `onFailure` gets each error, and null once all is well. */
export function poll(work, onFailure = () => {}) {
  setTimeout(async () => {
    if (!document.hidden) await work().then(() => onFailure(null), onFailure);
    poll(work, onFailure);
  }, POLL_MS);
}

/** Point the navigation at a `table`, `run` or `ruleset`, as a page's own URL does. Null forgets one. */
export function remember(changes) {
  const places = { ...JSON.parse(sessionStorage.getItem(PLACES_KEY)), ...changes };
  // Tree shows whichever of the two was seen last.
  if (changes.ruleset && !changes.run) places.run = null;
  sessionStorage.setItem(PLACES_KEY, JSON.stringify(places));
  const names = session.rulesets.map((each) => each.name);
  const { table, run } = places;
  const ruleset = subject.ruleset ?? (names.includes(places.ruleset) ? places.ruleset : names[0]);
  const within = (view) => ruleset && path`/rulesets/${ruleset}/${view}`;
  const links = {
    data: table ? path`/data/${table}` : "/data",
    learn: table ? path`/learn/${table}` : "/data",
    tree: run ? path`/runs/${run}/tree` : within("tree"),
    rules: within("rules"),
    ask: within("ask"),
    monitor: within("monitor"),
  };
  for (const [view, link] of Object.entries(links)) {
    const tab = Object.assign($(`#nav-${view}`), {
      ariaDisabled: link ? null : true,
      title: link ? "" : "Save a rule set first",
    });
    if (link) tab.href = root + link;
    else tab.removeAttribute("href");
  }
  const choices = [...new Set([subject.ruleset ?? "", ...names])].sort();
  const option = (name) =>
    h("option", { value: name, selected: name === (subject.ruleset ?? ""), disabled: !name }, name || "Rule sets");
  if (document.activeElement !== $("#chooser")) fill($("#chooser"), choices.map(option)).hidden = !names.length;
}

let signingIn;

/** Resolves to whether the user signed in. */
export function signIn() {
  signingIn ??= new Promise((resolve) => {
    const dialog = $("#sign-in");
    dialog.returnValue = "";
    dialog.onclose = () => {
      signingIn = null;
      $("form", dialog).reset();
      fill($("[role=alert]", dialog));
      resolve(dialog.returnValue === "done");
    };
    dialog.showModal();
  });
  return signingIn;
}

/** Keep a token, or the one in a pasted link, if the service knows it. */
async function accept(given) {
  const value = given.includes("#token=") ? decodeURIComponent(given.split("#token=")[1]) : given;
  if (!/^[ -~]+$/.test(value)) return false;
  const { signed_in } = await get("/v1/access", { headers: { Authorization: `Bearer ${value}` } });
  if (signed_in) token.set(value);
  return signed_in;
}

/** The token is in the fragment, which browsers send neither to servers nor in a Referer. */
async function signInFromLink() {
  const { hash, pathname, search } = location;
  if (!hash.startsWith("#token=")) return;
  history.replaceState(null, "", pathname + search);
  if (!(await accept(hash))) {
    fill(
      $("#alerts"),
      notice("warn", "That link no longer signs you in. Use the one that the service printed when it last started."),
    );
  }
}

hooks.signIn = signIn;
remember(
  Object.fromEntries(["table", "run", "ruleset"].filter((key) => key in subject).map((key) => [key, subject[key]])),
);

$("#skip").onclick = () => $("#main").focus();
$("#locked button").onclick = signIn;
$("#sign-in [type=button]").onclick = () => $("#sign-in").close();
$("#sign-in form").onsubmit = (event) => {
  event.preventDefault();
  const place = $("#sign-in [role=alert]");
  attempt(async () => {
    if (!(await accept(event.target.token.value.trim())))
      return fill(place, notice("bad", "The service does not know that token."));
    await refresh();
    $("#sign-in").close("done");
    announce("Signed in");
  }, place);
};
$("#session").onclick = () => {
  if (!session.access.signed_in) return signIn();
  token.clear();
  location.reload();
};
$("#chooser").onchange = ({ target }) =>
  location.assign(root + path`/rulesets/${target.value}/${subject.ruleset ? subject.view : "ask"}`);
addEventListener(
  "hashchange",
  () => location.hash.startsWith("#token=") && attempt(() => signInFromLink().then(refresh)),
);
// Another tab has signed in or out.
addEventListener("storage", ({ key }) => key?.endsWith(":token") && attempt(refresh));
