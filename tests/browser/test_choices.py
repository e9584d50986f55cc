"""What the viewer chose in the player stays chosen, through all that replaces its view."""

import re

from playwright.sync_api import expect

import bpviz
from tests.driving import expect_epoch, expect_trained, open_trained, player, set_display, type_into


def switch_notation(page):
    set_display(page, "Ng")
    expect(page.locator(".bp-toolbar").first).to_contain_text("δ")


def visit_step(page):
    page.get_by_role("link", name="Step", exact=True).click()
    expect(player(page)).to_have_attribute("data-phase", re.compile("."))
    page.get_by_role("link", name="Train", exact=True).click()


def reload(page):
    page.reload()


def test_a_stop_holds_until_the_viewer_goes_on_or_changes_the_run(page):
    page.goto("/?dataset=spiral&epochs=1000000")
    status = page.get_by_test_id("bpviz-status")
    expect(status).to_contain_text(re.compile(r"epoch \d\d"))
    player(page).get_by_role("button", name="Stop", exact=True).click()
    said = status.inner_text()
    stop = re.search(r"You stopped the training at epoch ([\d,]+)", said)[1].replace(",", "")
    expect(page).to_have_url(re.compile(rf"stop={stop}\b"))
    for move in (switch_notation, visit_step, reload):
        move(page)
        expect(status).to_have_text(said)
    page.get_by_role("button", name="Continue").click()
    expect(page).not_to_have_url(re.compile("stop="))
    player(page).get_by_role("button", name="Stop", exact=True).click()
    expect(page).to_have_url(re.compile("stop="))
    type_into(page, "Hidden layers", 3)
    expect(status).to_contain_text("Training: epoch")
    expect(page).not_to_have_url(re.compile("stop="))


def test_a_link_with_a_stop_trains_up_to_it_and_saves_that_much(page):
    for _ in ("untrained", "trained further"):
        page.goto("/?dataset=xor&seed=77&epochs=3000&stop=205&epoch=205")
        expect(page.get_by_test_id("bpviz-status")).to_have_text("You stopped the training at epoch 205 of 3,000.")
        expect_epoch(page, 205)
        page.get_by_text("Save", exact=True).click()
        with page.expect_download() as download:
            page.locator("[download='run.npz']").click()
        assert bpviz.load(download.value.path()).epochs == 205
        page.get_by_role("button", name="Continue").click()
        expect(player(page)).to_have_attribute("data-complete", "true")


def test_a_drawn_digit_says_when_the_network_is_untrained_and_stays_until_it_is_cleared(page):
    open_trained(page, dataset="digits", epochs=20, tabs="pad")
    pad = page.locator(".bp-pad").bounding_box()
    page.mouse.move(pad["x"] + 20, pad["y"] + 20)
    page.mouse.down()
    page.mouse.move(pad["x"] + 70, pad["y"] + 20, steps=8)
    page.mouse.move(pad["x"] + 40, pad["y"] + 90, steps=8)
    page.mouse.up()
    expect(page.get_by_text("The network is still untrained")).to_be_visible()
    page.get_by_role("button", name="Go to the trained network").click()
    expect_epoch(page, 20)
    expect(page.get_by_text("The network is still untrained")).to_have_count(0)
    drawn, answer = player(page).get_attribute("data-row"), page.get_by_text("Read as 7")
    page.get_by_role("button", name="Train more").click()
    expect_trained(page, 40)
    expect(answer).to_be_visible()
    for move in (switch_notation, visit_step, reload):
        move(page)
        expect(answer).to_be_visible()
    page.get_by_role("button", name="Remove a unit").click()
    expect_epoch(page, 0)
    expect(player(page)).to_have_attribute("data-row", drawn)
    page.get_by_role("button", name="Clear").click()
    expect(player(page)).to_have_attribute("data-row", "0")


def test_the_speed_the_log_scale_and_the_matrix_s_rows_stay_chosen(page):
    open_trained(page, dataset="iris", epochs=9)
    page.get_by_label("Speed").select_option("3")
    page.get_by_label("Log scale").check()
    page.get_by_role("button", name="Held out").click()
    for move in (switch_notation, visit_step, reload):
        move(page)
        expect(page.get_by_label("Speed")).to_have_value("3")
        expect(page.get_by_label("Log scale")).to_be_checked()
        expect(page.get_by_role("button", name="Held out")).to_have_attribute("aria-pressed", "true")


def test_a_point_past_the_limit_is_refused_and_all_else_goes_on(page):
    points = ";".join(f"{n % 20 / 10 - 1:.1f},{n // 20 / 5 - 1:.1f},{n % 2}" for n in range(200))
    open_trained(page, dataset="points", epochs=2, points=points)
    plane, rows = page.locator(".bp-plane"), page.get_by_test_id("bpviz-row").locator("option")
    plane.click()
    expect(page.get_by_role("alert")).to_have_text("The limit is 200 points. Erase one to place another.")
    for tool, count in (("Erase", 199), ("■ C", 200)):
        page.get_by_role("button", name=tool).click()
        plane.click()
        expect(rows).to_have_count(1 + count)
        expect(page.get_by_role("alert")).to_have_count(0)
