import re

import pytest
from playwright.sync_api import expect

import bpviz
from tests.charts import drawn
from tests.driving import expect_epoch, number, numbers, player, run_of, type_into


def test_any_epoch_shows_the_numbers_of_the_python_check(page):
    page.goto("/check?dataset=xor&epoch=40")
    expect_epoch(page, 40)
    type_into(page, "Go to epoch", 120)
    expect_epoch(page, 120)
    run = run_of(dataset="xor")
    check = bpviz.check_gradient(run.network_at(120), run.data, run.config.loss)
    expect(page.locator(".bp-verdict")).to_have_text("Backprop agrees with the numerical gradient")
    assert numbers(page, ".bp-entries td:nth-child(3)") == pytest.approx(check.backprop, rel=1e-6)
    assert numbers(page, ".bp-entries td:nth-child(4)") == pytest.approx(check.numeric, rel=1e-6)
    assert number(page.locator(".bp-relative").inner_text()) == pytest.approx(check.relative_difference, rel=0.1)
    expect(page).to_have_url(re.compile("epoch=120"))


def test_the_parts_that_disagree_are_dotted_and_a_failed_request_leaves_no_verdict(page):
    page.goto("/check?dataset=xor&hidden=2&mistake=updated_weights_used")
    expect(page.locator(".bp-verdict")).to_contain_text("disagrees")
    wrong = page.locator(".bp-entries .bp-alarm button").all_text_contents()
    assert 0 < len(wrong) < 9
    expect(page.locator(".bp-wrong-edge")).to_have_count(sum(name.startswith("w") for name in wrong))
    for name in (name for name in wrong if name.startswith("θ")):
        expect(page.locator(f"[data-unit='{name[1:]}']")).to_have_class(re.compile("bp-wrong-unit"))
    page.route("**/run/**", lambda route: route.abort())
    page.get_by_role("button", name="One epoch forward").click()
    expect(page.get_by_text("The server is not responding")).to_be_visible()
    for part in (".bp-verdict", ".bp-entries", ".bp-graph", "[data-chart=secant]"):
        expect(page.locator(part)).to_be_hidden()
    page.unroute("**/run/**")
    page.get_by_role("button", name="One epoch forward").click()
    expect(page.locator(".bp-entries")).to_be_visible()
    expect_epoch(page, 2)


def test_a_saturated_network_gets_no_verdict_of_agreement(page):
    page.goto("/check?dataset=xor&mistake=sign_flipped&rate=100&epoch=600")
    expect_epoch(page, 600)
    expect(page.locator(".bp-verdict")).to_contain_text(re.compile("No verdict|disagree"))


def test_a_place_in_a_matrix_opens_its_secant_which_closes_on_the_tangent(page):
    page.goto("/check?dataset=xor&hidden=4&notation=ng")
    page.get_by_role("button", name="Unrolling").click()
    page.locator(".bp-thetas [data-place='5']").click()
    expect(player(page)).to_have_attribute("data-chosen", "5")
    expect(page.locator(".bp-located")).to_have_text("Θ(1)2,1 is entry 6 of the unrolled parameters")
    expect(page).to_have_url(re.compile("select=e1"))

    def slopes():
        return [number(text.split()[-1]) for text in drawn(page, "secant").locator(".legendtext").all_text_contents()]

    assert slopes()[0] != pytest.approx(slopes()[1], rel=1e-3)
    page.locator(".bp-check-charts input").fill("16")
    expect(page.get_by_text("ε = 0.0001", exact=True)).to_be_visible()
    assert slopes()[0] == pytest.approx(slopes()[1], rel=1e-4)
    expect(page).to_have_url(re.compile("secant=0.0001"))


def test_step_units_get_a_message_in_place_of_the_player(page):
    page.goto("/check?dataset=and&method=perceptron")
    expect(page.get_by_text("this network has no gradient")).to_be_visible()
    expect(player(page)).to_have_count(0)
