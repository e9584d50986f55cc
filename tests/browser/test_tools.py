import re

import pytest
from playwright.sync_api import expect

from bpviz.text import t
from tests.charts import drawn, point_on
from tests.driving import expect_epoch, open_trained, player, set_display
from tests.harness import open_page


def copied_link(page, name="Copy link"):
    page.get_by_role("button", name=name).click()
    return page.locator(".bp-copied input").input_value()


def test_the_link_of_a_playing_run_has_the_epoch_on_screen(page):
    open_trained(page, dataset="xor", select="e3", edges="changes")
    page.get_by_label("Speed").select_option("3")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(player(page)).not_to_have_attribute("data-epoch", "0")
    link = copied_link(page)
    page.goto(link)
    expect_epoch(page, re.search(r"epoch=([1-9]\d*)", link)[1])
    expect(page.locator(".bp-inspector select")).to_have_value("e3")
    expect(page.get_by_role("button", name="Δw")).to_have_attribute("aria-pressed", "true")


def test_a_link_brings_typed_weights_the_moment_the_notation_and_the_language_to_another_browser(page, browser, server):
    page.goto("/lessons?lesson=han-kamber&notation=ng")
    page.get_by_role("button", name="Open in Step").click()
    expect(page).to_have_url(re.compile("/step"))
    page.get_by_role("button", name="Output error").click()
    with open_page(browser, server, locale="zh-CN") as other:
        other.goto(copied_link(page))
        expect(other.locator(".bp-answer")).to_have_text("= −0.1312")
        expect(other.get_by_role("button", name="Next unit")).to_be_visible()


@pytest.mark.parametrize(("link", "tab"), [("/check", "Unrolling"), ("/?dataset=digits&epochs=2", "Misclassified")])
def test_a_link_opens_the_same_tab(page, link, tab):
    page.goto(link)
    page.get_by_role("button", name=tab).click()
    page.goto(copied_link(page))
    expect(page.get_by_role("button", name=tab)).to_have_attribute("aria-pressed", "true")


def test_the_language_follows_the_browser_until_it_is_switched(browser, server):
    with open_page(browser, server, locale="zh-CN") as page:
        open_trained(page, dataset="xor", epochs=9, epoch=4)
        expect(page.get_by_role("button", name=t("player.play", "zh"), exact=True)).to_be_visible()
        expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
        set_display(page, "English")
        expect(page).to_have_url(re.compile("lang=en"))
        page.reload()
        expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
        expect_epoch(page, 4)


def test_presenting_hides_the_sidebar_and_enlarges_the_player_and_clicks_still_land(page):
    open_trained(page, dataset="xor", hidden=2, epochs=100, numbers="on")
    label = page.locator("[data-edge='1']")
    before = label.bounding_box()["height"]
    page.get_by_text("Present", exact=True).click()
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    expect(player(page)).to_have_class(re.compile("bp-presenting"))
    assert label.bounding_box()["height"] > 1.15 * before
    controls = player(page).locator(":is(button, summary, a):visible:not(.bp-curves *)")
    expect(controls).to_have_count(5 + 3)  # the playback's, and the switch of the views
    label.click()
    expect(page.locator(".bp-values")).to_contain_text("w14")
    page.mouse.click(*point_on(drawn(page, "cost"), 0.5))
    expect(player(page)).to_have_attribute("data-epoch", re.compile("^(49|50|51)$"))


def test_a_lesson_grows_for_presenting_and_the_keys_stay_the_players(page):
    page.goto("/lessons?lesson=han-kamber")
    expect(player(page)).to_have_attribute("data-at", "0.0.1")
    page.get_by_text("Present", exact=True).click()
    expect(player(page)).to_have_css("zoom", "1.25")
    page.keyboard.press("F11")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.get_by_role("switch", name="Present").focus()  # as by Tab
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    expect(page.get_by_role("switch", name="Present")).to_be_checked()
    page.get_by_text("Present", exact=True).click()
    expect(player(page)).to_have_css("zoom", "1")


@pytest.mark.parametrize(("link", "name"), [("/?epochs=9", "Save"), ("/check", "What it means")])
def test_escape_closes_a_popup(page, link, name):
    page.goto(link)
    page.get_by_text(name, exact=True).click()
    expect(page.locator(".bp-popup[open]")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator(".bp-popup[open]")).to_have_count(0)


def test_the_keyboard_alone_reaches_play_a_row_and_a_unit(page):
    open_trained(page, dataset="xor", epochs=30)

    def tab_to(locator):
        for _ in range(80):
            page.keyboard.press("Tab")
            if locator.evaluate("element => element === document.activeElement"):
                return
        pytest.fail("Tab never got there")

    tab_to(page.locator(".bp-play"))
    page.keyboard.press("Enter")
    expect_epoch(page, 30)
    tab_to(page.get_by_test_id("bpviz-row"))
    page.keyboard.press("ArrowDown")
    expect(player(page)).to_have_attribute("data-row", "1")
    tab_to(page.locator(".bp-inspector select"))
    for _ in range(6):
        page.keyboard.press("ArrowDown")
    expect(page.locator(".bp-values")).to_contain_text("Err6")


@pytest.mark.parametrize("link", ["/?epochs=9", "/step", "/compare?epochs=9", "/check", "/lessons"])
def test_a_phone_in_the_dark_with_reduced_motion_needs_no_sideways_scrolling(browser, server, link):
    options = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark", "reduced_motion": "reduce"}
    with open_page(browser, server, **options) as page:
        page.goto(link)
        expect(player(page).locator("section.bp-card").first).to_be_visible()
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth - main.clientWidth") == 0
        assert player(page).evaluate(
            "root => [root.style.colorScheme, root.getAnimations({subtree: true}).length]"
        ) == ["dark", 0]
