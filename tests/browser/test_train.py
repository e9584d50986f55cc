import re

import numpy as np
import pytest
from playwright.sync_api import expect

from bpviz.text import t
from tests.charts import drawn, point_on, traces_of
from tests.driving import (
    expect_epoch,
    expect_findings,
    expect_trained,
    numbers,
    open_trained,
    overlapping_text,
    player,
    press,
    run_of,
    set_display,
    type_into,
    unfold,
)
from tests.reruns import idle


def assert_shown(shown, exact):
    """The graph writes three or four digits, and two for very small numbers."""
    exact = np.concatenate(exact, axis=None)
    assert len(shown) == len(exact)
    tolerance = np.where(np.abs(exact) < 1e-3, 0.051 * np.abs(exact), np.where(np.abs(exact) < 10, 5.1e-4, 5.1e-3))
    assert (np.abs(shown - exact) <= tolerance).all()


def assert_graph_shows(page, run, epoch, row):
    step = run.step_at(epoch + 1, 0)  # under epoch update, the next update sees every row at this epoch's weights
    assert_shown(numbers(page, "[data-edge]"), step.before.weights)
    assert_shown(numbers(page, "[data-value=biases]"), step.before.biases)
    assert_shown(numbers(page, "[data-value=outputs]"), [run.data.x[row], np.hstack(step.outputs)[row]])
    assert_shown(numbers(page, "[data-value=errors]"), [np.hstack(step.errors)[row]])
    assert numbers(page, "[data-score=cost]") == [pytest.approx(run.cost[epoch], rel=6e-4)]


# Canvases have the ticks of the surface, and a closed menu shows only its chosen option.
NOTE_CANVAS_TEXT = """{
    const { fillText, clearRect } = CanvasRenderingContext2D.prototype;
    Object.assign(CanvasRenderingContext2D.prototype, {
        fillText(...given) { (this.canvas.written ??= []).push(given[0]); fillText.apply(this, given); },
        clearRect(...given) { this.canvas.written = []; clearRect.apply(this, given); },
    });
}"""
SHOWN_TEXT = """(root) => [...root.querySelectorAll("*")].filter((node) => node.checkVisibility()).flatMap((node) =>
    node.written ?? (node.selectedOptions ? [node.selectedOptions[0].text]
        : [...node.childNodes].filter((child) => child.nodeType === Node.TEXT_NODE).map((child) => child.data)))"""


def test_the_first_screen_is_calm_and_explains_itself(page):
    page.add_init_script(NOTE_CANVAS_TEXT)
    run = open_trained(page, epoch=0)
    assert len(traces_of(drawn(page, "cost"))) == 2
    shown = " ".join(player(page).evaluate(SHOWN_TEXT))
    assert 16 <= len(re.findall(r"\d\.\d|\de[−-]\d", shown)) <= 26
    assert (len(numbers(page, "[data-value=outputs]")), len(numbers(page, "[data-value=errors]"))) == (9, 7)
    assert numbers(page, "[data-edge], [data-value=biases]") == []
    expect(page.locator(".bp-caption").last).to_have_text("score for B")

    for name in ("epoch", "weight", "bias", "output", "error", "held", "cost"):
        term = page.locator(f"[data-term={name}]").last
        for reach in (term.hover, term.focus):
            reach()
            expect(page.locator(".bp-meaning:visible")).to_have_text(t(f"player.term.{name}"))
            box = page.locator(".bp-meaning:visible").bounding_box()
            assert box["x"] + box["width"] <= 1366
            assert box["y"] + box["height"] <= 768
            page.mouse.move(0, 0)
        page.keyboard.press("Escape")
        expect(page.locator(".bp-meaning:visible")).to_have_count(0)
    set_display(page, "Ng")
    expect(page.locator("[data-term=error]").last).to_contain_text("should fall")

    page.locator("[data-unit] circle").last.click(force=True)
    expect(page.locator(".bp-values")).to_be_visible()
    assert_shown(numbers(page, "[data-edge], [data-value=biases]"), run.start.biases[-1:])
    press(page, "Close")
    page.get_by_label("Weights as numbers").check()
    expect(page).to_have_url(re.compile("numbers=on"))
    assert_shown(numbers(page, "[data-edge]"), run.start.weights)

    page.get_by_label("Speed").select_option("1")
    press(page, "Play")
    for way in ("forward", "back"):
        page.wait_for_function("way => document.querySelector('.bp-flowing').dataset.flow === way", arg=way)
    page.emulate_media(reduced_motion="reduce")
    expect(page.locator(".bp-flowing")).to_be_hidden()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.get_by_role("link", name="Start here").click()
    expect(page).to_have_url(re.compile("/lessons.*lesson=one-weight"))


