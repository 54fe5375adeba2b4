from tests.workbench.views import button, column, elements, expect, fits, link, upload


def test_choices_change_the_reading_and_outlive_a_reload(page):
    page.goto("/data")
    link(page, "penguins.csv").click()
    expect(page.get_by_label("Target")).to_have_value("species")
    column(page, "island").get_by_text("Counts by class").click()
    expect(column(page, "island").get_by_role("row", name="Dream").get_by_role("cell")).to_have_text(["56", "0", "68"])
    page.get_by_label("Type of year").select_option("label")
    expect(column(page, "year")).to_contain_text("3 labels")
    page.get_by_label("Use sex").press("Space")
    expect(column(page, "sex")).to_contain_text("Left out")
    expect(page.get_by_label("Use sex")).to_be_focused()

    page.refusals.add(422)
    page.get_by_label("Type of island").select_option("number")
    expect(page.locator("#problem")).to_contain_text("Torgersen")
    expect(link(page, "Continue to Learn")).to_be_hidden()
    button(page, "Undo").click()
    page.get_by_label("Target").select_option("body_mass_g")
    expect(page.locator("#balance")).to_contain_text("quartiles")
    page.reload()
    expect(page.locator("#size")).to_have_text("344 rows · 8 columns · 6 inputs in use")
    expect(page.get_by_label("Type of year")).to_have_value("label")
    page.set_viewport_size({"width": 375, "height": 700})
    assert fits(page)
    link(page, "Learn").click()
    expect(page.get_by_role("heading", name="Learn to decide body_mass_g")).to_be_visible()
    expect(page.get_by_label("Algorithm")).to_have_value("cart")


def test_a_damaged_upload_shows_its_line_and_can_be_removed(page):
    page.refusals.add(422)
    upload(page, "damaged.csv", "a,b,c\n1,2,x\n3,4,y\n5,<b>\n6,7,x\n")
    for text in ("Expected 3 values, found 2", "damaged.csv, line 4", "5,<b>", "Add the missing cells"):
        expect(page.locator("#problem")).to_contain_text(text)
    link(page, "Another table").click()
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Remove damaged.csv").click()
    expect(page.get_by_text("Removed damaged.csv")).to_be_visible()
    page.go_back()
    page.reload()
    expect(page.locator("#alerts")).to_contain_text("This table is gone")


def test_a_dropped_file_that_is_ambiguous_is_settled_by_its_controls(page):
    page.refusals.add(422)
    page.goto("/data")
    expect(link(page, "penguins.csv")).to_be_visible()
    dragged = page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'days.csv')); return d }",
        "day,y\n01/02/2024,a\n03/04/2024,b\n",
    )
    page.get_by_text("Drop a file here").dispatch_event("drop", {"dataTransfer": dragged})
    expect(page.locator("#problem")).to_contain_text("Choose Date format %d/%m/%Y for the day first")
    page.get_by_label("Column", exact=True).fill("day")
    button(page, "Apply to this column").click()
    expect(column(page, "day")).to_contain_text("2 labels")
    button(page, "Reset choices").click()
    page.get_by_label("Date format").fill("%d/%m/%Y")
    page.keyboard.press("Enter")
    expect(column(page, "day")).to_contain_text("2024-02-01 to 2024-04-03")


def test_hundreds_of_columns_and_many_classes_keep_the_page_small(page):
    header = ",".join(f"c{index}" for index in range(300))
    rows = (",".join(str(row * index % 97) for index in range(300)) + f",class {row % 60}" for row in range(120))
    upload(page, "wide.csv", "\n".join([f"{header},y", *rows]))
    expect(page.locator("#legend")).to_contain_text("53 others")
    assert elements(page) < 5000
    page.get_by_label("Find a column").fill("c29")
    expect(page.locator(".column")).to_have_count(11)
    button(page, "Use none").click()
    expect(page.locator("#size")).to_contain_text("289 inputs")
