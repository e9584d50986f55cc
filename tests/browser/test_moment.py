"""What is on screen is one moment: the link, the files and the prediction are all of that moment."""

import csv
import re
import runpy

import numpy as np
import pytest
from playwright.sync_api import expect

from bpviz.engine.one_weight import moved
from tests.charts import drawn, point_on
from tests.driving import (
    box,
    copied_link,
    download,
    expect_epoch,
    expect_trained,
    open_trained,
    player,
    press,
    press_file_action,
    set_display,
    type_into,
    unfold,
)
from tests.reruns import idle

XOR = {"dataset": "xor", "hidden": 2, "epochs": 40, "epoch": 20}
W35 = 7  # its place among the parameters


def drag_w35_to_5(page):
    """Returns the run, and the network that is then on screen."""
    run = open_trained(page, **XOR, select="e4")
    page.get_by_role("slider", name="Move w35").press("End")
    net = moved(run.network_at(20), (W35, 5))
    expect_cost(page, run, net)
    return run, net


def expect_cost(page, run, net):
    expect(page.locator("[data-score=cost]")).to_have_text(f"{run.objective.cost(net):.4g}")


def test_a_dragged_weight_stays_until_it_is_put_back(page):
    run, net = drag_w35_to_5(page)
    for name in ("Ng", "中文", "English"):
        set_display(page, name)
        idle(page)
        expect_cost(page, run, net)
    page.mouse.dblclick(*point_on(drawn(page, "cost"), 0.2))
    expect_epoch(page, 20)
    expect_cost(page, run, net)
    press(page, "Close")
    expect(page.get_by_text("shows weights that you dragged")).to_be_visible()
    press(page, "Train more")
    expect_trained(page, 80)
    press(page, "Step inside")
    expect(page.get_by_text("not those that you dragged on Train")).to_be_visible()
    page.get_by_role("link", name="Train", exact=True).click()
    expect_cost(page, run, net)
    page.reload()
    expect_cost(page, run, net)
    press(page, "Put back")
    expect_cost(page, run, run.network_at(20))
    expect(page).not_to_have_url(re.compile("dragged"))


def test_the_link_and_the_prediction_have_a_dragged_weight(page):
    run, net = drag_w35_to_5(page)
    other = page.context.new_page()
    other.goto(copied_link(page))
    expect_cost(other, run, net)
    press_file_action(page, "Predict for new rows")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("weights that you dragged")
    for label, value in zip(dialog.get_by_role("textbox").all(), ("1", "0"), strict=True):
        label.fill(value)
        label.press("Enter")
        idle(page)
    output = float(dialog.locator(".bp-preview td").last.inner_text())
    assert output == pytest.approx(net.predict(np.array([[1.0, 0.0]]))[0, 0], abs=1e-3)
    assert output != pytest.approx(run.network_at(20).predict(np.array([[1.0, 0.0]]))[0, 0], abs=0.05)


def test_the_files_have_a_dragged_weight(page, tmp_path):
    run, net = drag_w35_to_5(page)
    rows = csv.DictReader(download(page, "weights.csv", tmp_path).read_text("utf-8-sig").splitlines())
    assert [row["value"] for row in rows if (row["from"], row["to"]) == ("3", "5")] == ["5.0"]
    script = runpy.run_path(str(download(page, "predict.py", tmp_path)))
    assert list(map(int, script["predict"](run.data.x))) == (net.predict(run.data.x)[:, 0] >= 0.5).tolist()
    assert "dragged: 20,7,5" in download(page, "lesson.md", tmp_path).read_text("utf-8")
    saved, offline = download(page, "run.npz", tmp_path), download(page, "run.html", tmp_path)

    open_trained(page, dataset="moons", epochs=5)
    press_file_action(page, "Open a saved run")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(saved)
    expect_cost(page, run, net)

    page.goto(offline.as_uri())
    expect_cost(page, run, net)
    page.get_by_test_id("bpviz-row").select_option("2")
    output = page.locator("[data-value=outputs]").last
    expect(output).to_have_text(f"{net.predict(run.data.x)[2, 0]:.3f}")
    press(page, "Put back")
    expect_cost(page, run, run.network_at(20))


