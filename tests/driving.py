"""What a user does on the page, and reads from it."""

from urllib.parse import urlencode

from playwright.sync_api import expect

import bpviz
from bpviz.experiments.experiment import Experiment
from tests.reruns import idle


def player(page):
    return page.get_by_test_id("bpviz-player")


def open_trained(page, **link):
    """Open the Train page, wait for its whole run, and return the same run from the Python API."""
    page.goto(f"/?{urlencode(link)}")
    expect(player(page)).to_have_attribute("data-complete", "true")
    return run_of(**link)


def run_of(**link):
    experiment = Experiment({name: str(value) for name, value in link.items()})
    return bpviz.train(experiment.data(), experiment.config)


def expect_epoch(page, epoch):
    expect(player(page)).to_have_attribute("data-epoch", str(epoch))


def expect_trained(page, epochs):
    """Wait until a run of this length is complete."""
    expect(page.locator("[data-complete=true] .bp-total")).to_have_text(f"/ {epochs:,}")


def expect_findings(page):
    """Wait until the findings have arrived. If there are none, their line is hidden."""
    expect(page.locator(".bp-findings-line")).not_to_contain_text("Looking for problems")


def type_into(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(str(text))
    box.press("Enter")


def number(text):
    return float(text.replace("−", "-"))


def numbers(page, selector):
    return [number(text) for text in page.locator(selector).all_text_contents() if text]


def overlapping_text(page):
    """Pairs of the graph's labels that cover each other."""
    return page.evaluate("""() => {
        const nodes = [...document.querySelectorAll(".bp-graph text, .bp-header b, .bp-folded, .bp-ramp-marks span")];
        const boxes = nodes.filter((node) => node.textContent)
            .map((node) => [node.textContent, node.getBoundingClientRect()]);
        const cover = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
        return boxes.flatMap(([text, box], n) => boxes.slice(0, n)
            .filter((other) => cover(box, other[1])).map((other) => [text, other[0]]));
    }""")


def set_display(page, choice):
    """Choose a notation or a language from the dashboard's menu."""
    page.locator(".st-key-display").get_by_role("button").click()
    page.get_by_role("radio", name=choice, exact=True).click()
    close_display_menu(page)


def close_display_menu(page):
    idle(page)
    if page.get_by_test_id("stPopoverBody").count():
        page.keyboard.press("Escape")
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def on_edge(page, source, unit):
    """The middle of an edge into a unit without a picture, by the names written on them."""
    one, other = (page.locator(f"[data-unit='{name}'] circle").bounding_box() for name in (source, unit))
    return (one["x"] + one["width"] + other["x"]) / 2, (one["y"] + other["y"] + one["height"]) / 2


def unfold(page, group):
    """Open a group of the sidebar, by its name in the code. While it slides open, a click can miss its button."""
    details = page.locator(f".st-key-group-{group} details")
    if details.get_attribute("open") is None:
        details.locator("summary").click()
        expect(details).to_have_attribute("open", "")
        expect(details).not_to_have_css("overflow", "hidden")


def press_file_action(page, name):
    unfold(page, "files")
    press(page, name)


def open_lesson(page, title):
    page.locator(".bp-contents summary").click()
    page.locator(".bp-contents button", has_text=title).click()
    expect(page.locator(".bp-prose h2")).to_have_text(title)


def settled(page):
    """Wait until the static site's Python has started, and has answered."""
    page.wait_for_selector("body[data-ready]:not(.bp-busy)", timeout=180_000)


def copied_link(page):
    press(page, "Copy link")
    link = page.get_by_label("The link to this moment").input_value()
    page.keyboard.press("Escape")
    return link


def download(page, name, folder):
    """Save one of the Save menu's files, by its name, into a folder."""
    page.locator(".bp-save summary").click()
    with page.expect_download(timeout=120_000) as started:
        page.locator(f".bp-save a[download='{name}']").click()
    started.value.save_as(folder / name)
    return folder / name
