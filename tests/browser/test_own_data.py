"""A viewer's table or saved run stays with their tab, and with no other."""

import re

import pytest
from playwright.sync_api import expect

import bpviz
from tests.driving import box, choose, expect_epoch, open_trained, player, press, press_file_action, type_into
from tests.reruns import idle

ROWS = "".join(f"{n % 10}.5,{n % 7},{'pq'[n % 2]},{'tall' if n % 10 > 4 else 'short'}\n" for n in range(60))
FILE = {"name": "mine.csv", "mimeType": "text/csv", "buffer": f"height,weight,team,build\n{ROWS}".encode()}
STORED = """() => new Promise((resolve) => {
    indexedDB.open("bpviz").onsuccess = ({ target: { result } }) => {
        result.transaction("files").objectStore("files").getAll().onsuccess = ({ target }) =>
            resolve(target.result.map((file) => new TextDecoder("latin1").decode(file)));
        result.close();
    };
})"""


def upload(page):
    (press if page.get_by_text("no longer has").count() else press_file_action)(page, "Use my own table")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(FILE)
    press(page, "Use this table")
    expect(player(page)).to_contain_text("height")
    expect(page.get_by_role("dialog")).to_have_count(0)


def settle(page):
    page.goto("/?dataset=xor&epochs=5")
    upload(page)
    type_into(page, "Learning rate", 0.25)
    page.wait_for_url("**rate=0.25**")
    idle(page)
    expect(player(page)).to_have_attribute("data-complete", "true")
    type_into(page, "Go to epoch", 200)
    page.wait_for_url("**epoch=200**")
    return page.url


def expect_settled(page, url):
    expect(player(page)).to_contain_text("height")
    expect_epoch(page, 200)
    expect(box(page, "Learning rate")).to_have_value("0.25")
    expect(page).to_have_url(url)


def test_a_table_outlasts_every_kind_of_outage(visit):
    page, url = visit.page, settle(visit.page)
    for outage in (visit.sleep, visit.restart, visit.reload, visit.restart_and_reload):
        outage()
        expect_settled(page, url)
        press_file_action(page, "Predict for new rows")
        expect(page.get_by_role("dialog")).to_contain_text(re.compile("“build” is (tall|short)"))
        expect(box(page, "weight")).to_have_value("3" if outage == visit.sleep else "5.25")
        type_into(page, "weight", "5.25")
        page.keyboard.press("Escape")
    press_file_action(page, "Use my own table")
    expect(page.get_by_role("dialog")).to_contain_text("This is the file “mine")


def test_a_table_waits_behind_another_data_set_and_another_target(visit):
    page, url = visit.page, settle(visit.page)
    press_file_action(page, "Use my own table")
    choose(page, "Target", "team")
    idle(page)
    press(page, "Use this table")
    expect(player(page)).to_contain_text("build: ")
    visit.restart()
    page.go_back()
    expect_settled(page, url)
    choose(page, "Data set", "XOR")
    page.wait_for_url("**dataset=xor**")
    visit.restart_and_reload()
    choose(page, "Data set", "My table")
    expect(player(page)).to_contain_text("team: ")
    expect(box(page, "Learning rate")).to_have_value("0.25")


def test_a_file_that_the_browser_lost_is_asked_for_and_all_else_is_kept(visit):
    page, url = visit.page, settle(visit.page)
    page.evaluate("new Promise((resolve) => indexedDB.deleteDatabase('bpviz').onsuccess = resolve)")
    visit.restart()
    expect(page.get_by_text("no longer has “mine")).to_be_visible()
    assert page.url == url
    upload(page)
    expect_settled(page, url)


