"""A seeded walk over all pages, with reloads, sleeps and restarts. BPVIZ_MOVES and BPVIZ_WALKS make it longer."""

import os
import random
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.driving import close_display_menu, player, unfold
from tests.reruns import idle

MOVES, WALKS = int(os.environ.get("BPVIZ_MOVES", "12")), int(os.environ.get("BPVIZ_WALKS", "1"))
PAGES = ("", "step", "compare", "check", "lessons")
TABLE = "a,b,kind\n" + "".join(f"{n % 9}.5,{n % 4},{'pq'[n % 9 > 4]}\n" for n in range(40))
SETTINGS = {"rate": ["0.1", "0.5", "2"], "hidden": ["2", "3", "3,2"]}
SCREEN = """() => ({
    epoch: document.querySelector("[data-testid=bpviz-player]")?.dataset.epoch,
    graph: [...document.querySelectorAll(".bp-graph [data-value], .bp-outcomes tbody th")].map((el) => el.textContent),
    settings: [...document.querySelectorAll("[class*=st-key-setting-] input")].map((box) => box.value),
    lang: document.documentElement.lang,
})"""


def settle(page):
    idle(page)
    expect(player(page).locator(".bp-graph, .bp-outcomes").first).to_be_visible()
    expect(page.locator("[data-testid=bpviz-player][data-complete=false]")).to_have_count(0)
    idle(page)


class Walk:
    """It finds controls by their place, since it changes the language."""

    def __init__(self, visit, rng):
        self.visit, self.page, self.rng = visit, visit.page, rng
        self.printed = self.homework = ""
        self.sidebar = self.page.get_by_test_id("stSidebar")

    def parameter(self, name):
        return parse_qs(urlsplit(self.page.url).query).get(name, [""])[0]

    def go_to(self, name):
        self.page.get_by_test_id("stTopNavLink").nth(PAGES.index(name)).click()
        self.page.wait_for_url(re.compile(rf"\d/{name}\?"))
        settle(self.page)

    def switch_page(self):
        self.go_to(self.rng.choice(PAGES))

    def change_setting(self):
        name = self.rng.choice(list(SETTINGS))
        box, text = self.sidebar.locator(f".st-key-setting-{name} input"), self.rng.choice(SETTINGS[name])
        if box.count():
            box.fill(text)
            box.press("Enter")
            settle(self.page)
            assert self.parameter(name) == text

    def choose_data(self):
        if (menu := self.sidebar.locator(".st-key-setting-dataset").get_by_role("combobox")).count():
            menu.click()
            self.page.get_by_role("option").nth(self.rng.randrange(5)).click()

    def switch_display(self):
        self.page.locator(".st-key-display").get_by_role("button").click()
        self.page.locator(f".st-key-{self.rng.choice(['lang', 'notation'])} [aria-checked=false]").first.click()
        close_display_menu(self.page)

    def move_player(self):
        if (slider := player(self.page).locator("input[type=range]:visible").first).count():
            slider.fill(str(self.rng.randint(int(slider.get_attribute("min") or 0), int(slider.get_attribute("max")))))

    def open_dialog(self, name):
        if "lessons" in self.page.url or self.parameter("part") == "code" or name == "numbers":
            self.go_to("step")
        unfold(self.page, "files")
        words = {"table": "Use my own table|使用我的表格", "numbers": "Type your own|填写自己"}[name]
        self.sidebar.get_by_role("button", name=re.compile(words)).click()
        idle(self.page)
        return self.page.get_by_role("dialog")

    def upload(self):
        dialog = self.open_dialog("table")
        dialog.locator("input[type=file]").set_input_files(
            {"name": "t.csv", "mimeType": "text/csv", "buffer": TABLE.encode()}
        )
        idle(self.page)
        dialog.get_by_test_id("stBaseButton-primary").click()
        expect(self.page).to_have_url(re.compile("dataset=table"))

    def type_homework(self):
        if not self.parameter("notation"):
            weights = self.open_dialog("numbers").locator("[class*=-w0] textarea")
            if self.homework:
                expect(weights).to_have_value(self.homework)
            self.homework = f"{self.rng.random():.3f} 0.2"
            weights.fill(self.homework)
            self.page.keyboard.press("Tab")
            idle(self.page)
            self.page.keyboard.press("Escape")

    def type_output(self):
        self.go_to("check")
        parts = self.page.locator(".st-key-check-part [role=radio]")
        parts.nth(1).click()
        box = self.page.locator(".st-key-typed-printed textarea")
        expect(box).to_have_value(self.printed)
        self.printed = f"{self.rng.random():.4f}"
        box.fill(self.printed)
        parts.nth(self.rng.choice([0, 2])).click()

    def back(self):
        if self.page.evaluate("navigation.canGoBack"):
            self.page.go_back()

    def check(self):
        """Nothing is broken, and a new tab at this address shows the same."""
        settle(self.page)
        expect(
            self.page.locator("[data-testid=stException], .st-key-problems [data-testid=stAlertContentError]").filter(
                has_not_text=re.compile("left out|略去")
            )
        ).to_have_count(0)
        screen = self.page.evaluate(SCREEN)
        if self.parameter("dataset") != "table":
            with self.page.context.new_page() as other:
                other.goto(self.page.url)
                settle(other)
                assert other.evaluate(SCREEN) == screen
        return screen


@pytest.mark.parametrize("seed", range(WALKS))
def test_a_long_visit_loses_nothing_and_shows_what_its_address_says(visit, seed):
    walk = Walk(visit, random.Random(seed))
    outages = [visit.reload, visit.sleep, visit.restart]
    actions = [walk.switch_page, walk.change_setting, walk.choose_data, walk.switch_display, walk.move_player]
    actions += [walk.upload, walk.type_homework, walk.type_output, walk.back, *outages]
    moves = [move for _ in range(0, MOVES, len(actions)) for move in walk.rng.sample(actions, len(actions))][:MOVES]
    visit.page.goto("/?dataset=xor&epochs=50")
    screen = walk.check()
    for number, move in enumerate([*moves, walk.type_homework, walk.type_output]):
        print(number, move.__name__, visit.page.url)
        move()
        before, screen = screen, walk.check()
        assert move not in outages or screen == before
