"""The main paths in Firefox and WebKit, on the dashboard and on the static site."""

from urllib.parse import urlencode

import numpy as np
import pytest
from selenium.webdriver import Keys

import bpviz
from bpviz.engine.one_weight import moved
from tests.driving import run_of
from tests.harness import serve_folder
from tests.webdriver import BROWSERS, open_window

pytestmark = pytest.mark.parametrize("engine", BROWSERS)
XOR = {"dataset": "xor", "hidden": 2, "epochs": 400}
W35 = 7  # its place among the parameters


@pytest.fixture(params=["server", "site"])
def host(request):
    return request.getfixturevalue(request.param).rstrip("/")


def arrive(window, host, **link):
    window.load(f"{host}/?{urlencode(link)}")
    window.find("[data-complete=true]")
    return run_of(**link)


def epoch_of(window):
    return int(window.run("return document.querySelector('[data-epoch]').dataset.epoch"))


def expect_network(window, run, net, row=0):
    window.expect(lambda: window.numbers("[data-score=cost]"), [pytest.approx(run.objective.cost(net), rel=6e-4)])
    output = pytest.approx(net.predict(run.data.x)[row], abs=6e-4)
    window.expect(lambda: window.numbers("[data-value=outputs]")[-1:], output)


def on_edge(window, source, unit):
    """The middle of an edge into a unit without a picture."""
    return np.mean([window.middle(f"[data-unit='{name}'] circle") for name in (source, unit)], axis=0)


def point_at_everything(window, run, row):
    """A point of the plane, the cost curve, the timeline and an edge, which is then dragged."""
    _, top, _, height, _ = window.box(".bp-train")
    assert 0 <= window.run("return innerHeight") - (top + height) <= 30
    left, top, width, height, zoom = window.box(".bp-plane")
    x, y = (1 + 4 * run.data.x[row]) / 6
    side = min(width - 60 * zoom, height - 36 * zoom)  # of the square, in the middle of the room inside the margins
    window.stroke((left + 20 * zoom + width / 2 + side * (x - 0.5), top - 14 * zoom + height / 2 + side * (0.5 - y)))
    window.find(f"[data-row='{row}']")
    left, top, width, height, _ = window.box(".bp-curves .nsewdrag")
    window.stroke((left + width / 4, top + height / 2))
    window.expect(lambda: epoch_of(window), pytest.approx(100, abs=4))
    left, top, width, height, _ = window.box(".bp-scrub")
    window.stroke((left + width / 2, top + height / 2), (left + width * 0.75, top + height / 2))
    window.expect(lambda: epoch_of(window), pytest.approx(305, abs=15))
    net = run.network_at(epoch_of(window))
    expect_network(window, run, net, row)

    window.stroke(on_edge(window, 3, 5))
    window.reads(".bp-values", "w35")
    assert window.numbers(".bp-values output")[0] == pytest.approx(net.parameters[W35], rel=1e-5)
    start = on_edge(window, 3, 5)
    window.stroke(start, start - (0, 30), start - (0, 60))
    value = float(window.find(".bp-move input").get_property("value"))
    assert value > net.parameters[W35] + 1
    expect_network(window, run, moved(net, (W35, value)), row)
    window.press("Put back")
    expect_network(window, run, net, row)
    window.press("Close")


def test_train_at_every_zoom(engine, host, tmp_path):
    with open_window(engine, tmp_path / "log") as window:
        arrive(window, host, **XOR)
        window.find(".bp-curves .js-line")
        window.press("Play")
        window.until(lambda: epoch_of(window) > 5)
        window.keys(Keys.SPACE)
        window.find("button", "Play")
        epoch = epoch_of(window)
        window.keys(Keys.LEFT)
        window.expect(lambda: epoch_of(window), epoch - 1)

        window.type_into("Learning rate", 2)
        window.find("[data-epoch='0'][data-complete=true]")
        run = run_of(**XOR, rate=2)
        point_at_everything(window, run, 3)
        window.resize(2100, 1190)
        window.expect(lambda: window.box(".bp-plane")[4], pytest.approx(1.4))
        point_at_everything(window, run, 1)
        window.resize(1366, 768)
        window.press("Present")
        window.expect(lambda: window.box(".bp-plane")[4], pytest.approx(1.25))
        point_at_everything(window, run, 2)
        window.press("Present")
        window.expect(lambda: window.box(".bp-plane")[4], 1)

        epoch = epoch_of(window)
        window.press("Copy link")
        window.reads(".bp-copied", "Copied.")
        assert f"epoch={epoch}" in window.find(".bp-copied input").get_property("value")
        window.load()
        expect_network(window, run, run.network_at(epoch), 2)


