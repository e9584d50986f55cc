import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from bpviz.explain.lessons import LESSONS
from tests.students import matrix_style

TEXTBOOK = urlencode(LESSONS["han-kamber"].link_of(""))


def choose(page, part):
    page.get_by_test_id("stSidebar").get_by_text(part, exact=True).click()


def paste(page, text):
    page.get_by_role("textbox", name="Paste what it printed").fill(text)
    page.get_by_role("button", name="Check", exact=True).click()


def test_the_pages_script_and_its_pasted_output_name_the_mistake(page, capsys):
    page.goto("/check")
    choose(page, "My code")
    expect(page).to_have_url(re.compile("part=code"))
    expect(page.locator(".bp-report")).to_contain_text("Paste your output")
    script = page.get_by_test_id("stCode").locator("code").text_content()
    exec(script, {"cost_and_gradient": matrix_style("derivative_missing")})
    printed = capsys.readouterr().out
    paste(page, "1 2 3")
    expect(page.get_by_role("alert")).to_contain_text("the pasted text gives 3")
    paste(page, printed)
    expect(page.locator(".bp-report")).to_contain_text("derivative_missing")
    expect(page.locator(".bp-wrong-edge")).to_have_count(12)
    expect(page.locator(".bp-wrong-unit")).to_have_count(4)
    choose(page, "This run's gradient")
    expect(page.locator(".bp-check")).to_be_visible()
    choose(page, "My code")
    expect(page.locator(".bp-report")).to_contain_text("derivative_missing")


def test_values_by_hand_are_judged_and_kept(page):
    def enter(symbol, text):
        box = page.get_by_role("textbox", name=symbol)
        box.fill(text)
        box.press("Enter")

    page.goto(f"/check?part=hand&{TEXTBOOK}")
    report = page.locator(".bp-report")
    enter("Err₆", "<b>x_{1}</b>")
    expect(report.locator("pre")).to_have_text("<b>x_{1}</b>")
    enter("Err₆", "0.1311")
    expect(report).to_have_attribute("data-ok", "true")
    enter("Err₄", "-0.0076")
    expect(report).to_contain_text("updated weights are used too early")
    expect(page.locator(".bp-wrong-unit")).to_have_attribute("data-unit", "4")
    for symbol, outline in (("Err₄", "dotted"), ("Err₆", "none")):
        box = page.get_by_test_id("stTextInputRootElement").filter(has=page.get_by_role("textbox", name=symbol))
        expect(box).to_have_css("outline-style", outline)
    page.get_by_role("button", name="Choose another update on Step").click()
    expect(page.locator(".bp-step")).to_be_visible()
    page.get_by_role("link", name="Check").click()
    expect(page.get_by_role("textbox", name="Err₄")).to_have_value("-0.0076")
    expect(report).to_contain_text("updated weights are used too early")
    page.get_by_role("button", name="Clear my values").click()
    expect(report).to_contain_text("Enter as many")