@pytest.mark.parametrize(("dragged", "words"), [("20,99,1", "not in this network"), ("41,7,1", "no such epoch")])
def test_a_link_s_dragged_weight_that_does_not_exist_is_named(page, dragged, words):
    run = open_trained(page, **XOR, dragged=dragged)
    expect(page.get_by_role("alert")).to_contain_text(words)
    expect_cost(page, run, run.network_at(20))


def test_the_link_and_the_offline_page_keep_the_held_out_matrix_and_the_log_scale(page, tmp_path):
    open_trained(page, dataset="iris", epochs=9)
    page.get_by_label("Log scale").check()
    press(page, "Held out")
    for address in (copied_link(page), download(page, "run.html", tmp_path).as_uri()):
        other = page.context.new_page()
        other.goto(address)
        expect(other.get_by_label("Log scale")).to_be_checked()
        expect(other.get_by_role("button", name="Held out")).to_have_attribute("aria-pressed", "true")
        assert sum(map(int, other.locator(".bp-confusion button").all_inner_texts())) == 30


def test_a_drawn_digit_is_read_after_another_split_and_travels_in_the_link(page):
    open_trained(page, dataset="digits", epochs=20, epoch=20, tabs="pad")
    pad = page.locator(".bp-pad").bounding_box()
    page.mouse.move(pad["x"] + 20, pad["y"] + 20)
    page.mouse.down()
    page.mouse.move(pad["x"] + 70, pad["y"] + 20, steps=8)
    page.mouse.move(pad["x"] + 40, pad["y"] + 90, steps=8)
    page.mouse.up()
    answer = page.get_by_text("Read as 7").inner_text()
    other = page.context.new_page()
    other.goto(copied_link(page))
    expect(other.get_by_text(answer)).to_be_visible()
    other.close()
    unfold(page, "data")
    page.get_by_role("slider", name="Held-out fraction").press("ArrowRight")
    page.wait_for_url("**test_share=0.05**")
    expect_epoch(page, 0)
    expect(page.get_by_text("Read as")).to_be_visible()


def test_a_lesson_s_slider_is_part_of_the_moment(page):
    page.goto("/lessons?lesson=cost")
    page.locator(".bp-hand input").fill("1.3")
    expect(page.locator(".bp-hand output")).to_have_text("1.3")
    other = page.context.new_page()
    other.goto(copied_link(page))
    expect(other.locator(".bp-hand output")).to_have_text("1.3")


def test_back_to_that_run_finds_it_stopped(page):
    page.goto("/?dataset=xor&hidden=2&epochs=1000000&stop=300&epoch=20&select=e4")
    expect_epoch(page, 20)
    page.get_by_role("slider", name="Move w35").press("End")
    press(page, "Train on from here")
    expect(player(page)).to_contain_text("Continued from epoch 20 of the previous run")
    page.reload()
    press(page, "Back to that run")
    expect(page.get_by_test_id("bpviz-status")).to_have_text("You stopped the training at epoch 300 of 1,000,000.")
    expect_epoch(page, 20)


def test_a_typed_epoch_waits_for_the_training(page):
    held = []
    page.route("**/more?*", lambda route: held.append(route))  # noqa: PLW0108 (Playwright marks its handler)
    page.goto("/?dataset=xor&seed=31&epochs=9000")
    type_into(page, "Go to epoch", 8765)
    page.unroute("**/more?*")
    expect_epoch(page, 8765)


def test_a_value_without_enter_outlasts_a_quick_click(page):
    open_trained(page, dataset="xor", epochs=20)
    box(page, "Hidden layers").fill("6, 3")
    page.get_by_role("button", name="Add a unit to Hidden 1").click()
    expect(page).to_have_url(re.compile("hidden=7%2C3"))
    idle(page)
    box(page, "Learning rate").fill("0.5")
    page.get_by_text("Save", exact=True).click()
    idle(page)
    expect(page.locator("[download='weights.csv']")).to_be_visible()
    for rate, name in (("0.37", "Compare"), ("0.21", "Step")):
        box(page, "Learning rate").fill(rate)
        page.get_by_role("link", name=name, exact=True).click()
        expect(page).to_have_url(re.compile(rf"{name.lower()}\?.*rate={rate}"))
        idle(page)