def test_the_other_pages_in_the_dark(engine, host, tmp_path):
    with open_window(engine, tmp_path / "log", dark=True) as window:
        run = arrive(window, host, **XOR, epoch=7)
        assert window.find(".bp-card").value_of_css_property("background-color") == "rgb(16, 20, 27)"
        assert "gradient" in window.find(".bp-scrub").value_of_css_property("background-image")
        window.press("Step inside")
        window.press("Update")
        new = run.step_at(7, 0).after.parameters[W35]
        window.expect(lambda: window.numbers("[data-key=w35]"), [pytest.approx(new, abs=5e-5)])

        window.press("Compare")
        window.press("Update modes")
        window.find(".contourlayer .contour")
        window.reads(".bp-outcomes", f"{run_of(**XOR, update='epoch').cost[-1]:.4g}")

        window.press("Check")
        window.find(".bp-verdict")
        window.type_into("Go to epoch", 120)
        check = bpviz.check_gradient(run.network_at(120), run.data, run.config.loss)
        window.expect(lambda: window.numbers(".bp-entries td:nth-child(3)"), pytest.approx(check.backprop, rel=1e-6))
        window.reads(".bp-verdict", "Backprop agrees")

        window.press("My work by hand")
        window.type_into("Problem", "Ada")
        window.until(lambda: "sheet=Ada" in window.driver.current_url)
        window.type_into("O₅", f"{bpviz.worksheet('Ada').run.step_at(1).outputs[-1][0, 0]:.4f}")
        window.find(".bp-by-hand[data-ok=true]")

        window.press("Lessons")
        start = on_edge(window, 1, 2)  # this graph has a zoom of its own
        window.stroke(start, start - (0, 100), start - (0, 267))
        window.reads(".bp-lines", "2 × 2.5 = 5")
        assert window.run("return String(getSelection())") == ""
        window.click(".bp-contents summary")
        window.click(".bp-contents button", "The bias and the sigmoid")
        above, below = (window.box(f".bp-prose mfrac > :nth-child({n})") for n in (1, 2))
        assert above[1] + above[3] <= below[1]


def test_the_digits(engine, host, tmp_path):
    with open_window(engine, tmp_path / "log") as window:
        run = arrive(window, host, dataset="digits", method="adam", rate=0.01, epochs=2, epoch=2)
        cells = [window.box(f".bp-confusion tr:nth-child({row}) td {part}") for row in (3, 12) for part in ("", "*")]
        assert np.array(cells)[:, 3] == pytest.approx(cells[0][3], abs=1.5)
        window.click(".bp-confusion tr:last-child td:last-child")
        window.find(".bp-confusion tr:last-child td:last-child .bp-chosen")
        x, y = run.data.row(int(window.find("[data-row]").get_attribute("data-row")))
        outputs = run.network_at(2).predict(x)
        assert (outputs.argmax(), y.argmax()) == (9, 9)
        window.expect(lambda: window.numbers("[data-value=spelled-outputs]"), pytest.approx(outputs.ravel(), abs=6e-3))

        window.press("Present")
        window.expect(lambda: window.box(".bp-result")[4], pytest.approx(1.25))
        window.press("Draw")
        corner = window.box(".bp-pad")[:2]
        window.stroke(*np.add(corner, [(20, 20), (45, 20), (70, 20), (55, 55), (40, 90)]))
        window.reads(".bp-result", "Read as 7")
        ink = "const [pad] = arguments; return pad.getContext('2d').getImageData(45, 20, 1, 1).data[3]"
        assert window.run(ink, window.find(".bp-pad canvas")) == 255


def test_an_uncaught_error_fails_a_visit(engine, tmp_path):
    page = """<button onclick="Promise.reject(Error('promised')); setTimeout(() => (id = 'done'), 100);
        throw Error('thrown')">Fail</button>"""
    (tmp_path / "index.html").write_text(page)

    def visit(url):
        with open_window(engine, tmp_path / "log") as window:
            window.load(url)
            window.press("Fail")
            window.find("#done")
            window.load()

    with serve_folder(tmp_path) as url, pytest.raises(AssertionError, match=r"thrown.*promised"):
        visit(url)
