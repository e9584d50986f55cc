"""The charts behave as charts do, in every host."""

import io
import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import bpviz
from tests.charts import cursor_share, drag_across, drawn, point_on, traces_of, x_range
from tests.driving import (
    copied_link,
    download,
    expect_epoch,
    number,
    open_trained,
    player,
    press,
    run_of,
    settled,
    type_into,
)
from tests.harness import open_page
from tests.reruns import idle

LONG = {"dataset": "xor", "update": "epoch", "rate": 40, "epochs": 6000}


def saved(chart, kind):
    with chart.page.expect_download() as started:
        chart.get_by_role("button", name=f"Save this chart as {kind}").click()
    return started.value.path().read_bytes()


@pytest.mark.parametrize("size", [(1366, 768), (1920, 1080)], ids=str)
def test_hover_gives_the_values_and_a_click_goes_there(page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    run = open_trained(page, epochs=40)
    chart = drawn(page, "cost")
    page.mouse.move(*point_on(chart, 0.75))
    expect(chart.locator(".hoverlayer")).to_contain_text("Training")
    values = re.findall(r": ([\d.]+)", "\n".join(chart.locator(".hoverlayer text").all_text_contents()))
    assert list(map(number, values)) == pytest.approx([run.cost[30], run.held_cost[30]], rel=1e-5)
    page.mouse.click(*point_on(chart, 0.75))
    expect_epoch(page, 30)
    assert cursor_share(chart) == pytest.approx(0.75, abs=0.01)
    press(page, "Accuracy")
    assert [trace["y"] for trace in traces_of(drawn(page, "accuracy"))] == [list(run.accuracy), list(run.held_accuracy)]
    expect(chart).to_have_count(0)


def test_a_zoom_shows_every_epoch_travels_in_the_link_and_ends_with_the_run(page):
    run = open_trained(page, **LONG, epoch=7)
    chart = drawn(page, "cost")
    assert len(traces_of(chart)[0]["x"]) < 1100
    drag_across(chart, 0.6, 0.3)
    expect(page).to_have_url(re.compile("zoom=cost"))
    first, last = x_range(drawn(page, "cost"))
    assert [first, last] == pytest.approx([1800, 3600], abs=40)
    assert traces_of(chart)[0]["y"] == list(run.cost[first : last + 1])
    expect_epoch(page, 7)

    other = page.context.new_page()
    other.goto(copied_link(page))
    assert x_range(drawn(other, "cost")) == [first, last]
    press(other, "Reset zoom")
    assert x_range(drawn(other, "cost")) == [0, 6000]
    expect(other.get_by_role("button", name="Reset zoom")).to_be_hidden()
    other.close()

    page.mouse.dblclick(*point_on(chart, 0.5))
    assert x_range(drawn(page, "cost")) == [0, 6000]
    expect_epoch(page, 7)
    drag_across(chart, 0.1, 0.2)
    expect(page).to_have_url(re.compile("zoom=cost"))
    type_into(page, "Learning rate", 3)
    expect(page).not_to_have_url(re.compile("zoom="))
    expect(page.get_by_role("button", name="Reset zoom")).to_be_hidden()


def test_a_zoomed_history_has_the_epochs_between_the_frames(page):
    run = open_trained(page, **LONG, select="e2", inspect="history", zoom="history:4248:4286")
    weight, _ = traces_of(drawn(page, "history"))
    assert weight["y"] == [run.network_at(epoch).weights[0][0, 2] for epoch in range(4248, 4287)]


def test_a_hidden_line_and_an_enlarged_chart_are_part_of_the_moment_and_of_the_saved_picture(page):
    open_trained(page, epochs=200, epoch=70, zoom="cost:50:90")
    chart = drawn(page, "cost")
    chart.locator(".legendtoggle").last.click()
    expect(chart.locator(".scatterlayer .trace")).to_have_count(1)
    press(page, "Enlarge this chart")
    expect(page).to_have_url(re.compile("hidden_lines=cost%3A1&enlarged=cost"))
    page.reload()
    chart = drawn(page, "cost")
    expect(chart.locator(".scatterlayer .trace")).to_have_count(1)
    assert chart.locator(".nsewdrag").bounding_box()["width"] > 1150
    assert cursor_share(chart) == pytest.approx(0.5, abs=0.01)
    picture = ET.fromstring(saved(chart, "SVG"))
    words = ["".join(text.itertext()) for text in picture.findall(".//{*}text")]
    assert {"Cost", "Epoch", "50", "90"} <= set(words)
    assert "200" not in words
    assert len([path for path in picture.findall(".//{*}path") if path.get("class") == "js-line"]) == 1 + 2  # and keys
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page).not_to_have_url(re.compile("enlarged"))
    assert Image.open(io.BytesIO(saved(chart, "PNG"))).width >= 1500
    expect(page.locator(".modebar-btn")).to_have_count(0)


