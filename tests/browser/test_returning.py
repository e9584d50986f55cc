"""Leaving, and coming back after a reload, a dropped connection or a restart."""

import re

import pytest
from playwright.sync_api import expect

from tests.driving import box, expect_epoch, expect_trained, open_trained, player, press, type_into, unfold
from tests.harness import open_page, start_server
from tests.outages import KEEP_SOCKETS, SLOW_LINE
from tests.reruns import idle
from tests.waiting import until

# The server notes how each `reach` begins and ends in its output.
WATCHED = """
from bpviz.hosts.streamlit import launcher
from bpviz.hosts.streamlit.server import workers
reach = workers.reach
def watched(*arguments):
    print("BEGAN", flush=True)
    try:
        return reach(*arguments)
    except BaseException as error:
        print("ENDED BY", type(error).__name__, flush=True)
        raise
workers.reach = watched
launcher.main()
"""
# A busy server: once the file `hold` exists, the next callbacks wait until the browser has asked for another rerun.
BUSY = """
import os, threading
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.state import SessionState
from bpviz.hosts.streamlit import launcher
asked, request_rerun, call_callbacks = [], AppSession.request_rerun, SessionState._call_callbacks
def noted(*arguments):
    waiting = asked[:]
    request_rerun(*arguments)
    for event in waiting:
        event.set()
def held(*arguments, **options):
    if os.path.exists("hold"):
        asked.append(threading.Event())
        os.remove("hold")
        asked[-1].wait(60)
    call_callbacks(*arguments, **options)
AppSession.request_rerun, SessionState._call_callbacks = noted, held
launcher.main()
"""
# As on a busy page, the player's report comes together with a change. The slider's move sets the report's timer.
MOVE_AND_CHANGE = """(slider, [control, method, changeFirst]) => {
    const [realSetTimeout, timers] = [setTimeout, []];
    window.setTimeout = (callback) => void timers.push(callback);
    slider.value = slider.valueAsNumber + 85;
    for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }));
    window.setTimeout = realSetTimeout;
    const [report, change] = [timers.at(-1), () => control[method]()];
    for (const step of changeFirst ? [change, report] : [report, change]) step();
}"""


def settle(page):
    """Change a setting and go to an epoch, as a student would. Returns what the graph reads there."""
    page.goto("/?dataset=moons&epochs=200&epoch=5")
    expect_epoch(page, 5)
    type_into(page, "Learning rate", 0.3)
    expect_epoch(page, 0)
    expect(player(page)).to_have_attribute("data-complete", "true")
    player(page).get_by_role("slider").first.fill("170")
    expect(page).to_have_url(re.compile("epoch=170"))
    expect_epoch(page, 170)
    return page.locator(".bp-graph text").all_text_contents()


def expect_back(page, numbers):
    expect_epoch(page, 170)
    expect(page.get_by_role("textbox", name="Learning rate", exact=True)).to_have_value("0.3")
    expect(page.locator(".bp-graph text")).to_have_text(numbers)
    type_into(page, "Hidden layers", 5)  # and the page is alive
    expect(page).to_have_url(re.compile(r"hidden=5&.*rate=0\.3"))


def test_a_reload_comes_back_to_the_same_moment(page):
    numbers = settle(page)
    page.reload()
    expect_back(page, numbers)


def test_a_reload_of_compare_stays_at_the_start(page):
    page.goto("/compare?dataset=xor&epochs=50&since=0")
    expect(player(page)).to_have_attribute("data-complete", "true")
    expect_epoch(page, 0)
    page.reload()
    expect(player(page)).to_have_attribute("data-complete", "true")
    expect_epoch(page, 0)


def test_a_dropped_connection_comes_back_to_the_same_moment(page):
    page.add_init_script(KEEP_SOCKETS)
    numbers = settle(page)
    page.evaluate("sockets[0].close()")
    page.wait_for_function("sockets.length > 1 && sockets.at(-1).readyState === WebSocket.OPEN")
    expect_back(page, numbers)


@pytest.mark.parametrize("outage", ["sleep", "restart"])
def test_after_a_forgotten_session_the_first_press_and_the_first_setting_count(visit, outage):
    page, numbers = visit.page, settle(visit.page)
    getattr(visit, outage)()
    press(page, "Train more")
    expect_trained(page, 400)
    getattr(visit, outage)()
    expect_back(page, numbers)
    assert "does not exist anymore" not in visit.log()


def test_an_outage_says_to_start_bpviz_and_keeps_where_the_player_went_meanwhile(visit):
    page = visit.page
    settle(page)
    visit.server.stop()
    player(page).get_by_role("slider").first.fill("90")
    expect(page.get_by_role("dialog")).to_contain_text("start bpviz again", timeout=90_000)
    expect(page.get_by_role("dialog")).not_to_contain_text(re.compile("internet|streamlit", re.IGNORECASE))
    visit.server.start()
    expect(page).to_have_url(re.compile("epoch=90"), timeout=90_000)
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect_epoch(page, 90)


