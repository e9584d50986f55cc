"""What Save makes for a lecture: slides, animations, a page that opens at its moment, and lessons."""

import io
import re
import xml.etree.ElementTree as ET

import numpy as np
from PIL import Image, ImageSequence
from playwright.sync_api import expect

import bpviz
from tests.driving import expect_epoch, open_trained, player, press, settled, type_into
from tests.exports.test_exports import NASTY
from tests.harness import LAUNCHER, open_page, start_server


def choose(page, name):
    if page.locator(".bp-save").get_attribute("open") is None:
        page.locator(".bp-save summary").click()
    page.locator(f".bp-save a[download='{name}']").click()


def saved(page, name):
    with page.expect_download(timeout=180_000) as started:
        choose(page, name)
    return started.value.path().read_bytes()


def words(page, name):
    """A slide's text, once it is known to lie inside the slide, in one layer, and in plain SVG."""
    picture = saved(page, name)
    root = ET.fromstring(picture)
    assert (root.get("width"), root.get("height")) == ("1920", "1080")
    assert not root.findall(".//{*}foreignObject")
    with page.context.new_page() as viewer:
        viewer.set_content(picture.decode())
        assert viewer.evaluate(_MISPLACED) == []
    return " ".join("".join(text.itertext()) for text in root.findall(".//{*}text"))


_MISPLACED = """() => {
    const all = document.querySelector("svg").getBoundingClientRect();
    const boxes = [...document.querySelectorAll("text")].map((one) => [one.textContent, one.getBoundingClientRect()]);
    const cover = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 4
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 12;
    const outside = (box) => box.left < all.left || box.right > all.right || box.bottom > all.bottom;
    return boxes.filter(([, box], n) => outside(box) || boxes.slice(0, n).some(([, other]) => cover(box, other)))
        .map(([text]) => text);
}"""


def frames_of(gif):
    assert len(gif) < 10_000_000
    return [np.array(frame.convert("RGB"), float) for frame in ImageSequence.Iterator(Image.open(io.BytesIO(gif)))]


def test_an_animation_that_a_changed_setting_interrupts_says_so(page):
    open_trained(page, dataset="xor")
    choose(page, "training.gif")
    expect(page.get_by_role("progressbar", name="Making the picture")).to_be_visible()
    type_into(page, "Learning rate", "2")
    expect(page.get_by_text("Nothing was saved. The page changed")).to_be_visible()
    expect(page.locator(".bp-slide")).to_have_count(0)


def test_train_saves_a_light_slide_and_a_stretch_from_a_dark_phone(browser, server):
    with open_page(browser, server, color_scheme="dark", viewport={"width": 390, "height": 800}) as page:
        run = open_trained(page, dataset="xor", epochs=2000, epoch=1203)
        expect_epoch(page, 1203)
        text = words(page, "train.svg")
        for part in ("XOR · Epoch 1,203", "Decision surface", "x2", "Bias", f"{run.cost[1203]:.4g}"):
            assert part in text
        still = Image.open(io.BytesIO(saved(page, "train.png"))).convert("RGB")
        assert (still.size, still.getpixel((5, 5))) == ((1920, 1080), (255, 255, 255))

        choose(page, "training.gif")
        expect(page.get_by_role("progressbar", name="Making the picture")).to_be_visible()
        press(page, "Cancel")
        expect(page.locator(".bp-slide")).to_have_count(0)
        page.locator(".bp-save summary").click()
        page.get_by_label("Animate from").fill("1203")
        page.get_by_label("Animate to").fill("1200")
        choose(page, "training.gif")
        expect(page.locator(".bp-save [role=alert]")).to_contain_text("from 0 to 2,000")
        page.get_by_label("Animate to").fill("1208")
        frames = frames_of(saved(page, "training.gif"))
        assert len(frames) == 6
        assert np.abs(frames[0] - np.array(still.resize((1280, 720)))).mean() < 4
        assert (frames[0] != frames[-1]).any()
        expect_epoch(page, 1203)


