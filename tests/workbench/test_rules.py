from dss.rules.source import version_of
from tests.service.support import ADMIN_TOKEN, broken, edit
from tests.workbench.views import ask, button, create, editor, elements, expect, hold, link, save, saved, source, write


def test_ask_edit_see_the_impact_save_and_roll_back(page, server, loans, tmp_path):
    pages = create(server, "round trip", loans)
    page.goto(f"{pages}/ask")
    expect(ask(page, **{"age": "41", "monthly income": "3000", "housing": "own"})).to_have_text("approve")
    case = page.url

    link(page, "Rules").click()
    write(page, loans.replace("> 2500", "> 3500"))
    button(page, "Review and save").click()
    expect(page.get_by_role("table", name="Regions that change")).to_contain_text("2500 < `monthly income` <= 3500")
    expect(page.locator("#log-impact dd")).to_have_text("1 of 1")
    expect(page.locator(".lines .added")).to_contain_text("> 3500")
    (tmp_path / "cases.csv").write_text("age,monthly income,housing\n30,2600,own\n30,9000,own\n30,3400,rent\n")
    page.get_by_label("A file of cases").set_input_files(tmp_path / "cases.csv")
    expect(page.locator("#data-flips")).to_contain_text("Rows: 1, 3")
    assert source(server, "round trip") == loans
    page.get_by_label("What changed, and why").fill("Raise the bar")
    button(page, "Save and go live").click()
    saved(page)

    page.goto(case)
    expect(page.locator("#decision")).to_have_text("refer")

    page.goto(f"{pages}/rules/history")
    expect(page.get_by_role("heading", name="Revision 2: Raise the bar")).to_be_visible()
    page.get_by_role("link", name="Revision 1").click()
    expect(page.locator("#revision .added")).to_contain_text("> 2500")
    button(page, "Roll back to this version").click()
    expect(page.get_by_role("heading", name="Revision 3: Back to revision 1")).to_be_visible()
    link(page, "Editor").click()
    expect(editor(page)).to_contain_text("> 2500")
    assert source(server, "round trip") == loans


def test_a_syntax_error_is_marked_in_place_and_cannot_be_saved(page, server):
    page.goto(f"{create(server, 'syntax', edit(0))}/rules")
    expect(page.locator("#verdict")).to_have_text("No faults")
    write(page, edit(0).replace("IF age < 30 THEN", 'IF name = "🙂" AND age < 30 THNE'))
    expect(page.locator(".cm-lintRange-error")).to_have_text("THNE")
    button(page, "Review and save").click()
    expect(page.locator("#impact")).to_contain_text("cannot go live")
    expect(button(page, "Save and go live")).to_be_disabled()
    button(page, "Line 5").click()
    expect(editor(page)).to_be_focused()
    for _ in "THNE":
        page.keyboard.press("Delete")
    page.keyboard.insert_text("THEN")
    expect(page.locator("#findings")).to_contain_text("No rule holds when")
    expect(page.locator("#findings")).not_to_contain_text("THNE")


def test_a_slow_check_of_an_older_text_is_not_shown(page, server):
    page.goto(f"{create(server, 'slow', edit(0))}/rules")
    expect(page.locator("#verdict")).to_have_text("No faults")
    check = hold(page, "**/check", lambda: write(page, broken(0)))
    write(page, edit(1))
    with page.expect_request("**/check"):
        check.continue_()
    expect(page.locator("#verdict")).to_have_text("No faults")
    assert page.locator(".cm-lintRange-error").count() == 0


def test_vietnamese_names_are_completed_with_their_quotes(page, server):
    head = 'RULESET "Chơi"\nINPUT `Thời tiết`: {"Nắng", "Mưa to"}\nDECIDE `Đi chơi`: {"Có", "Không"}\n'
    page.goto(f"{create(server, 'chơi bóng', head + 'ELSE `Đi chơi` = Có END')}/rules")
    write(page, head + "IF ")
    for typed, option in (("Th", "`Thời tiết`"), (' = "M', '"Mưa to"'), (" THEN Đ", "`Đi chơi`"), (" = Kh", '"Không"')):
        page.keyboard.insert_text(typed)
        page.get_by_role("option", name=option).click()
    page.keyboard.insert_text("\nELSE `Đi chơi` = Có END")
    save(page)
    saved(page)
    assert 'IF `Thời tiết` = "Mưa to" THEN `Đi chơi` = "Không"\n' in source(server, "chơi bóng")
    link(page, "Ask").click()
    page.get_by_label("Thời tiết").select_option("Mưa to")
    expect(ask(page)).to_have_text("Không")


def test_a_conflict_loses_neither_text(page, server, loans):
    page.goto(f"{create(server, 'conflict', loans)}/rules")
    write(page, loans.replace("> 2500", "> 3500"))
    theirs = loans.replace("<= 800", "<= 900")

    def overtake(route):
        assert server.put(theirs, version_of(loans), name="conflict").status == 200
        route.continue_()

    page.refusals.add(412)
    page.route("**/source?message=*", overtake, times=1)
    save(page, "Mine")
    expect(page.locator("#save-problem")).to_contain_text("Not saved")
    assert source(server, "conflict") == theirs
    page.reload()
    button(page, "Merge both edits").click()
    expect(editor(page)).to_contain_text("<= 900")
    save(page)
    saved(page)
    both = theirs.replace("> 2500", "> 3500")
    assert source(server, "conflict") == both

    write(page, both.replace("<= 900", "<= 901"))
    server.put(both.replace("<= 900", "<= 902"), version_of(both), name="conflict")
    link(page, "Impact").click()
    button(page, "Merge both edits").click()
    expect(page.locator("#standing")).to_contain_text("clash in 1 place")
    expect(editor(page)).to_contain_text("<= 901=======  IF `monthly income` <= 902")


