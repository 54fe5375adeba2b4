"""From a file to a live, explained decision, and back, with nothing but the pages."""

import dss
from tests.workbench.views import (
    ask,
    button,
    editor,
    expect,
    gains,
    learn,
    link,
    node,
    save_as,
    saved,
    source,
    upload,
    write,
)


def test_from_a_file_to_an_edited_answer_and_back(page, server, examples):
    table = examples / "play-tennis.txt"
    upload(page, "weather.txt", table.read_bytes())
    expect(page.locator("#size")).to_contain_text("14 rows")
    link(page, "Continue to Learn").click()
    expect(learn(page).locator(".stats")).to_contain_text("Rules5")
    link(page, "See the tree").click()
    node(page, 'Outlook = "Rain"').click()
    expect(gains(page).first).to_contain_text("Wind")
    save_as(page, "weather")
    link(page, "Ask a question").click()
    learned = source(server, "weather")

    def answer():
        return ask(page, Outlook="Overcast", Wind="Strong")

    expect(answer()).to_have_text("Yes")
    expect(page.locator("[role=treeitem][aria-current]")).to_have_count(2)
    expect(node(page, 'Outlook = "Overcast"')).to_have_attribute("aria-current", "step")

    link(page, "Rules").click()
    expect(editor(page)).to_contain_text("Overcast")
    policy = f'RULE storm: IF Wind = "Strong" THEN {dss.parse(learned).ruleset.target.name} = "No"\n'
    write(page, learned.replace("RULE r", policy + "RULE r", 1))
    button(page, "Review and save").click()
    expect(page.get_by_role("table", name="Regions that change")).to_contain_text('Wind = "Strong"')
    page.get_by_label("Or a table from Data").select_option(label="weather.txt")
    expect(page.locator("#data-flips")).to_contain_text("Rows: 7, 11, 12")
    button(page, "Save and go live").click()
    saved(page)
    link(page, "Ask").click()
    expect(answer()).to_have_text("No")

    link(page, "Rules").click()
    link(page, "History").click()
    page.get_by_role("link", name="Revision 1").click()
    button(page, "Roll back to this version").click()
    expect(page.get_by_role("heading", name="Revision 3")).to_be_visible()
    link(page, "Ask").click()
    expect(answer()).to_have_text("Yes")
    assert source(server, "weather") == learned