def test_it_opens_paused_on_one_screen_and_plays(page):
    open_trained(page, epoch=0)
    expect_epoch(page, 0)
    assert len(traces_of(drawn(page, "cost"))) == 2
    box = player(page).bounding_box()
    assert box["y"] + box["height"] <= 768
    page.get_by_role("button", name="Play", exact=True).click()
    expect(player(page)).to_have_attribute("data-epoch", re.compile(r"\d\d"))
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    epoch = int(player(page).get_attribute("data-epoch"))
    page.keyboard.press("ArrowLeft")
    expect_epoch(page, epoch - 1)
    expect(page).to_have_url(re.compile(rf"epoch={epoch - 1}\b"))
    page.reload()
    expect_epoch(page, epoch - 1)


def test_the_numbers_on_screen_are_the_engines_at_any_epoch_and_row(page):
    run = open_trained(page, dataset="xor", hidden="3", update="epoch", rate=5, epochs=5000, epoch=1001, numbers="on")
    expect_epoch(page, 1001)  # between two frames
    assert_graph_shows(page, run, 1001, 0)
    page.get_by_test_id("bpviz-row").select_option("2")
    expect(player(page)).to_have_attribute("data-row", "2")
    assert_graph_shows(page, run, 1001, 2)
    page.get_by_role("button", name="One epoch forward").click()
    expect_epoch(page, 1002)
    assert_graph_shows(page, run, 1002, 2)
    type_into(page, "Go to epoch", 64)
    expect_epoch(page, 64)
    assert_graph_shows(page, run, 64, 2)

    page.get_by_role("button", name="Δw").click()
    changes = [now - then for now, then in zip(run.network_at(64).weights, run.network_at(63).weights, strict=True)]
    assert_shown(numbers(page, "[data-edge]"), changes)
    page.get_by_test_id("bpviz-row").select_option("all")
    assert_shown(numbers(page, "[data-value=errors]"), [np.abs(np.hstack(run.step_at(65).errors)).mean(axis=0)])


def test_clicks_choose_a_point_an_edge_a_unit_and_an_epoch(page):
    run = open_trained(page, dataset="xor", hidden="2", epochs=400, numbers="on")
    plane = page.locator(".bp-plane").bounding_box()
    corner = {"x": 50 + (plane["width"] - 60) * 5 / 6, "y": 4 + (plane["height"] - 36) / 6}
    page.locator(".bp-plane").click(position=corner)
    expect(player(page)).to_have_attribute("data-row", "3")

    page.locator("[data-edge='1']").click()
    expect(page.locator(".bp-values")).to_contain_text("w14")
    assert numbers(page, ".bp-values output")[0] == pytest.approx(run.network_at(0).weights[0][0, 1], rel=1e-5)
    page.locator("[data-unit='4'] circle").click(force=True)
    expect(page.locator(".bp-values")).to_contain_text("Err4")
    expect(page.locator(".bp-tip")).to_contain_text("Unit 4")

    page.mouse.click(*point_on(drawn(page, "cost"), 0.5))
    expect(player(page)).to_have_attribute("data-epoch", re.compile(r"^(19[7-9]|20[0-3])$"))


def test_a_cell_of_the_confusion_matrix_chooses_one_of_its_rows(page):
    open_trained(page, dataset="iris", epoch=60)
    page.locator(".bp-confusion button").last.click()
    expect(page.get_by_test_id("bpviz-row").locator("option:checked")).to_contain_text("virginica")