def test_compare_shows_the_held_out_cost_and_the_slice_in_3d(page):
    page.goto("/compare?dataset=moons&epochs=20&vs=same|activation:relu|rate:2")
    expect(page.get_by_text("No path is drawn for 2,")).to_be_visible()
    press(page, "Held out")
    assert traces_of(drawn(page, "costs"))[2]["y"] == list(run_of(dataset="moons", epochs=20, rate=2).held_cost)
    press(page, "3D")
    kinds = [trace["type"] for trace in traces_of(drawn(page, "landscape"))]
    assert kinds == ["surface", "scatter3d", "scatter3d", "scatter3d"]  # two paths, and their dots
    drag_across(drawn(page, "costs"), 0.2, 0.7)
    expect(page).to_have_url(re.compile("zoom=costs.*costs=held&surface=on"))
    press(page, "Learning rates")
    expect(page).not_to_have_url(re.compile("zoom="))


def test_a_point_of_the_check_chooses_its_parameter(page):
    page.goto("/check?dataset=xor&hidden=2")
    chart = drawn(page, "agreement")
    points = traces_of(chart)[1]
    lowest = int(np.argmin(points["x"]))
    dot = chart.locator(".scatterlayer .trace .point").nth(lowest).bounding_box()
    page.mouse.move(dot["x"] + 3, dot["y"] + 3)
    expect(chart.locator(".hoverlayer")).to_contain_text("Backprop")
    page.mouse.click(dot["x"] + 3, dot["y"] + 3)
    expect(player(page)).to_have_attribute("data-chosen", str(int(points["customdata"][lowest])))


def test_the_dark_theme_recolours_a_chart(browser, server):
    with open_page(browser, server, color_scheme="dark") as page:
        open_trained(page, epochs=5)
        expect(drawn(page, "cost").locator(".scatterlayer .js-line").first).to_have_css("stroke", "rgb(232, 236, 242)")


def test_plotly_is_not_run_during_playback_nor_fetched_where_there_is_no_chart(page):
    held = []
    page.route("**/plotly.min.js", lambda route: held.append(route))  # noqa: PLW0108 (Playwright marks its handler)
    page.goto("/step?epochs=2000")
    idle(page)
    assert not held
    page.get_by_role("link", name="Train", exact=True).click()
    page.get_by_label("Speed").select_option("1")
    press(page, "Play")
    page.unroute("**/plotly.min.js")
    expect(page.get_by_text("Pause to see the charts")).to_be_visible()
    assert page.evaluate("window.Plotly") is None
    press(page, "Pause")
    expect(page.locator("[data-chart=cost] .js-line").first).to_be_attached()


def test_the_offline_page_has_every_chart_of_train(page, tmp_path):
    run = open_trained(page, **LONG, zoom="cost:4248:4286", select="u6", row=2)
    live = traces_of(drawn(page, "history"))
    page.goto(download(page, "run.html", tmp_path).as_uri())
    page.context.set_offline(True)
    assert traces_of(drawn(page, "cost"))[0]["y"] == list(run.cost[4248:4287])
    for stored, wanted in zip(traces_of(drawn(page, "history")), live, strict=True):
        assert (stored["name"], stored["x"]) == (wanted["name"], wanted["x"])
        assert stored["y"] == pytest.approx(wanted["y"], rel=1e-8)
    page.get_by_test_id("bpviz-row").select_option("1")
    output = run.network_at(6000).predict(run.data.x[1:2])[0, 0]
    assert traces_of(drawn(page, "history"))[0]["y"][-1] == pytest.approx(output, rel=1e-8)
    press(page, "Layers")
    assert len(traces_of(drawn(page, "gradients"))) == 2
    page.get_by_role("button", name="by unit").click()
    assert saved(drawn(page, "unit_errors"), "PNG").startswith(b"\x89PNG")


def test_the_default_run_s_offline_page_is_under_three_megabytes():
    assert len(bpviz.to_html(run_of())) < 3_000_000


def test_the_site_draws_and_saves_its_charts(browser, site):
    with open_page(browser, site) as page:
        page.goto("compare/?dataset=xor&epochs=4&surface=on")
        settled(page)
        expect(drawn(page, "landscape").locator("canvas").first).to_be_visible()
        picture = saved(drawn(page, "costs"), "SVG")
        assert b"Learning rate: 0.9" in picture
        assert b"127.0.0.1" not in picture
        assert saved(drawn(page, "costs"), "PNG").startswith(b"\x89PNG")


def test_users_names_stay_text_in_a_notebook_s_figure(page, tmp_path):
    names = ["<b>x</b> &amp; $y$", "<a href='#'>%{z}</a>"]
    run = bpviz.train(bpviz.Dataset([[0, 0], [1, 1]], [0, 1], feature_names=names), bpviz.Config(epochs=1))
    bpviz.plot.decision_surface(run).write_html(tmp_path / "figure.html")
    page.goto((tmp_path / "figure.html").as_uri())
    expect(page.locator(".xtitle, .ytitle")).to_have_text(names)


def test_a_zoom_outlasts_train_more(page):
    open_trained(page, epochs=200, zoom="cost:50:90")
    press(page, "Train more")
    expect(page).to_have_url(re.compile("epochs=400"))
    assert x_range(drawn(page, "cost")) == [50, 90]
