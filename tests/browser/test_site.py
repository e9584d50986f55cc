"""The static site, under a sub-path. Its numbers come from Python in the browser."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import bpviz
from tests.driving import box, expect_epoch, numbers, open_lesson, player, press, run_of, settled, type_into
from tests.harness import open_page


@pytest.fixture
def page(browser, site):
    with open_page(browser, site) as page:
        yield page


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    settled(page)


def saved(page, name):
    page.locator(".bp-menu summary", has_text="Save").click()
    with page.expect_download(timeout=120_000) as download:
        page.locator(f".bp-menu a[download='{name}']").click()
    expect(page.locator(".bp-save[open]")).to_have_count(0)
    return download.value.path()


def test_the_stored_run_plays_before_python_has_come_and_a_change_waits_for_it(page):
    held = []
    page.context.route("**/packages.zip.bin", held.append)
    page.goto("./")
    press(page, "Go to the end")
    expect(player(page)).to_have_attribute("data-complete", "true")
    press(page, "Go to the end")
    expect_epoch(page, 300)
    expect(page.locator(".bp-loading progress")).to_be_visible()
    type_into(page, "Hidden layers", 3)
    while not held:
        page.wait_for_timeout(100)
    held[0].continue_()
    settled(page)
    expect(page.locator("[data-unit]")).to_have_count(6)
    expect(page.locator(".bp-loading")).to_have_count(0)
    page.go_back()
    expect(box(page, "Hidden layers")).to_have_value("4,2")
    expect_epoch(page, 300)


def test_one_long_visit_has_the_native_engines_numbers(page):
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    link = {"dataset": "moons", "method": "adam", "dropout": "0.2", "activation": "relu", "epochs": "30"}
    page.goto("./?" + "&".join(map("=".join, link.items())))
    settled(page)
    type_into(page, "Learning rate", "fast")
    expect(page.get_by_role("alert")).to_contain_text("The learning rate must")
    type_into(page, "Learning rate", 0.02)
    expect(page).to_have_url(re.compile("rate=0.02"))
    expect(player(page)).to_have_attribute("data-complete", "true")
    native = run_of(**link, rate=0.02)
    rows = list(csv.reader(saved(page, "curves.csv").read_text("utf-8-sig").splitlines()))
    np.testing.assert_allclose([float(row[1]) for row in rows[1:]], native.cost, rtol=1e-9)
    np.testing.assert_allclose(bpviz.load(saved(page, "run.npz")).start.parameters, native.start.parameters, rtol=1e-14)
    assert 'id="bpviz-run">{"scene"' in saved(page, "run.html").read_text("ascii")
    type_into(page, "Go to epoch", 20)
    press(page, "Step inside")
    expect(page).to_have_url(re.compile(r"~a%20b/step/\?.*epoch=20"))
    assert numbers(page, "[data-key=Err9]") == pytest.approx([native.step_at(20).errors[-1][0, 0]], abs=1e-4)
    go(page, "Compare")
    expect(page.get_by_role("button", name="L-BFGS")).to_have_count(0)
    press(page, "Update modes")
    expect(page.locator(".contourlayer .contour")).to_have_count(1, timeout=120_000)
    go(page, "Check")
    expect(player(page)).to_contain_text("Backprop agrees")
    go(page, "Lessons")
    page.get_by_role("slider", name="Drag the weight").press("End")
    expect(page.locator(".bp-lines")).to_contain_text("2 × 3 = 6")
    open_lesson(page, "Week 1")
    page.get_by_text("Notation, language").click()
    press(page, "中文")
    expect(page).to_have_url(re.compile("lesson=week1&lang=zh"))
    page.reload()
    settled(page)
    go(page, "训练")
    expect(box(page, "学习率")).to_have_value("0.02")
    assert not [url for url in asked if "digits.npz" in url]
    page.get_by_label("数据集").select_option("digits")
    expect(page.get_by_role("status").first).to_contain_text("Adam", timeout=120_000)
    expect(page.locator(".bp-confusion")).to_be_visible()


def test_every_licence_that_the_index_names_is_there(page):
    names = set(re.findall(r"[\w-]+\.(?:txt|md)", page.request.get("licenses/index.txt").text()))
    assert {"bpviz.txt", "numpy.txt", "pyodide.txt", "gifenc.txt", "data.md"} <= names
    for name in names:
        assert len(page.request.get(f"licenses/{name}").text()) > 600, name


def test_on_a_phone_a_refusal_and_a_finding_come_into_view(page):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto("./?dataset=sine&activation=linear&rate=1.5&update=epoch")
    settled(page)
    page.locator(".bp-findings-line").click()
    expect(page.locator(".bp-finding").first).to_be_in_viewport()
    type_into(page, "Learning rate", -1)
    expect(page.locator("aside").get_by_text("The learning rate must")).to_be_in_viewport()


def test_an_address_with_uploaded_data_says_so_and_other_data_can_be_chosen(page):
    page.goto("./?dataset=table&upload=0123abcd")
    settled(page)
    expect(page.get_by_role("alert")).to_contain_text("need the dashboard")
    page.get_by_label("Data set").select_option("xor")
    expect(page.locator("[data-unit]")).to_have_count(7)
    expect(page.get_by_role("alert")).to_be_hidden()
    go(page, "Step")
    expect(player(page)).to_have_attribute("data-phase", re.compile("."))
