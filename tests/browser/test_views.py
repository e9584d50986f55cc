"""Train's Layers and Hidden space views, its wide layers, and Step's computational graph."""

import re
import xml.etree.ElementTree as ET
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

import bpviz
from tests.charts import drawn, traces_of
from tests.data.test_images import LABELS, MNIST
from tests.driving import (
    copied_link,
    download,
    expect_epoch,
    numbers,
    open_trained,
    overlapping_text,
    player,
    press,
    run_of,
    settled,
    type_into,
)
from tests.harness import open_page
from tests.reruns import idle

DEEP = {"hidden": "8,8,8,8,8,8", "rate": 0.1, "seed": 2, "epochs": 40}
GRADIENTS = "[data-testid=bpviz-player] [data-statistic=gradient]"


def expect_gradients(page, run, epoch):
    expect(page.locator(".bp-layers-view")).to_have_attribute("data-state", "drawn")
    expect_epoch(page, epoch)
    assert numbers(page, GRADIENTS) == pytest.approx(list(run.layers_at(epoch)["gradient_norm"]), rel=0.05)


def space_picture(page):
    expect(page.locator(".bp-space-view")).to_have_attribute("data-state", "drawn")
    return page.locator(".bp-space-view canvas").last.evaluate("(canvas) => canvas.toDataURL()")


def slide_words(page, folder):
    picture = ET.parse(download(page, "train.svg", folder))
    return ["".join(text.itertext()) for text in picture.findall(".//{*}text")]