def test_a_changed_setting_retrains_and_bad_input_keeps_the_picture(page):
    open_trained(page, dataset="xor", epochs=50, epoch=20)
    type_into(page, "Hidden layers", "3，2")
    expect(page.locator("[data-unit]")).to_have_count(8)
    expect_epoch(page, 0)
    expect(page).to_have_url(re.compile("hidden=3(,|%2C)2"))
    page.get_by_role("button", name="Add a unit to Hidden 2").click()
    expect(page.get_by_role("textbox", name="Hidden layers")).to_have_value("3,3")
    page.get_by_role("button", name="Go to the end").click()
    type_into(page, "Hidden layers", "<b>**www.example.org** :red[x]")
    expect(page.get_by_role("alert")).to_contain_text("<b>**www")
    expect(page.get_by_role("alert").locator("a, b, strong")).to_have_count(0)
    expect(page.locator("[data-unit]")).to_have_count(9)
    expect_epoch(page, 50)


def test_train_more_goes_on_from_the_same_place(page):
    open_trained(page, dataset="xor", update="epoch", epochs=40, epoch=40, numbers="on")
    page.get_by_role("button", name="Train more").click()
    expect_trained(page, 80)
    expect_epoch(page, 40)
    type_into(page, "Go to epoch", 79)
    expect_epoch(page, 79)
    assert_graph_shows(page, run_of(dataset="xor", update="epoch", epochs=80), 79, 0)


def test_a_long_run_plays_while_it_trains_and_can_be_stopped(page):
    page.goto("/?dataset=spiral&epochs=1000000")
    status = page.get_by_test_id("bpviz-status")
    expect(status).to_contain_text("of 1,000,000")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(player(page)).to_have_attribute("data-epoch", re.compile(r"\d\d"))
    player(page).get_by_role("button", name="Stop", exact=True).click()
    expect(status).to_contain_text("You stopped")
    page.get_by_role("button", name="Continue").click()
    expect(status).to_contain_text("Training: epoch")


def test_a_diverged_run_says_what_to_change_and_keeps_its_last_epoch(page):
    run = open_trained(page, dataset="sine", activation="linear", rate=3, update="epoch")
    expect(page.get_by_test_id("bpviz-status")).to_contain_text("Lower the learning rate from 3")
    page.get_by_role("button", name="Go to the end").click()
    expect_epoch(page, run.epochs)
    assert "NaN" not in player(page).inner_text()


@pytest.mark.parametrize(
    ("dataset", "hidden"),
    [
        ("circle", "4,2"),
        ("iris", "4"),
        ("iris", "6"),
        ("sine", "6"),
        ("spiral", "8,8,8,8,8,8"),
        ("blobs", "64,12"),
        ("moons", "3," * 10),
    ],
)
def test_no_text_in_the_graph_overlaps(page, dataset, hidden):
    open_trained(page, dataset=dataset, hidden=hidden, epochs=3, epoch=3, numbers="on")
    assert overlapping_text(page) == []
    page.locator("[data-unit] circle").last.click(force=True)
    expect(page.locator(".bp-slope output")).to_be_visible()
    assert overlapping_text(page) == []