def test_step_saves_its_equation_its_update_and_a_page_that_opens_there(page, tmp_path):
    page.goto("/step?dataset=iris&epochs=5&epoch=3&at=2.4.2")
    expect(player(page)).to_have_attribute("data-at", "2.4.2")
    answers = page.locator(".bp-answer").all_text_contents()
    assert answers[0].removeprefix("= ") in words(page, "step.svg")
    (tmp_path / "run.html").write_bytes(saved(page, "run.html"))
    page.get_by_label("Edge", exact=True).select_option("e1")
    expect(page.get_by_role("button", name="Back to the step")).to_be_visible()
    chain = page.locator(".bp-panel").text_content()
    assert len(frames_of(saved(page, "update.gif"))) > 20

    page.context.set_offline(True)
    page.goto((tmp_path / "run.html").as_uri())
    expect(page.locator(".bp-answer")).to_have_text(answers)
    page.get_by_label("Edge", exact=True).select_option("e1")
    expect(page.locator(".bp-panel")).to_have_text(chain)
    for button, at in [("Update", r"2.9."), ("Next update", "2.9."), ("Previous update", "2.0.0")]:
        press(page, button)
        page.wait_for_selector(f"[data-at^='{at}']")
    expect(page.locator("a[download='step.png']")).to_have_count(1)
    expect(page.locator("a[download$='.gif']")).to_have_count(0)
    press(page, "Back to Train")
    expect_epoch(page, 3)
    assert "Iris flowers" in words(page, "train.svg")
    expect(page.locator("a[download='lesson.md'], a[download$='.gif'], .bp-save input")).to_have_count(0)
    press(page, "Step inside")
    expect(player(page)).to_have_attribute("data-at", "2.4.2")


def test_a_page_saved_between_frames_opens_at_its_epoch_row_and_selection(page, tmp_path):
    open_trained(page, dataset="moons", samples=40, epochs=700, epoch=333, row=17, select="e2")
    expect(player(page)).to_have_attribute("data-row", "17")
    expect_epoch(page, 333)
    shown = page.locator(".bp-values").text_content()
    (tmp_path / "run.html").write_bytes(saved(page, "run.html"))
    page.goto((tmp_path / "run.html").as_uri())
    expect(player(page)).to_have_attribute("data-complete", "true")
    expect(player(page)).to_have_attribute("data-row", "17")
    expect(page.locator(".bp-values")).to_have_text(shown)
    page.get_by_test_id("bpviz-row").select_option("0")
    expect(player(page)).to_have_attribute("data-row", "0")
    expect_epoch(page, 333)


def test_a_slide_shows_the_charts_that_are_open_as_they_are_seen(page):
    open_trained(page, epochs=200, chart="accuracy", zoom="accuracy:30:47", select="u4")
    text = words(page, "train.svg")
    assert re.search(r"35 40 45 .*Epoch Accuracy", text)
    assert "Epoch O5 Err5" in text.replace("\u200b", "")
    page.get_by_role("button", name="Layers", exact=True).click()
    page.get_by_role("button", name="by unit").click()
    text = words(page, "train.svg")
    assert all(part in text for part in ("Hidden 2", "by unit", "Decision surface"))


def test_users_text_stays_text_on_a_slide(page):
    x = np.random.RandomState(0).normal(size=(30, 2))
    data = bpviz.Dataset(x, x[:, :1] > 0, feature_names=[NASTY[0], "a\x01b"], labels=["&no", "<b>是</b>"])
    page.set_content(bpviz.to_html(bpviz.train(data, bpviz.Config(epochs=3))))
    text = words(page, "train.svg")
    assert NASTY[0] in text
    assert "<b>是</b>" in text


def test_the_server_makes_a_gif_under_a_path_prefix_and_refuses_what_it_should(browser):
    with (
        start_server((*LAUNCHER[:-1], "--base-path", "/ml/bpviz", "--port"), base="/ml/bpviz/") as url,
        open_page(browser, url) as page,
    ):
        page.goto("/ml/bpviz/?dataset=xor&epochs=2")
        expect(player(page)).to_have_attribute("data-complete", "true")
        with page.expect_request("**/gif/*", timeout=180_000) as sent:
            assert len(frames_of(saved(page, "training.gif"))) == 3
        route = sent.value.url.partition("?")[0]
        assert route.startswith(f"{url}/ml/bpviz/_bpviz/gif/")
        for address, status, cause in [
            (f"{route}?sizes=5&delays=100", 400, "not compressed"),
            (f"{route}?sizes=99000000&delays=100", 400, "at most 64 MB"),
            (f"{route}?sizes=4&delays=100", 413, ""),
            (f"{route}-of-nobody?sizes=5&delays=100", 410, ""),
        ]:
            response = page.request.post(address, data=b"hello")
            assert (response.status, cause in response.text()) == (status, True)

        page.route("**/gif/*", lambda route: route.fulfill(status=413))
        choose(page, "training.gif")
        expect(page.get_by_role("alert")).to_contain_text("could not make the GIF (HTTP 413)")