def test_one_visit_goes_through_the_views_and_a_closed_one_asks_for_nothing(page, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    run = open_trained(page, **DEEP)
    drawn(page, "cost")
    assert not [url for url in requests if "/view?" in url or "gradients" in url]
    page.get_by_role("button", name="Vanishing gradients").click()
    press(page, "Show me")
    expect_gradients(page, run, 40)
    assert len(traces_of(drawn(page, "gradients"))) == 7
    type_into(page, "Go to epoch", 3)
    expect_gradients(page, run, 3)
    assert {"Layers", "Hidden 6", "Std."} <= set(slide_words(page, tmp_path))

    type_into(page, "Learning rate", 0.2)
    expect(page).to_have_url(re.compile("rate=0.2"))
    expect_gradients(page, run_of(**DEEP | {"rate": 0.2}), 0)
    press(page, "Hidden space")
    page.get_by_role("combobox", name="Layer", exact=True).select_option("2")
    expect(page.locator(".bp-space-view")).to_contain_text("projected onto their two principal directions at epoch 40")
    start = space_picture(page)
    press(page, "Play")
    expect_epoch(page, 40)
    end = space_picture(page)
    assert end != start
    assert "Hidden space · Hidden 2" in slide_words(page, tmp_path)
    page.goto(copied_link(page))
    expect(player(page)).to_have_attribute("data-complete", "true")
    expect(page.locator(".bp-space-view")).to_contain_text("at epoch 40")
    expect(page.get_by_role("combobox", name="Layer", exact=True)).to_have_value("2")
    press(page, "Network")
    expect(page.locator(".bp-graph .bp-disc")).to_have_count(51)


def test_a_dragged_weight_reaches_the_layers_here_and_in_the_offline_page(page, tmp_path):
    run = open_trained(page, epochs=20, epoch=20, view="layers", select="e0")
    expect_gradients(page, run, 20)
    page.locator(".bp-move input").fill("4")
    parameters = run.network_at(20).unroll()
    parameters[4] = 4
    dragged = bpviz.train(run.data, bpviz.Config(epochs=0), run.start.roll(parameters)).layers_at(0)["gradient_norm"]
    expect(page.locator(GRADIENTS).first).to_have_text(f"{dragged[1]:.2g}")
    page.goto(download(page, "run.html", tmp_path).as_uri())
    page.context.set_offline(True)
    expect(page.locator(GRADIENTS).first).to_have_text(f"{dragged[1]:.2g}")
    press(page, "Hidden space")
    before = space_picture(page)
    press(page, "One epoch back")
    expect_epoch(page, 19)
    assert space_picture(page) != before


def test_the_site_has_the_views(browser, site):
    with open_page(browser, site) as page:
        page.goto("?dataset=iris&epochs=5&epoch=5&view=layers")
        settled(page)
        expect_gradients(page, run_of(dataset="iris", epochs=5), 5)
        press(page, "Hidden space")
        expect(page.locator(".bp-space-view")).to_contain_text("4 outputs are projected")


def test_no_hidden_layer_and_a_diverged_run_get_a_sentence(page):
    open_trained(page, hidden="", epochs=5, view="space")
    expect(page.get_by_text("This network has no hidden layer")).to_be_visible()
    open_trained(page, dataset="sine", rate=50, view="space")
    expect(page.locator(".bp-space-view")).to_contain_text("The run diverged")
    press(page, "Layers")
    press(page, "Go to the end")
    expect(page.locator(".bp-layers-view")).to_contain_text("This run diverged")


def test_compare_shows_each_run_s_gradients_at_the_epoch_on_screen(page):
    page.goto("/compare?hidden=4,4,4&epochs=9&vs=same|activation:tanh&since=4")
    expect(player(page)).to_have_attribute("data-complete", "true")
    press(page, "Gradients")
    expect(page.locator("[data-chart=layer_gradients] .xtitle")).to_contain_text("epoch 4")
    norms = run_of(hidden="4,4,4", epochs=9, activation="tanh").layers_at(4)["gradient_norm"]
    assert traces_of(drawn(page, "layer_gradients"))[1]["y"] == pytest.approx(list(norms))


def test_compare_s_gradients_follow_a_run_that_is_trained_after_another_was_complete(page):
    link = {"hidden": "8,8,8,8,8,8", "epochs": 100, "seed": 22}
    open_trained(page, **link)
    page.goto(f"/compare?{urlencode(link)}&vs=same|activation:tanh&costs=gradients")
    expect(player(page)).to_have_attribute("data-complete", "true")
    norms = run_of(**link, activation="tanh").layers_at(100)["gradient_norm"]
    chart = page.locator("[data-chart=layer_gradients] .bp-plot").element_handle()
    page.wait_for_function(
        "([plot, norm]) => Math.abs(plot.data?.[1].y[0] / norm - 1) < 1e-6", arg=[chart, float(norms.iloc[0])]
    )


def test_a_layer_that_gives_every_row_the_same_outputs_says_so(page):
    open_trained(page, hidden="8,8,8,8,8,8", epochs=100, epoch=100, view="space")
    expect(page.locator(".bp-space-view")).to_contain_text("nearly the same outputs")
    page.locator(".bp-view-bar select").select_option("1")
    expect(page.locator(".bp-space-view")).to_contain_text("8 outputs are projected")


def test_pointing_at_a_unit_shows_its_output_on_the_large_plot(page):
    open_trained(page, epochs=5)
    page.locator("[data-unit='4']").hover()
    expect(page.locator(".bp-result b")).to_have_text("Output of Unit 4")
    page.mouse.move(0, 0)
    expect(page.locator(".bp-result b")).to_have_text("Decision surface")


def test_every_unit_of_a_wide_layer_gives_its_numbers_and_no_heading_overprints(page):
    run = open_trained(page, dataset="digits", hidden="30,30,30,30", epochs=1)
    assert overlapping_text(page) == []
    strip = page.locator("[data-strip='2']").bounding_box()
    page.mouse.move(strip["x"] + 8, strip["y"] + strip["height"] * 27.5 / 30)
    expect(page.locator(".bp-tip")).to_contain_text("Hidden 2, unit 28 of 30")
    expect(page.locator(".bp-tip")).to_contain_text(f"{run.start.forward(run.data.x[:1]).outputs[2][0, 27]:.6g}")


def test_a_recorded_run_on_mnist_gets_its_images(page, tmp_path):
    x, y, random = MNIST / 255, np.eye(10)[LABELS], np.random.default_rng(0)
    weights = [0.05 * random.normal(size=(784, 64)), 0.1 * random.normal(size=(64, 10))]
    recorder = bpviz.Recorder(x, y)
    for _ in range(4):
        recorder.log(weights)
        hidden = 1 / (1 + np.exp(-x @ weights[0]))
        output = 1 / (1 + np.exp(-hidden @ weights[1]))
        error = (y - output) * output * (1 - output) / len(x)
        weights[0] += x.T @ (error @ weights[1].T * hidden * (1 - hidden))
        weights[1] += hidden.T @ error
    (tmp_path / "run.html").write_text(bpviz.to_html(recorder.run))
    page.goto((tmp_path / "run.html").as_uri())
    expect(page.get_by_text("Each picture is a unit's 784 weights")).to_be_visible()
    press(page, "Misclassified")
    expect(page.get_by_text("of 500 training images")).to_be_visible()
    expect(page.locator("[data-strip]")).to_have_count(1)


def test_step_draws_a_weight_s_computational_graph_and_a_unit_s_tangent(page):
    run = run_of(dataset="xor", hidden=2, epochs=1)
    step = run.step_at(1)
    page.goto("/step?dataset=xor&hidden=2&at=0.0.1")
    output = step.outputs[0][0, 0]
    expect(page.locator(".bp-activation")).to_contain_text(f"tangent of slope {output * (1 - output):.4g}")
    expect(page.locator(".bp-activation .bp-tangent")).to_be_visible()
    page.get_by_label("Edge", exact=True).select_option("e0")
    expect(page.locator(".bp-computation .bp-operation")).to_have_text(["E", "", "×", "+", "g", "×", "+", "g"])
    gradient = -step.errors[0][0, 0] * run.data.x[step.rows[0], 0]
    assert numbers(page, ".bp-computation .bp-node-gradient")[1] == pytest.approx(gradient, rel=1e-3)
    press(page, "Blank")
    expect(page.locator(".bp-computation")).to_have_count(0)
    page.get_by_label("Edge", exact=True).select_option("e0")
    expect(page.locator(".bp-computation .bp-node-gradient").first).to_have_text("?")


def test_clicks_are_not_held_after_a_setting_was_entered_and_applied(page):
    open_trained(page, epochs=20)
    type_into(page, "Learning rate", 0.5)
    expect(page).to_have_url(re.compile("rate=0.5"))
    idle(page)
    press(page, "Hidden space")
    press(page, "One epoch forward")  # of clicks that are held, only the last is repeated
    expect_epoch(page, 1)
    expect(page.locator(".bp-space-view")).to_be_visible()