def test_a_closed_tab_ends_the_training_that_its_script_waits_for(browser, tmp_path):
    log = tmp_path / "log"
    with start_server(("-c", WATCHED, "--no-browser", "--port"), log=log) as url:
        with open_page(browser, url) as page:
            page.goto("/compare?epochs=1000000&fork=1000000")
            until(lambda: "BEGAN" in log.read_text())
        until(lambda: "ENDED" in log.read_text())
    assert "ENDED BY StopException" in log.read_text()


@pytest.mark.parametrize("leave", ["reload", "language", "page", "predict"])
def test_the_epoch_of_a_playing_run_is_not_lost(page, leave):
    open_trained(page, dataset="xor", epochs=2000, epoch=0)
    page.get_by_label("Speed").select_option("30")
    page.get_by_role("button", name="Play", exact=True).click()
    later = "[1-9][0-9]+"
    expect(player(page)).to_have_attribute("data-epoch", re.compile(f"^{later}$"))
    if leave == "predict":
        unfold(page, "files")
        page.get_by_role("button", name="Predict for new rows").click(delay=100)
        expect(page.get_by_role("dialog")).to_contain_text(re.compile(f"after epoch {later}"))
        return
    if leave == "reload":
        page.reload()
    else:
        if leave != "page":
            page.locator(".st-key-display").get_by_role("button").click()
        page.get_by_text("Check" if leave == "page" else "中文", exact=True).click(delay=100)
        page.wait_for_url(re.compile("check|lang=zh"))
    expect(page).to_have_url(re.compile(f"epoch={later}"))


def test_changes_made_while_the_player_loads_are_not_undone(page):
    held = []

    def hold(route):
        held.append(route)

    page.route("**/player/*/hosts/streamlit.js", hold)
    page.goto("/?dataset=xor&epochs=5")
    for units in range(1, 8):
        type_into(page, "Hidden layers", units)
        expect(page).to_have_url(re.compile(f"hidden={units}"))
    for route in held:
        route.continue_()
    expect(player(page)).to_have_attribute("data-complete", "true")
    expect(page.locator("[data-unit]")).to_have_count(2 + 7 + 1)


def test_a_stop_outlasts_a_restart(visit):
    page, status = visit.page, visit.page.get_by_test_id("bpviz-status")
    page.goto("/?dataset=xor&epochs=1000000")
    press(page, "Stop")
    page.wait_for_url("**stop=**")
    stopped = status.inner_text()
    visit.restart()
    expect(status).to_have_text(stopped)


@pytest.mark.parametrize("link", ["/?dataset=xor&epochs=5", "/lessons?lesson=xor"])
def test_on_a_slow_line_a_second_change_does_not_undo_the_first(page, link):
    """Each change carries the browser's URL, which has not yet heard of the change before."""
    page.add_init_script(SLOW_LINE)
    page.goto(link)
    expect(player(page)).to_have_attribute("data-complete", "true")
    if "lesson" not in link:
        unfold(page, "network")
    expect(box(page, "Seed")).to_be_visible()
    idle(page)
    page.evaluate("held = []")
    type_into(page, "Seed", 4)
    page.wait_for_function("held.some((event) => new TextDecoder().decode(event.data).includes('seed=4'))")
    if "lesson" in link:
        page.get_by_label("Four sigmoid units").click()
    else:
        type_into(page, "Hidden layers", 5)
    page.wait_for_function("held.some((event) => /hidden=5|variant=hidden/.test(new TextDecoder().decode(event.data)))")
    page.evaluate("release()")
    idle(page)
    expect(page).to_have_url(re.compile("(hidden=5|variant=hidden)&.*seed=4"))
    expect(box(page, "Seed")).to_have_value("4")


def test_on_a_busy_server_a_change_is_not_lost_to_the_rerun_that_follows_it(browser, tmp_path):
    hold = tmp_path / "hold"
    with start_server(("-c", BUSY, "--no-browser", "--port"), cwd=tmp_path) as url, open_page(browser, url) as page:
        open_trained(page, dataset="xor", epochs=200, epoch=5)
        changes = {
            "epoch=90": lambda: player(page).get_by_role("slider").first.fill("90"),
            "hidden=5": lambda: type_into(page, "Hidden layers", 5),
            "epochs=400": lambda: press(page, "Train more"),
        }
        for parameter, change in changes.items():
            idle(page)
            hold.touch()
            change()
            until(lambda: not hold.exists())
            page.locator(".st-key-group-stopping summary").click()
            expect(page).to_have_url(re.compile(parameter))


@pytest.mark.parametrize("change_first", [True, False])
def test_on_a_busy_page_a_change_is_not_lost_to_the_players_report(page, change_first):
    def with_a_report(control, method):
        idle(page)
        arguments = [control.element_handle(), method, change_first]
        player(page).get_by_role("slider").first.evaluate(MOVE_AND_CHANGE, arguments)

    open_trained(page, dataset="xor", epochs=200, epoch=5)
    unfold(page, "files")
    with_a_report(page.get_by_role("button", name="Open a saved run"), "click")
    expect(page.get_by_role("dialog")).to_contain_text("Open a saved run")
    expect(page).to_have_url(re.compile("epoch=90"))
    page.get_by_role("dialog").get_by_role("button", name="Close").click()

    box(page, "Hidden layers").fill("many")
    with_a_report(box(page, "Hidden layers"), "blur")
    expect(page.get_by_role("alert")).to_contain_text("is not a number of units")
