"""From a lecturer's class list to a student's practice."""

import re

from playwright.sync_api import expect

import bpviz
from tests.driving import box, choose, press, settled, type_into
from tests.harness import open_page
from tests.reruns import idle

OVERFLOWING = """() => [...document.querySelectorAll(".bp-by-hand .bp-card")]
    .filter((one) => one.scrollHeight > one.clientHeight + 1 || one.scrollWidth > one.clientWidth + 1).length"""


def test_a_class_gets_its_sheets_and_a_student_practises_from_the_link(visit):
    page = visit.page
    page.goto("/check")
    press(page, "Worksheets for a class")
    dialog, names = page.get_by_role("dialog"), "Name\nAda\n\n<b>张伟</b> & 100%\nADA"
    dialog.locator("textarea").fill(names)
    choose(page, "Size", "3-2-1")
    idle(page)
    page.reload()
    idle(page)
    press(page, "Worksheets for a class")
    expect(dialog.locator("textarea")).to_have_value(names)
    press(page, "Make the sheets")
    notes = re.compile(r"“Name”, is taken as a header.*\(line 3\).*“Ada” is repeated", re.DOTALL)
    expect(dialog.get_by_role("alert")).to_contain_text(notes)
    files = {}
    for label in ("Sheets (printable)", "Answer key (Markdown)"):
        with page.expect_download() as download:
            press(page, label)
        files[label] = download.value.path().read_text("utf-8")
    sheet = bpviz.worksheet("<b>张伟</b> & 100%", (3, 2, 1))
    assert sheet.markdown(answers=True) in files["Answer key (Markdown)"]
    with page.context.new_page() as paper:
        paper.set_content(files["Sheets (printable)"])
        expect(paper.locator("bdi")).to_have_text(["Ada", sheet.name, "ADA"])
        link = paper.locator("a").nth(1).get_attribute("href")

    page.goto(link)
    step, view, hint = sheet.run.step_at(1), page.locator(".bp-by-hand"), page.locator(".bp-hand-hint > span")
    net_input, output = f"{step.net_inputs[0][0, 0]:.2f}", f"{step.outputs[0][0, 0]:.4f}"
    expect(box(page, "Problem")).to_have_value(sheet.name)
    expect(view).to_contain_text("not for exams")
    box(page, "I₄").fill(net_input)
    page.keyboard.press("Tab")
    expect(box(page, "O₄")).to_be_focused()
    page.keyboard.type(f"{1 - float(output):.4f}\n")
    expect(view).to_contain_text("exponent has the wrong sign")
    expect(page.locator(".bp-hand-right input")).to_have_value(net_input)
    press(page, "Check")
    for steps, label in enumerate(
        ("Hint: the formula of O4", "Hint: the formula with its numbers", "Show its value"), 1
    ):
        expect(view).not_to_contain_text(output[:5])
        page.get_by_text(label).click()
        expect(hint).to_have_count(steps)
    expect(hint.last).to_have_text(f"= {float(output)}")
    box(page, "O₄").fill(output)
    visit.restart()
    press(page, "Check")
    expect(view).to_have_attribute("data-ok", "true")

    press(page, "Another problem")
    expect(box(page, "Problem")).to_have_value("1")
    expect(box(page, "O₄")).to_have_value("")
    page.go_back()
    expect(box(page, "O₄")).to_have_value(output)
    type_into(page, "Problem", " ")
    expect(view.get_by_role("alert")).to_contain_text("empty")
    page.goto("/check?part=hand")
    expect(page.locator(".bp-hand-box")).to_have_count(18)
    expect(view).to_be_in_viewport(ratio=1)
    assert not page.evaluate(OVERFLOWING)
    box(page, "Err₅").press("?")
    expect(hint).to_have_text("= O5·(1 − O5)·(T5 − O5)")
    press(page, "My experiment")
    expect(view).to_contain_text("Epoch 1, update 1")


def test_the_static_site_has_the_same_problem_and_marks_it(browser, site):
    output = bpviz.worksheet("Zoë", "2-2-2-1").run.step_at(1).outputs[-1][0, 0]
    with open_page(browser, site) as page:
        page.goto("check?part=hand&sheet=Zoë&size=2-2-2-1")
        settled(page)
        type_into(page, "O₇", f"{output:.4f}")
        expect(page.locator(".bp-by-hand")).to_have_attribute("data-ok", "true")
        page.keyboard.press("?")
        expect(page.locator(".bp-hand-hint")).to_contain_text("T7 − O7")
        for name, named in (("Train", False), ("Check", True)):
            page.get_by_role("link", name=name, exact=True).click()
            settled(page)
            press(page, "Copy link")
            assert ("sheet=Zo" in page.locator(".bp-copied input").input_value()) == named
        press(page, "Another problem")
        expect(page).to_have_url(re.compile("sheet=1"))