def test_on_the_site_even_an_animation_of_noise_keeps_to_the_limit_and_to_its_length(browser, site):
    with open_page(browser, site) as page:
        page.goto("./")
        with page.expect_download(timeout=180_000) as started:
            page.evaluate("""async () => {
                const main = document.querySelector("script[type=module]").src;
                const { encodeGif } = await import(new URL("gif.js", main));
                const { gifFrames } = await import(new URL("../../save/bitmaps.js", main));
                let seed = 0;
                const svg = () => `<svg xmlns="http://www.w3.org/2000/svg" width="1280" height="720"><filter id="f">
                    <feTurbulence baseFrequency="0.7" seed="${seed}"/></filter>
                    <rect width="1280" height="720" filter="url(#f)"/></svg>`;
                const animation = { frames: Array(30).fill(() => seed++), delay: 100 };
                const href = URL.createObjectURL(await encodeGif(gifFrames({ svg }, animation, () => {})));
                Object.assign(document.createElement("a"), { href, download: "a.gif" }).click();
            }""")
        gif = started.value.path()
        assert 5_000_000 < gif.stat().st_size < 10_000_000
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(Image.open(gif))) == 30 * 100 + 2500


def test_the_site_saves_compare_with_whole_labels_and_an_animation(browser, site):
    with open_page(browser, site) as page:
        page.goto("compare/?dataset=xor&epochs=4&vs=same|rate:0.1,l2:3,activation:relu,momentum:0.5|hidden:3|rate:2")
        settled(page)
        expect(page.locator(".bp-slice .bp-dot").first).to_be_visible()
        text = words(page, "compare.svg")
        for label in page.locator(".bp-results .bp-heading b").all():
            assert label.get_attribute("title") in text
        assert b"127.0.0.1" not in saved(page, "compare.svg")
        page.get_by_role("link", name="Train", exact=True).click()
        expect(page.locator(".bp-train")).to_be_visible()
        assert len(frames_of(saved(page, "training.gif"))) == 5
        assert b"dataset: xor" in saved(page, "lesson.md")
        assert b"bpviz-run" in saved(page, "run.html")


def test_a_lesson_saved_on_any_page_shows_the_same_numbers(browser, tmp_path):
    cases = {
        "/step?dataset=xor&epoch=3&at=1.0.3&notation=ng&lang=zh": ".bp-panel",
        "/compare?dataset=xor&epochs=30&epoch=10&fork=10&since=7&vs=same|rate:2,l2:1": ".bp-results",
        "/?dataset=typed&x=0, 1%0A1, -0.5&y=1%0A0&hidden=2&epochs=9&epoch=4&select=e1": ".bp-scores",
    }
    with start_server((*LAUNCHER[:-1], "--lessons", str(tmp_path), "--port")) as url, open_page(browser, url) as page:
        for n, (link, part) in enumerate(cases.items()):
            page.goto(link)
            page.wait_for_selector("[data-complete=true], [data-at]")
            if "typed" in link:
                before = page.locator(part).text_content()
                page.locator(".bp-move input").press("End")
                expect(page.locator(part)).not_to_have_text(before)
            (tmp_path / f"week{n}.md").write_bytes(saved(page, "lesson.md"))
            shown = page.locator(part).text_content()
            page.goto(f"/lessons?lesson=week{n}&lang={'zh' if 'zh' in link else 'en'}")
            expect(page.locator(".bp-lesson")).to_have_attribute("data-lesson", f"week{n}")
            expect(page.locator(part)).to_have_text(shown)
            expect(page.locator("a[download='lesson.md']")).to_have_count(0)
