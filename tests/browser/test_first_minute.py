"""What a newcomer meets first, and lessons done as they say."""

import re

import pytest
from playwright.sync_api import expect

from tests.charts import drawn
from tests.driving import box, download, expect_epoch, open_trained, player, press, type_into
from tests.harness import open_page
from tests.reruns import idle


def test_a_first_visit_plays_by_itself_but_not_again(page):
    page.goto("/")
    expect(page.get_by_role("button", name="Pause", exact=True)).to_be_visible()
    expect(page.locator(".bp-curves .bp-ahead")).to_be_visible()
    expect(page.get_by_text("Pause to see the charts")).to_have_count(0)
    press(page, "Pause")
    expect(page.locator(".bp-curves .bp-ahead")).to_be_hidden()
    expect(player(page)).to_have_attribute("data-complete", "true")
    expect(page.locator(".bp-top .bp-status:visible")).to_have_text("Train more", use_inner_text=True)
    press(page, "Go to the start")
    page.goto("/")
    drawn(page, "cost")
    idle(page)
    expect_epoch(page, 0)


@pytest.mark.parametrize(("link", "motion"), [("/?dataset=circle", "no-preference"), ("/", "reduce")])
def test_a_link_and_reduced_motion_stay_still(browser, server, link, motion):
    with open_page(browser, server, reduced_motion=motion) as page:
        page.goto(link)
        drawn(page, "cost")
        idle(page)
        expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
        expect_epoch(page, 0)


def test_the_mouse_alone_changes_the_learning_rate(page):
    open_trained(page, epochs=3)
    for button, rate in (("Raise the rate", "2"), ("Raise the rate", "5"), ("Lower the rate", "2")):
        press(page, button)
        expect(box(page, "Learning rate")).to_have_value(rate)
    expect(page).to_have_url(re.compile("rate=2"))


def test_the_findings_leave_the_result_in_sight_and_can_be_closed(page):
    open_trained(page, init="zeros", epochs=30, panel="findings")
    expect(page.locator(".bp-finding").first).to_be_in_viewport()
    expect(page.locator(".bp-result .bp-plane")).to_be_in_viewport()
    press(page, "Close the diagnosis")
    expect(page.locator(".bp-findings")).to_be_hidden()


def test_step_s_tables_keep_a_result_back_until_it_is_reached(page):
    page.goto("/step?dataset=xor&hidden=2&at=0.0.1")
    shown = {key: page.locator(f"[data-key={key}] span") for key in ("O3", "O4", "Err5", "w35")}
    expect(shown["O3"]).to_be_visible()
    for key in ("O4", "Err5", "w35"):
        expect(shown[key]).to_be_hidden()
    press(page, "Update")
    for cell in shown.values():
        expect(cell).to_be_visible()


def test_compare_marks_the_comparison_that_it_shows(page):
    page.goto("/compare?dataset=xor&epochs=3")
    expect(page.locator(".bp-forking > [aria-pressed=true]")).to_have_text("Learning rates")
    press(page, "Update modes")
    expect(page.locator(".bp-forking > [aria-pressed=true]")).to_have_text("Update modes")


def test_lessons_can_be_done_as_they_say(page):
    page.goto("/lessons?lesson=han-kamber&present=on")
    expect(page.locator("td.bp-printed", has_text="0.1311")).to_be_in_viewport()
    expect(page.get_by_label("Edge", exact=True)).to_be_in_viewport()
    page.goto("/lessons?lesson=xor&variant=hidden")
    box(page, "Seed").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Shift+Tab")
    type_into(page, "Seed", 3)
    expect(page).to_have_url(re.compile("seed=3"))
    idle(page)
    expect(box(page, "Seed")).to_be_focused()
    page.goto("/lessons?lesson=steepness&slider=6")
    expect(page.locator(".bp-lines")).to_contain_text("0.997527 × (1 − 0.997527) = 0.002467")
    page.goto("/lessons?lesson=digits&variant=adam")
    page.get_by_role("link", name="Forward propagation").click()
    expect(page).to_have_url(re.compile(r"step\?.*notation=ng"))
    page.goto("/lessons?lesson=digits&variant=adam")
    press(page, "Finish")
    expect(page).not_to_have_url(re.compile("lesson"))


def test_a_chinese_slide_names_its_language(page, tmp_path):
    page.goto("/step?dataset=xor&lang=zh")
    expect(player(page)).to_have_attribute("data-phase", "forward")
    assert 'xml:lang="zh' in download(page, "step.svg", tmp_path).read_text("utf-8")[:400]


@pytest.mark.parametrize(
    ("link", "picture"),
    [
        ("./?dataset=iris&lang=zh", ".bp-confusion"),
        ("lessons/?lesson=week1", "[data-unit]"),
        ("lessons/?lesson=vanishing", ".bp-layers-view[data-state=drawn]"),
        ("lessons/?lesson=momentum", ".bp-plane"),
    ],
)
def test_the_site_shows_a_stored_link_before_python_has_come_and_then_goes_on(browser, site, link, picture):
    with open_page(browser, site) as page:
        held = []
        page.context.route("**/packages.zip.bin", held.append)
        page.goto(link)
        expect(page.locator(picture).first).to_be_visible()
        while not held:
            page.wait_for_timeout(100)
        held[0].continue_()
        expect(player(page)).to_have_attribute("data-complete", "true", timeout=120_000)
