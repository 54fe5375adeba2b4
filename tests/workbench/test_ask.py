import csv
import io

import pytest
import xlsxwriter

import dss
from dss.rules.source import version_of
from tests.service.support import edit
from tests.workbench.views import ask, button, create, editor, expect, hold, link, source, upload, write


def test_a_case_with_blanks_leads_to_what_is_needed_and_to_a_test(page, server, loans):
    requested = []
    page.on("request", lambda request: requested.append(request.url + request.headers.get("referer", "")))
    page.goto(f"{create(server, 'blanks', loans)}/ask")
    expect(ask(page, **{"monthly income": "98765", "housing": "own"})).to_have_text("no decision")
    expect(page.locator("#answer")).to_contain_text("Needs more information")
    button(page, "age").click()
    expect(page.get_by_label("age", exact=True)).to_be_focused()

    page.refusals.add(422)
    expect(ask(page, age="200")).to_be_hidden()
    expect(page.get_by_label("age", exact=True)).to_have_accessible_description(
        "age must be at least 0 and at most 120, not 200"
    )
    expect(ask(page, age="41")).to_have_text("approve")
    expect(page.locator(".path .lit")).to_contain_text("18 <= age < 65")
    expect(page.locator(".path .passed")).to_have_count(2)

    page.get_by_role("link", name="Try it: the case that gives decline").click()
    expect(page.locator("#decision")).to_have_text("decline")
    page.go_back()
    expect(page.locator("#decision")).to_have_text("approve")
    button(page, "Save as a test").click()
    page.get_by_label("Title").fill("well off")
    button(page, "Save test").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    test = dss.parse(source(server, "blanks")).ruleset.tests[-1]
    assert (test.title, test.outcome) == ("well off", "approve")
    assert test.given == {"age": 41, "monthly income": 98765, "housing": "own"}
    assert not [url for url in requested if "98765" in url.partition("#")[0]]


def test_a_link_with_a_value_that_no_field_offers_is_refused(page, server, loans):
    page.refusals.add(422)
    page.goto(f"{create(server, 'linked', loans)}/ask#age=30&flagged=perhaps&height=2")
    expect(page.locator("#ask-problem")).to_contain_text('flagged must be "yes" or "no"')
    expect(page.locator("#ask-problem")).to_contain_text("no input height")


@pytest.mark.parametrize(("target", "evidence"), [("species", "Gentoo"), ("body_mass_g", "Their mean")])
def test_learned_rules_show_their_evidence_their_tree_and_their_rates(page, server, examples, target, evidence):
    rules = dss.learn(examples / "penguins.csv", target=target, algorithm="cart")
    case = {
        "flipper_length_mm": "220",
        "island": "Biscoe",
        "bill_depth_mm": "15",
        "bill_length_mm": "50",
        "sex": "male",
    }
    case |= {"species": "Gentoo"} if target != "species" else {}
    decision = rules.decide(case)
    page.goto(f"{create(server, target, rules.text)}/ask#{'&'.join(map('='.join, case.items()))}")
    expect(page.locator("#explanation")).to_contain_text(decision.explanation)
    expect(page.locator(".details")).to_contain_text(evidence)
    expect(page.locator(".tree-node.leaf[aria-current]")).to_contain_text(decision.rule)
    button(page, "Rule list").click()
    expect(page.locator(".path .lit")).to_contain_text(decision.rule)

    link(page, "Monitor").click()
    rates = page.get_by_role("table", name="Firing rates").get_by_role("row").filter(has_text="▲")
    expect(rates).to_contain_text(decision.rule)
    expect(rates).to_contain_text("100.0%")
    expect(page.get_by_role("table", name="Recent decisions")).to_contain_text("island Biscoe")


