"""Only the viewer clears what the viewer typed."""

import math
import re

import pytest
from playwright.sync_api import expect

from tests.driving import box, choose, number, press, set_display, type_into, unfold
from tests.reruns import idle

HOMEWORK = {
    "Inputs": "1\n0\n1",
    "Targets": "1",
    "Hidden layers": "2",
    "Weights from layer 1 to layer 2": "0.2 -0.3\n0.4 0.1\n-0.5 0.2",
    "Biases of layer 2": "-0.4 0.2",
    "Weights from layer 2 to layer 3": "-0.3 -0.2",
    "Biases of layer 3": "0.1",
}


def test_work_by_hand_outlasts_a_changed_rate_a_reload_and_a_restart(visit):
    page = visit.page
    page.goto("/check?part=hand&dataset=xor&epoch=3&at=2.0.0")
    type_into(page, "I₃", "0.123")
    type_into(page, "Learning rate", "0.3")
    page.wait_for_url("**rate=0.3**")
    idle(page)
    box(page, "O₃").fill("0.456")  # and no Enter
    page.reload()
    for outage in (lambda: None, visit.restart):
        outage()
        expect(box(page, "I₃")).to_have_value("0.123")
        expect(box(page, "O₃")).to_have_value("0.456")
    press(page, "Clear my values")
    visit.reload()
    expect(box(page, "O₃")).to_have_value("")


@pytest.mark.parametrize(("link", "rows"), [("&dataset=circle", 1), ("&epoch=2&at=3.4.0", 10)])
def test_the_givens_on_screen_are_enough_to_work_out_a_new_weight(page, link, rows):
    page.goto(f"/check?part=hand{link}")
    expect(page.locator(".bp-givens span").first).to_be_visible()
    lines = [text.split(" = ") for text in page.locator(".bp-givens > span").all_text_contents()]
    given = {name.replace(",", ""): number(value) for name, value in lines}
    out = {1: given["O1"], 2: given["O2"]}
    for unit, sources in [*((j, (1, 2)) for j in (3, 4, 5, 6)), (7, (3, 4, 5, 6)), (8, (3, 4, 5, 6)), (9, (7, 8))]:
        out[unit] = 1 / (1 + math.exp(-given[f"θ{unit}"] - sum(given[f"w{i}{unit}"] * out[i] for i in sources)))
    share = out[9] * (1 - out[9]) * (given["T9"] - out[9]) * out[7]
    new = given["w79"] + 1.2 * (share + (given["R(w79)"] if rows > 1 else 0)) / rows
    type_into(page, "w′₇₉", f"{new:.6f}")
    expect(page.locator(".bp-by-hand")).to_have_attribute("data-ok", "true")


def test_an_error_typed_by_hand_follows_the_notations_sign(page):
    page.goto("/check?part=hand&dataset=xor")
    type_into(page, "Err₇", "−0.05")
    idle(page)
    set_display(page, "Ng")
    expect(box(page, "δ⁽³⁾₁")).to_have_value("0.05")


@pytest.mark.parametrize("before", ["/lessons?lesson=digits", "/step?dataset=sine&rate=0.9"])
def test_homework_inherits_nothing_from_a_lesson_or_a_data_set_and_stays_in_its_boxes(page, before):
    page.goto(before)
    if "lesson" in before:
        press(page, "Open in Step")
    press(page, "Type your own numbers")
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("Use my own inputs and targets").click()
    for label, text in HOMEWORK.items():
        box(dialog, label).fill(text)
    expect(dialog).to_contain_text("Gradient descent")
    page.keyboard.press("Tab")
    idle(page)
    page.reload()
    idle(page)
    press(page, "Type your own numbers")
    expect(dialog.get_by_role("switch")).to_be_checked()
    for label, text in HOMEWORK.items():
        expect(box(dialog, label)).to_have_value(text)
    press(page, "Use these numbers")
    expect(page.locator("[data-key=θ6]")).to_have_text("0.2181")  # Han & Kamber's 0.218
    for hidden in ("3", "2"):
        type_into(page, "Hidden layers", hidden)
        page.wait_for_url(f"**hidden={hidden}**")
        page.reload()
        idle(page)
    expect(page.locator("[data-key=θ6]")).to_have_text("0.2181")


