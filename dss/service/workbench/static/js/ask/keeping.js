// Saving a case, with the answer that it got, as a TEST.

import { ApiError, post, publish } from "../api.js";
import { $, fill } from "../dom.js";
import { sentence } from "../format.js";
import { announce, notice } from "../parts.js";
import { api } from "../ruleset.js";
import { attempt, refresh } from "../shell.js";

const OVERTAKEN = {
  code: "stale",
  detail: "the rules have changed since this answer",
  hint: "Ask again, and then save the test.",
};

export function keepAsTest(answer, input) {
  const [dialog, form, problem] = [$("#keep"), $("#keep form"), $("#keep [role=alert]")];
  let saving = false;

  async function save() {
    const title = form.heading.value.trim();
    const { text, base } = await post(`${api}/tests`, { json: { title, input }, query: { version: answer.version } });
    const change = await publish(answer.ruleset, text, base, `Add the test "${title}"`).catch((error) => {
      throw error.code === "stale" ? new ApiError(OVERTAKEN) : error;
    });
    // A test changes no answer, so this one holds for the new version too.
    answer.version = change.version;
    dialog.close();
    fill(
      $("#ask-problem"),
      change.warnings.map((warning) => notice("warn", sentence(warning))),
    );
    await refresh();
    announce("The test is saved in the rule file.");
  }

  form.reset();
  fill(problem);
  $("[type=button]", form).onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (saving) return;
    saving = true;
    await attempt(save, problem);
    saving = false;
  };
  dialog.showModal();
}