def test_the_next_person_at_this_computer_finds_nothing(page):
    url = settle(page)
    (stored,) = page.evaluate(STORED)
    assert len(stored) > len(FILE["buffer"])
    assert not re.search("height|tall|short", stored)
    assert not [cookie for cookie in page.context.cookies() if "bpviz" in cookie["name"]]
    other = page.context.new_page()
    other.goto(url)
    expect(other.get_by_text("links never include")).to_be_visible()
    press(other, "Continue without it")
    expect(other).to_have_url(re.compile("dataset=circle"))
    secret = page.evaluate("JSON.parse(sessionStorage['bpviz.tab']).kept.file_secret")
    leave_for_three_minutes(page)
    expect(page.get_by_text("no longer has “mine")).to_be_visible()
    assert not re.search(f"tall|short|{secret}", page.evaluate("JSON.stringify(sessionStorage)"))


def leave_for_three_minutes(page):
    """A tab that is reopened later comes back with its sessionStorage, as this one does."""
    idle(page)
    page.goto("about:blank")
    page.add_init_script("{ const now = Date.now; Date.now = () => now() + 180_000 }")
    page.go_back()


def choose_team_from_height(page):
    choose(page, "Target", "team")
    idle(page)
    page.get_by_role("dialog").get_by_role("button", name=re.compile("Remove weight")).click()
    idle(page)
    press(page, "Use this table")
    expect(page.get_by_role("dialog")).to_have_count(0)
    type_into(page, "Learning rate", 0.25)
    page.wait_for_url("**rate=0.25**")
    expect(player(page)).to_have_attribute("data-complete", "true")
    return page.locator(".bp-graph text").all_text_contents()


def test_every_choice_outlives_an_expired_file(page):
    page.goto("/?dataset=xor&epochs=5")
    press_file_action(page, "Use my own table")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(FILE)
    graph = choose_team_from_height(page)
    assert "weight" not in graph
    leave_for_three_minutes(page)
    expect(page.get_by_text("no longer has “mine")).to_be_visible()
    upload(page)
    expect(page.locator(".bp-graph text")).to_have_text(graph)
    expect(box(page, "Learning rate")).to_have_value("0.25")
    page.reload()
    expect(page.locator(".bp-graph text")).to_have_text(graph)


def test_another_table_in_place_of_an_expired_one_gets_settings_of_its_own(page):
    settle(page)
    leave_for_three_minutes(page)
    press(page, "Use my own table")
    rows = "".join(f"{n},{n % 5},{n * 1.5}\n" for n in range(50))
    other = FILE | {"name": "other.csv", "buffer": f"size,rooms,price\n{rows}".encode()}
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(other)
    press(page, "Use this table")
    expect(page).to_have_url(re.compile("output=linear"))
    expect(box(page, "Learning rate")).not_to_have_value("0.25")


def test_pasted_rows_do_not_expire(visit):
    page = visit.page
    page.goto("/?dataset=xor&epochs=5")
    press_file_action(page, "Use my own table")
    page.get_by_role("dialog").get_by_role("textbox").fill(FILE["buffer"].decode())
    page.keyboard.press("Tab")
    graph = choose_team_from_height(page)
    visit.restart()
    leave_for_three_minutes(page)
    expect(page.locator(".bp-graph text")).to_have_text(graph)


@pytest.mark.parametrize("saved_by", ["dashboard", "python"])
def test_a_saved_run_opens_at_its_moment_and_outlasts_a_restart(visit, tmp_path, saved_by):
    page, run = visit.page, open_trained(visit.page, dataset="moons", epochs=150, epoch=120)
    bpviz.save(run, tmp_path / "run.npz")
    if saved_by == "dashboard":
        expect_epoch(page, 120)
        page.locator(".bp-menu summary").click()
        with page.expect_download() as started:
            page.get_by_role("link", name="to open again").click()
        started.value.save_as(tmp_path / "run.npz")
    open_trained(page, dataset="xor", epochs=5)
    press_file_action(page, "Open a saved run")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(tmp_path / "run.npz")
    page.wait_for_url("**dataset=saved**")
    for outage in (lambda: None, visit.restart):
        outage()
        expect_epoch(page, 120 if saved_by == "dashboard" else 150)
        expect(page.locator("[data-unit]")).to_have_count(9)