@pytest.mark.parametrize(("width", "height"), [(1280, 620), (1366, 700), (1366, 768), (390, 800)])
def test_the_digits_outputs_do_not_overlap(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    open_trained(page, dataset="digits", epochs=3, epoch=3)
    assert overlapping_text(page) == []


def test_back_undoes_a_setting_and_not_a_step_and_space_plays_after_a_click(page):
    open_trained(page, dataset="xor", epochs=60)
    expect_findings(page)
    with page.expect_response("**/findings?*"):  # of the new run
        page.get_by_role("radio", name="Epoch", exact=True).click()
    expect(page).to_have_url(re.compile("update=epoch"))
    for epoch in (1, 2):
        page.keyboard.press("ArrowRight")
        expect(page).to_have_url(re.compile(rf"epoch={epoch}$"))
    page.go_back()
    expect(page.get_by_role("radio", name="Case", exact=True)).to_be_checked()


def test_an_exploded_cost_counts_as_diverged_before_it_overflows(page):
    run = open_trained(page, dataset="sine", rate=3, update="epoch", epochs=30)
    assert (run.epochs, run.stop_reason) == (30, "diverged")
    expect(page.get_by_test_id("bpviz-status")).to_contain_text("diverged")


def test_a_misread_digit_and_a_drawn_one_go_through_the_network(page):
    run = open_trained(page, dataset="digits", epochs=40, epoch=40)
    expect_epoch(page, 40)
    page.get_by_role("button", name="Misclassified").click()
    page.locator(".bp-gallery button").nth(5).click()
    expect(player(page)).not_to_have_attribute("data-row", "0")
    x, y = run.data.row(int(player(page).get_attribute("data-row")))
    outputs = run.network_at(40).predict(x)
    assert outputs.argmax() != y.argmax()
    assert_shown(numbers(page, "[data-value=spelled-outputs]"), [outputs])

    page.get_by_role("button", name="Draw").click()
    pad = page.locator(".bp-pad").bounding_box()
    page.mouse.move(pad["x"] + 20, pad["y"] + 20)  # a small 7 in a corner
    page.mouse.down()
    page.mouse.move(pad["x"] + 70, pad["y"] + 20, steps=8)
    page.mouse.move(pad["x"] + 40, pad["y"] + 90, steps=8)
    page.mouse.up()
    expect(page.get_by_text("Read as 7")).to_be_visible()
    assert numbers(page, "[data-value=errors]") == []


def test_a_digit_is_drawn_by_keyboard(page):
    open_trained(page, dataset="digits", epochs=40, epoch=40, tabs="pad")
    page.locator(".bp-pad").focus()
    for key in ["Shift+ArrowUp"] * 2 + ["Enter", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight"]:
        page.keyboard.press(key)
    for key in ["Shift+ArrowDown", "ArrowLeft"] * 3 + [" "]:
        page.keyboard.press(key)
    expect(page.get_by_text("Read as 7")).to_be_visible()
    expect_epoch(page, 40)


def test_the_focus_stays_on_a_button_that_retrains(page):
    open_trained(page, dataset="xor", hidden=2, epochs=5)
    page.locator(".bp-header button").last.focus()
    for units in (6, 7):
        page.keyboard.press("Enter")
        expect(page.locator("[data-unit]")).to_have_count(units)


# All that Train shows: its words, the values of its controls, its curves and its pixels.
ALL_SHOWN = """(root) => [
    root.innerText,
    [...root.querySelectorAll("input, select")].map((control) => [control.value, control.checked]),
    [...root.querySelectorAll(".js-line")].filter((path) => path.checkVisibility({ visibilityProperty: true }))
        .map((path) => path.getAttribute("d")),
    [...root.querySelectorAll(".bp-graph > canvas:first-child, .bp-plane canvas")].map((one) => one.toDataURL()),
]"""


def test_after_each_change_train_shows_what_a_new_visit_to_its_link_does(page):
    def shown(tab):
        idle(tab)
        expect(player(tab)).to_have_attribute("data-complete", "true")
        expect_findings(tab)
        drawn(tab, "cost")
        return player(tab).evaluate(ALL_SHOWN)

    open_trained(page, dataset="moons", hidden=3, epochs=40, epoch=9, select="e1", row=7)
    plane, other = page.locator(".bp-plane").element_handle(), page.context.new_page()
    page.get_by_role("slider", name="Move").fill("2")
    unfold(page, "data")
    for label, value in (("Learning rate", 900), ("Learning rate", 0.5), ("Hidden layers", "4,2"), ("Data seed", 3)):
        assert plane.evaluate("plane => plane.isConnected"), "until the data changes, its picture stays in place"
        type_into(page, label, value)
        expect_epoch(page, 0)
        idle(page)
        type_into(page, "Go to epoch", 20)
        expect(page).to_have_url(re.compile("epoch=20"))
        other.goto(page.url)
        assert shown(page) == shown(other), label