def test_a_file_and_a_workbook_are_scored(page, server, loans, tmp_path):
    rows = [["khách", "age", "monthly income", "housing"], ["Đào", 41, 3000, "own"], ["Bé", 200, 0, "rent"]]
    (tmp_path / "cases.csv").write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
    with xlsxwriter.Workbook(tmp_path / "cases.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    page.refusals.add(415)
    page.goto(f"{create(server, 'scored', loans)}/ask/file")
    for name in ("cases.csv", "cases.xlsx"):
        page.get_by_label("A file of cases").set_input_files(tmp_path / name)
        button(page, "Score").click()
        expect(page.locator("#scored")).to_contain_text(f"Scored 2 rows{name}")
        expect(page.locator("#scored")).to_contain_text("Invalid")
        with page.expect_download() as download:
            button(page, "Download the CSV").click()
        scored = csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig")))
        assert [(row["khách"], row["decision"]) for row in scored] == [("Đào", "approve"), ("Bé", "")]


def test_markup_in_names_and_labels_stays_text(page, server):
    evil, name = "<script>alert(1)</script><img src=x>", '"><img src=x>'
    text = f"""RULESET "{evil}"
INPUT `{evil}`: {{"{evil}", "plain", ...}}
DECIDE `the {evil}`: {{"{evil}", "no"}}
RULE `{evil}`: IF `{evil}` = "{evil}" THEN `the {evil}` = "{evil}" BECAUSE "{evil}"
ELSE `the {evil}` = "no"
END
"""

    def shows_it_in(selector):
        expect(page.locator(selector).first).to_contain_text(evil)
        assert page.locator("main img, body script").count() == 0

    page.goto(f"{create(server, name, text)}/ask")
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(ask(page, **{evil: evil})).to_have_text(evil)
    shows_it_in(".path .lit a")
    button(page, "Tree").click()
    shows_it_in(".tree-node")
    link(page, "Monitor").click()
    shows_it_in("#rates")
    shows_it_in("#decisions")
    link(page, "Rules").click()
    expect(editor(page)).to_contain_text(evil)
    write(page, text.replace(f'IF `{evil}` = "{evil}"', f'IF `{evil}` = "plain"'))
    link(page, "Table").click()
    shows_it_in("#rule-table")
    link(page, "Impact").click()
    shows_it_in("#impact table")
    shows_it_in(".lines")
    link(page, "dss home").click()
    shows_it_in("#rulesets")


def test_an_answer_stands_only_for_its_case_and_its_rules(page, server):
    page.goto(f"{create(server, 'outdated', edit(0))}/ask")
    age, outdated = page.get_by_label("age"), page.locator("#outdated")
    request = hold(page, "**/decide?*", lambda: ask(page, age="20"))
    age.fill("50")
    request.continue_()
    expect(page.locator("#decision")).to_have_text("young 0")
    expect(outdated).to_contain_text("The case has changed")
    expect(button(page, "Save as a test")).to_be_hidden()
    age.fill("20")
    expect(outdated).to_be_empty()

    server.put(edit(1), version_of(edit(0)), name="outdated")
    page.evaluate("import('/static/js/shell.js').then((shell) => shell.refresh())")
    expect(outdated).to_contain_text("The rules have changed")
    button(page, "Ask again").click()
    expect(page.locator("#decision")).to_have_text("young 1")
    expect(outdated).to_be_empty()

    hold(page, "**/decide?*", lambda: ask(page, age="60"))
    with page.expect_event("requestfailed", lambda request: "/decide" in request.url):
        button(page, "Clear").click()
    expect(page.locator("#result")).to_be_hidden()


def test_inputs_may_have_the_names_that_the_page_and_javascript_use(page, server):
    text = """RULESET "Names"
INPUT token: TEXT
INPUT __proto__: {"constructor", "a/b"}
DECIDE y: {"__proto__", "no"}
RULE other: IF token = "u" THEN y = "no"
RULE `a/b&c`: IF token = "t" AND __proto__ = "a/b" THEN y = "__proto__"
ELSE y = "no"
END
"""
    page.goto(f"{create(server, 'names', text)}/ask")
    page.get_by_label("__proto__").select_option("a/b")
    expect(ask(page, token="t")).to_have_text("__proto__")
    page.reload()
    expect(page.locator("#decision")).to_have_text("__proto__")
    link(page, "a/b&c").click()
    expect(page.locator(".cm-activeLine")).to_contain_text("RULE `a/b&c`")


def test_a_table_from_data_is_scored_as_it_was_read_there(page, server):
    upload(page, "marked.csv", "age,y\n-999,a\n20,b\n50,a\n")
    page.get_by_text("How the file is read").click()
    page.get_by_label("Gap marks").fill("-999, none")
    page.keyboard.press("Enter")
    expect(page.locator("#columns")).to_contain_text("1 gap")
    page.goto(f"{create(server, 'marked', edit(0))}/ask/file")
    page.get_by_label("Or a table from Data").select_option(label="marked.csv")
    button(page, "Score").click()
    expect(page.locator("#scored")).to_contain_text("Needs more information")
