import re
import xml.etree.ElementTree as ET

import pytest
from playwright.sync_api import expect

import bpviz
from tests.driving import expect_epoch, expect_trained, numbers, open_trained, player, press_file_action, run_of
from tests.exports.test_exports import NASTY, nasty_run


def download(page, name):
    page.locator(".bp-menu summary").click()
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value.path()


def test_a_saved_run_opens_again_and_a_bad_file_changes_nothing(page):
    run = open_trained(page, dataset="iris", method="lbfgs", epochs=15)
    saved = download(page, "to open again").read_bytes()
    open_trained(page, dataset="xor", epochs=5)
    press_file_action(page, "Open a saved run")
    chooser = page.get_by_role("dialog").locator("input[type=file]")
    chooser.set_input_files({"name": "cut.npz", "mimeType": "application/zip", "buffer": saved[:500]})
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("is damaged")
    expect(page.locator("[data-unit]")).to_have_count(7)
    chooser.set_input_files({"name": "run.npz", "mimeType": "application/zip", "buffer": saved})
    expect_trained(page, 15)
    page.get_by_role("button", name="Go to the end").click()
    expect_epoch(page, 15)
    assert numbers(page, "[data-score=cost]") == [pytest.approx(run.cost[15], rel=1e-3)]
    page.get_by_role("button", name="Train more").click()
    expect_trained(page, 30)
    assert "own=" not in page.url


def test_a_saved_run_larger_than_any_table_opens_and_save_says_what_each_file_holds(page, tmp_path):
    config = bpviz.Config(hidden=(40,), epochs=150, method=bpviz.Descent(batch_size=None))
    bpviz.save(bpviz.train(bpviz.load_dataset("digits"), config), tmp_path / "digits.npz")
    assert (tmp_path / "digits.npz").stat().st_size > 21e6
    open_trained(page, dataset="xor", epochs=5)
    press_file_action(page, "Open a saved run")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(tmp_path / "digits.npz")
    expect_trained(page, 150)
    page.get_by_text("Save", exact=True).click()
    expect(page.get_by_text("Contains all 5,000 rows of the data")).to_be_visible()
    expect(page.get_by_text("Contains 8 images")).to_be_visible()


def test_the_exported_page_plays_from_disk(page, tmp_path):
    run = open_trained(page, dataset="xor", epochs=2000)
    (tmp_path / "run.html").write_bytes(download(page, "plays it offline").read_bytes())
    page.context.set_offline(True)
    page.goto((tmp_path / "run.html").as_uri())
    expect(player(page)).to_have_attribute("data-complete", "true")
    expect(page.locator(".bp-curves .scatterlayer .trace")).to_have_count(1)
    page.keyboard.press("ArrowRight")
    expect_epoch(page, 4)
    page.get_by_test_id("bpviz-row").select_option("2")
    expect(player(page)).to_have_attribute("data-row", "2")
    assert numbers(page, "[data-value=outputs]")[-1] == pytest.approx(
        run.network_at(4).predict([[1, 0]])[0, 0], abs=6e-4
    )
    page.get_by_role("button", name="Play", exact=True).click()
    expect(player(page)).to_have_attribute("data-epoch", re.compile(r"\d\d"))
    expect(page.get_by_role("button", name=re.compile("Train more|Add a unit"))).to_have_count(0)


def test_a_notebook_shows_the_player_and_users_text_stays_text(page):
    page.set_content(nasty_run()._repr_html_())
    frame = page.frame_locator("iframe")
    expect(frame.get_by_test_id("bpviz-player")).to_have_attribute("data-complete", "true")
    expect(frame.locator(".bp-curves .scatterlayer .trace")).to_have_count(1)
    expect(frame.locator(".bp-result .bp-keys")).to_contain_text("<b>是</b>")
    expect(frame.locator(".bp-inspector option").nth(1)).to_contain_text(NASTY[0])


def test_the_graph_downloads_as_vector_shapes(page):
    open_trained(page, dataset="xor", hidden=2, epochs=5)
    picture = ET.parse(download(page, "graph as it is drawn"))
    assert [len(picture.findall(f".//{{*}}{tag}")) for tag in ("line", "circle", "image")] == [6, 5, 2]


@pytest.mark.parametrize("pause", [0, 120, 250])
def test_quick_clicks_all_place_their_points(page, pause):
    open_trained(page, dataset="points", epochs=20)
    page.get_by_role("button", name="■ C").click()
    box = page.locator(".bp-plane").bounding_box()
    for step in range(6):
        page.mouse.click(box["x"] + 80 + 30 * step, box["y"] + 30)
        page.wait_for_timeout(pause)
    expect(page.get_by_test_id("bpviz-row").locator("option")).to_have_count(1 + 4 + 6)
    expect(page.get_by_test_id("bpviz-row").locator("option", has_text=re.compile(" C$"))).to_have_count(6)
    expect_epoch(page, 20)
    page.get_by_role("button", name="Erase").click()
    page.mouse.click(box["x"] + 80, box["y"] + 30)
    expect(page.get_by_test_id("bpviz-row").locator("option")).to_have_count(1 + 4 + 5)


def test_points_are_placed_by_keyboard(page):
    open_trained(page, dataset="points", epochs=20)
    page.locator(".bp-plane").focus()
    for count in (1, 2):
        page.keyboard.press("Shift+ArrowRight")
        page.keyboard.press("Enter")
        expect(page.get_by_test_id("bpviz-row").locator("option")).to_have_count(1 + 4 + count)
    expect(page).to_have_url(re.compile(r"%3B0\.8%2C0%2C0%3B1\.6%2C0%2C0"))


def test_squares_let_one_unit_learn_the_circle(page):
    open_trained(page, hidden="", epochs=30)
    page.get_by_test_id("stSidebar").get_by_text("Data", exact=True).click()
    expect(page.get_by_text("x₁²", exact=True)).to_be_visible()
    page.wait_for_function("document.getAnimations().length === 0")  # a click on the unfolding group can miss
    for name in ("x₁²", "x₂²"):
        page.get_by_text(name, exact=True).click()
        expect(page.locator(".bp-graph")).to_contain_text(name.replace("₁", "1").replace("₂", "2"))
    assert run_of(hidden="", epochs=30, derived="square1,square2").accuracy[-1] > 0.97
    expect(page.locator(".bp-result")).to_contain_text("Decision surface")