@pytest.mark.parametrize("leave_by", ["Use these numbers", "Close"])
def test_a_weight_typed_in_one_notation_stays_when_the_target_is_changed_in_another(page, leave_by):
    def open_in(notation):
        set_display(page, notation)
        idle(page)
        press(page, "Type your own numbers")
        expect(dialog).to_contain_text("Targets")

    def enter(label, text):
        box(dialog, label).fill(text)
        page.keyboard.press("Tab")
        idle(page)

    dialog = page.get_by_role("dialog")
    page.goto("/step?dataset=typed&x=1,0&y=1&init=typed&w=0.2;0.4&theta=0.1")
    open_in("Han & Kamber")
    enter("Biases of layer 2", "0.3")
    press(page, "Use these numbers")
    expect(dialog).to_have_count(0)
    open_in("Ng")
    expect(box(dialog, "Θ(1), from layer 1 to layer 2")).to_have_value("0.3  0.2  0.4")
    enter("Θ(1), from layer 1 to layer 2", "0.3 0.7 0.4")
    press(dialog, leave_by)
    expect(dialog).to_have_count(0)
    open_in("Han & Kamber")
    enter("Targets", "0")
    press(page, "Use these numbers")
    expect(page).to_have_url(re.compile(r"y=0&w=0\.7%3B0\.4&theta=0\.3"))


def test_compared_runs_stay_until_they_are_removed(page):
    def add(value, setting="Learning rate"):
        page.get_by_text("Change one thing").click()
        page.locator(".bp-one-change select").first.select_option(setting)
        page.locator(".bp-one-change").get_by_role("textbox").fill(value)
        press(page, "Add this run")

    def expect_rates(*rates):
        expect(runs).to_have_text([re.compile(f": {rate}$") for rate in rates])

    runs = page.locator(".bp-outcomes tbody th")
    page.goto("/compare?dataset=xor&epochs=50&fork=40")
    for count, rate in enumerate(("0.5", "3"), 2):
        add(rate)
        expect(runs).to_have_count(count)
    page.get_by_role("button", name="Remove this run").first.click()
    expect_rates("0.5", "3")
    add("8")
    expect_rates("0.5", "3", "8")
    add("3.0")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("in the comparison already")
    page.keyboard.press("Escape")
    unfold(page, "training")
    choose(page, "Method", "L-BFGS")
    expect(runs).to_have_count(1)
    add("1", "L2 penalty λ")
    expect(runs).to_have_count(2)
    page.get_by_role("button", name="Remove this run").last.click()
    expect(runs).to_have_count(1)
    choose(page, "Method", "Gradient descent")
    expect_rates("0.9", "0.5", "3", "8")
    expect(page.get_by_role("button", name="From epoch 40", pressed=True)).to_be_visible()
    page.get_by_text("Stopping").click()
    type_into(page, "Epoch limit", 20)
    expect(page.get_by_role("button", name="From epoch 20", pressed=True)).to_be_visible()
    expect(page.get_by_role("button", name="From epoch 40")).to_have_count(0)


def test_a_reload_on_a_lesson_keeps_ones_own_experiment_and_a_bad_value_in_its_box(page):
    page.goto("/?dataset=moons&epochs=20&epoch=7")
    type_into(page, "Learning rate", "fast")
    expect(page.get_by_role("alert")).to_contain_text("fast")
    page.get_by_role("link", name="Lessons").click()
    page.wait_for_url("**lesson=**")
    idle(page)
    page.reload()
    idle(page)
    page.get_by_role("link", name="Train").click()
    expect(page).to_have_url(re.compile("dataset=moons.*epoch=7"))
    expect(box(page, "Learning rate")).to_have_value("fast")
    expect(page.get_by_role("alert")).to_contain_text("fast")
