"""A Chinese screen has no English on it, for the eye or for a screen reader."""

import re

from playwright.sync_api import expect

from bpviz.text import t
from tests.driving import player, set_display, unfold
from tests.lessons.lesson_runs import LESSONS

NAMES = """bpviz English Han Kamber Pei Matt Mazur Andrew Trask Fisher LeCun Cortes Burges MNIST Python Octave Markdown
    LaTeX setosa versicolor virginica sigmoid Sigmoid softmax Softmax tanh Tanh ReLU AND OR XOR RBF CG BFGS
    PNG SVG CSV TSV ARFF UTF KB MB NA Err Errj ij ji jk ln exp step sin net out
    Wx SGD Adam He Xavier PyTorch dropout Dropout leaky Leaky"""
FILES_AND_TITLES = (
    r"\w*\.(py|csv|npz|html|svg|png|gif|md|xlsx)|derivative_missing"
    r"|A Step by Step Backpropagation Example|A Neural Network in 11 lines of"
)
# Icons are words in a font of pictures, and the style sheet hides a box's instructions and the uploader's own words.
WORDS = """() => {
    const texts = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode, element = node.parentElement;
        if (node instanceof Element) {
            texts.push(...["aria-label", "title", "placeholder", "alt"].map((name) => node.getAttribute(name)));
        } else if (
            !element.closest("style, script, noscript, code, [data-testid=stIconMaterial], button[aria-label]")
            && !element.closest("[data-testid=InputInstructions]") && getComputedStyle(element).fontSize !== "0px"
        ) texts.push(node.data);
    }
    return texts.join(" ");
}"""


def english(page):
    return set(re.findall("[A-Za-z]{2,}", re.sub(FILES_AND_TITLES, "", page.evaluate(WORDS)))) - set(NAMES.split())


def press(page, key):
    page.get_by_role("button", name=t(key, "zh"), exact=True).click()


def test_the_pages_and_their_dialogs(page):
    page.goto("/?dataset=iris&epochs=5&lang=zh")
    expect(player(page)).to_contain_text("花萼长度")
    page.get_by_role("combobox").first.fill("无")
    expect(page.get_by_role("listbox")).to_have_text("没有匹配项")
    assert english(page) == set()
    page.keyboard.press("Escape")
    for name, button in (("step", "editor.open"), ("check", "files.open")):
        page.get_by_role("link", name=t(f"page.{name}", "zh"), exact=True).click()
        expect(page.locator(f".bp-{name}").first).to_be_visible()
        unfold(page, "files")
        press(page, button)
        expect(page.get_by_role("dialog").locator("input").first).to_be_attached()
        assert english(page) == set(), name
        page.get_by_role("button", name="关闭", exact=True).click()
    page.get_by_text(t("diagnose.page.code", "zh"), exact=True).click()
    page.get_by_test_id("stCode").hover()
    page.get_by_role("button", name="复制", exact=True).hover()
    expect(page.get_by_test_id("stTooltipContent")).to_have_text("复制")
    assert english(page) == set()
    page.get_by_role("link", name=t("page.compare", "zh"), exact=True).click()
    page.get_by_text(t("player.compare.add", "zh")).click()
    assert english(page) == set()
    set_display(page, "English")
    expect(page.get_by_test_id("stSkipToContent")).to_have_text("Skip to main content")


def test_a_wrong_address_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 768})
    page.goto("/nowhere?lang=zh")
    expect(page.get_by_role("dialog")).to_contain_text("找不到页面")
    assert english(page) == set()


def test_the_lessons(page):
    page.goto("/lessons?lang=zh")
    for number, lesson in enumerate(LESSONS):
        if number:
            press(page, "player.lesson.next")
        page.wait_for_selector(f".bp-lesson[data-lesson={lesson}]")
        assert english(page) == set(), lesson


def test_a_table_keeps_its_own_words_even_where_streamlit_has_the_same(page):
    rows = "Open,Close,类别\n" + "".join(f"{n % 7},{('Stop', 'Logo')[n % 2]},{'高低'[n % 2]}\n" for n in range(40))
    page.goto("/?dataset=xor&epochs=5&lang=zh")
    unfold(page, "files")
    press(page, "tables.open")
    dialog = page.get_by_role("dialog")
    for content, shown in ((b"1" * 21 * 2**20, "文件不能超过"), (rows.encode(), t("tables.use", "zh"))):
        dialog.locator("input[type=file]").set_input_files({"name": "表.csv", "mimeType": "", "buffer": content})
        expect(dialog).to_contain_text(shown)
    assert english(page) == {"Open", "Close", "Stop", "Logo"}
    press(page, "tables.use")
    expect(player(page)).to_contain_text("Open")
    press(page, "predict.open")
    expect(dialog.get_by_role("textbox", name="Open")).to_be_visible()
    dialog.get_by_role("combobox", name="Close").click()
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["Logo", "Stop"])
    assert english(page) == {"Open", "Close", "Stop", "Logo"}
