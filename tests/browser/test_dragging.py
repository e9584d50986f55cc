import re

import pytest
from playwright.sync_api import expect

import bpviz
from bpviz.engine.one_weight import moved
from tests.driving import expect_epoch, number, numbers, on_edge, open_trained, player, press, run_of, type_into
from tests.harness import open_page
from tests.reruns import idle

XOR = {"dataset": "xor", "hidden": 2, "epochs": 40, "epoch": 20}
W35 = 7  # its place among the parameters


def expect_network(page, run, net):
    """The cost and the output on screen."""
    expect(page.locator("[data-score=cost]")).to_have_text(f"{run.objective.cost(net):.4g}")
    assert numbers(page, "[data-value=outputs]")[-1] == pytest.approx(net.predict(run.data.x)[0, 0], abs=6e-4)


def slider_value(page):
    return number(page.locator(".bp-move input").input_value())


def test_a_weight_is_dragged_put_back_and_trained_on_from(page):
    run = open_trained(page, **XOR)
    net = run.network_at(20)
    x, y = on_edge(page, 3, 5)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 60, steps=5)
    page.mouse.up()
    value = round(net.parameters[W35] + 2, 2)
    expect_network(page, run, moved(net, (W35, value)))
    slope = run.objective.gradient(moved(net, (W35, value)))[W35]
    assert numbers(page, ".bp-slope output") == [pytest.approx(slope, rel=6e-3)]
    expect(page.locator(".bp-slope")).to_contain_text(f"{'raises' if slope > 0 else 'lowers'} the cost")
    expect(page.locator(".bp-tangent")).to_be_visible()
    press(page, "Put back")
    expect_network(page, run, net)

    page.get_by_role("slider", name="Move w35").press("End")
    page.get_by_label("Selected unit or edge").select_option("u4")
    page.get_by_role("slider", name="Move θ5").press("Home")
    net = moved(net, (W35, 5, W35 - 1, -5))
    expect_network(page, run, net)
    press(page, "Train on from here")
    expect(player(page)).to_contain_text("Continued from epoch 20 of the previous run, with w35 = 5, θ5 = −5.")
    expect_epoch(page, 40)  # it plays by itself
    expect(page).to_have_url(re.compile("moved=.*epoch=40"))
    with page.expect_download() as download:
        page.get_by_text("Save", exact=True).click()
        page.locator("[download='run.npz']").click()
    new = bpviz.load(download.value.path())
    assert new.start.parameters.tolist() == net.parameters.tolist()
    page.reload()
    expect_network(page, new, new.network_at(40))

    page.get_by_role("slider", name="Move θ5").press("End")
    expect_network(page, new, moved(new.network_at(40), (W35 - 1, slider_value(page))))
    press(page, "One epoch back")
    expect_network(page, new, new.network_at(39))
    press(page, "Step inside")
    expect(page.locator("[data-key=w35]")).to_have_text(f"{new.step_at(39).after.parameters[W35]:.4f}")
    page.get_by_role("link", name="Train").click()
    press(page, "Back to that run")
    expect_network(page, run, run.network_at(20))
    page.go_back()
    expect(player(page)).to_contain_text("Continued from epoch 20")
    type_into(page, "Learning rate", "0.5")
    expect(page.get_by_role("link", name="Start here")).to_be_visible()
    expect(page).not_to_have_url(re.compile("moved"))


def test_a_weight_is_put_back_after_a_changed_setting(page):
    open_trained(page, **XOR)
    type_into(page, "Learning rate", "2")
    expect(page).to_have_url(re.compile("rate=2"))
    idle(page)
    type_into(page, "Go to epoch", 30)
    run = run_of(dataset="xor", hidden=2, epochs=40, rate=2)
    net = run.network_at(30)
    expect_network(page, run, net)
    page.get_by_label("Selected unit or edge").select_option(label="Unit 3 → Unit 5")
    slider = page.get_by_role("slider", name="Move w35")
    for put_back in (lambda: press(page, "Put back"), lambda: slider.press("Escape")):
        slider.press("End")
        expect_network(page, run, moved(net, (W35, 5)))
        put_back()
        expect_network(page, run, net)


def test_a_finger_scrolls_drags_and_asks_what_a_term_means(browser, server):
    with open_page(browser, server, viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True) as page:
        run = open_trained(page, **XOR)
        session = page.context.new_cdp_session(page)

        def swipe(right, down):
            x, y = on_edge(page, 3, 5)
            for n in range(7):
                points = [{"x": x + right * n / 6, "y": y + down * n / 6}]
                session.send(
                    "Input.dispatchTouchEvent", {"type": "touchMove" if n else "touchStart", "touchPoints": points}
                )
            page.wait_for_timeout(200)  # a finger that rests flings nothing
            session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        page.locator("[data-term=epoch]").tap()
        expect(page.locator(".bp-meaning:visible")).to_contain_text("One pass")
        swipe(0, -60)
        page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 0")
        expect(page.locator(".bp-move")).to_be_hidden()
        net = run.network_at(20)
        value = net.parameters[W35]
        for right, down in ((-60, 0), (0, 60)):  # once it is selected, any way will do
            swipe(right, down)
            value = round(value - 2, 2)
            expect_network(page, run, moved(net, (W35, value)))


def test_predictions_that_a_drag_takes_off_the_axis_are_marked_at_its_edge(page):
    rows = {"dataset": "typed", "x": "1,0,1;0,1,1;1,1,0;0,0,1", "y": "2.5;1.5;3.5;0.5", "output": "linear"}
    open_trained(page, **rows, hidden="", rate=0.1, epochs=200, epoch=200, select="e0")
    expect(page.locator(".bp-result b")).to_have_text("Predicted against actual")
    expect(page.get_by_text("off the axis")).to_be_hidden()
    page.locator(".bp-move input").press("End")
    expect(page.get_by_text("off the axis")).to_be_visible()