def test_a_draft_outlives_its_tab_and_is_shared_with_others(page, server):
    url = f"{create(server, 'draft', edit(0))}/rules"
    page.goto(url)
    other = page.context.new_page()
    other.goto(url)
    expect(editor(other)).to_contain_text("Edit 0")
    write(page, edit(1))
    expect(editor(other)).to_contain_text("Edit 1")
    other.close()
    write(page, edit(2))
    with page.expect_event("close"):
        page.close(run_before_unload=True)
    again = page.context.new_page()
    again.goto(url)
    expect(editor(again)).to_contain_text("Edit 2")
    with again.expect_download() as download:
        button(again, "Download").click()
        button(again, ".rules").click()
    assert download.value.path().read_text() == edit(2)
    with again.expect_download() as download:
        button(again, ".sql").click()
    assert "young 0" in download.value.path().read_text()
    again.keyboard.press("Escape")
    button(again, "Discard").click()
    expect(editor(again)).to_contain_text("Edit 0")
    again.keyboard.press("ControlOrMeta+z")
    expect(editor(again)).to_contain_text("Edit 2")


def test_a_token_that_has_expired_loses_no_text(page, server):
    page.goto(f"{create(server, 'expired', edit(0))}/rules")
    page.evaluate("localStorage.setItem('dss::token', 'from before the restart')")
    write(page, edit(1))
    page.refusals.add(401)
    save(page)
    page.get_by_label("Token").fill("a guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("does not know that token")
    page.get_by_label("Token").fill(ADMIN_TOKEN)
    page.keyboard.press("Enter")
    saved(page)
    assert source(server, "expired") == edit(1)


def test_a_file_that_was_never_good_is_mended_in_the_editor(page, server, folder):
    (folder / "never good.rules").write_text(broken(0))
    server.reload()
    page.goto("/rulesets/never good/ask")
    expect(page.locator("#view")).to_contain_text("Line 5: there is no input called agee")
    link(page, "Mend the rules").click()
    expect(page.locator(".cm-lintRange-error")).to_have_text("agee")
    write(page, edit(0))
    save(page)
    saved(page)
    assert (folder / "never good.rules").read_text() == edit(0)


def test_ten_thousand_rules_keep_the_page_small(page, server):
    rules = "".join(f"RULE r{n}: IF {n} <= x < {n + 1} THEN y = {n * 7919 % 10_000}\n" for n in range(10_000))
    pages = create(server, "large", f'RULESET "Large"\nINPUT x: NUMBER\nDECIDE y: NUMBER\n{rules}END\n')

    page.goto(f"{pages}/rules/table")
    rows = page.get_by_role("table", name="Rules").locator("tbody tr")
    expect(rows).to_have_count(50)
    button(page, "Then y").click()
    button(page, "Then y").click()
    expect(rows.first).to_contain_text("9999")
    button(page, "Next").click()
    expect(rows.first).to_contain_text("9949")
    page.get_by_label("Filter the rules").fill("r9876")
    expect(rows).to_have_count(1)
    button(page, "r9876").click()
    expect(page.locator(".cm-activeLine")).to_contain_text("RULE r9876:")
    expect(page.locator("#findings")).to_contain_text("Checked 10,000 rules")
    assert elements(page) < 4000

    page.goto(f"{pages}/ask#x=9876.5")
    expect(page.locator("#decision")).to_have_text(str(9876 * 7919 % 10_000))
    expect(page.locator(".path")).to_contain_text("9,870 more rules that do not hold")
    assert elements(page) < 1000
    link(page, "Monitor").click()
    expect(page.locator("#rates")).to_contain_text("of 10,000")
    assert elements(page) < 1000


def test_a_file_from_windows_is_not_taken_for_an_edit(page, server):
    page.goto(create(server, "windows", edit(0).replace("\n", "\r\n")) + "/rules")
    expect(page.locator("#verdict")).to_have_text("No faults")
    saved(page)


def test_a_rollback_leaves_an_open_draft_to_be_merged(page, server, loans):
    pages, second = create(server, "rolled", loans), loans.replace("<= 800", "<= 900")
    server.put(second, version_of(loans), name="rolled")
    page.goto(f"{pages}/rules")
    write(page, second.replace("> 2500", "> 3500"))
    link(page, "History").click()
    page.get_by_role("link", name="Revision 1").click()
    button(page, "Roll back to this version").click()
    button(page, "Merge both edits").click()
    expect(editor(page)).to_be_visible()
    save(page)
    saved(page)
    assert source(server, "rolled") == loans.replace("> 2500", "> 3500")


def test_a_text_is_checked_once_and_only_when_its_findings_are_wanted(page, server):
    checked = []
    page.on("request", lambda request: request.url.endswith("/check") and checked.append(request.post_data))
    page.goto(f"{create(server, 'checked', edit(0))}/rules/table")
    expect(page.get_by_role("table", name="Rules")).to_be_visible()
    assert not checked
    link(page, "Editor").click()
    expect(page.locator("#verdict")).to_have_text("No faults")
    write(page, broken(0))
    expect(page.locator("#verdict")).to_contain_text("error")
    link(page, "Impact").click()
    expect(page.locator("#impact")).to_contain_text("cannot go live")
    assert checked == [edit(0), broken(0)]
