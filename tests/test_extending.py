"""The manual's recipes for a chart, a setting, a page, a method and an activation, tried on a copy of bpviz."""

import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.charts import drawn, traces_of
from tests.driving import download, open_trained, player, press, type_into
from tests.harness import ROOT, open_page, start_server

WORDS = """
setting.method.rmsprop = "RMSProp"
say.rmsprop = "v is a mean of the squared gradient."
table.rule.rmsprop = "RMSProp."
say.softplus = "It is bent."
table.kind.softplus = "softplus"
"""
USE = """
import numpy as np, bpviz
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.runs.trainer import Trainer
from bpviz.equations.display import Display
from bpviz.views.step import Position, step_packet
from tests.equations.reading import assert_holds
from tests.training import begin

link = {"dataset": "xor", "method": "rmsprop", "memory": "0.5", "activation": "softplus", "update": "epoch"}
link["rate"] = "0.01"
experiment = Experiment(link)
data, config = experiment.data(), experiment.config
trainer = begin(data, config, budget=3000)
trainer.advance(40)
run = bpviz.Run(trainer.recording, 37)
assert run.recording.history.stride > 4
bpviz.save(run, "run.npz")
upload = UploadedRun(bpviz.load("run.npz"))
loaded = Experiment(upload.settings)
assert loaded.config.method == config.method
opened = loaded.recording()
Trainer(opened).advance(40)

net, v = run.start, 0
for epoch in range(1, 41):
    gradient = bpviz.cost_and_gradient(net, data)[1]
    v = 0.5 * v + 0.5 * gradient**2
    net = net.roll(net.parameters - 0.01 * gradient / (np.sqrt(v) + 1e-8))
    for recording in (run.recording, opened):
        assert np.array_equal(recording.replay(epoch).after.parameters, net.parameters)

for notation in ("han-kamber", "ng"):
    step = step_packet(run, Position(19, 0, -1), Display("en", notation), 4, False).header["step"]
    parts = next(part for part in step.values() if isinstance(part, list) and "equations" in part[0])
    equations = [one for part in parts for one in part["equations"]]
    for equation in equations:
        assert_holds(equation)
    assert any(one["left"].startswith("v′") for one in equations)
    assert "v = self.memory" in str(parts)

net = run.network_at(30)
assert bpviz.check_gradient(net, data).ok
assert "<html" in bpviz.to_html(run)
exec(bpviz.prediction_script(run, 30), script := {"__name__": "script"})
assert np.allclose(script["outputs"](data.x), net.predict(data.x))
"""
USE_SETTING = """
import numpy as np, pytest, bpviz
from bpviz.equations.display import Display
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.settings import SETTINGS
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.views.common.controls import control_of

experiment = Experiment({"dataset": "xor", "init_scale": "3", "epochs": "2"})
assert experiment.link()["init_scale"] == "3"
assert "init_scale" not in Experiment({"dataset": "xor"}).link()
assert control_of(SETTINGS["init_scale"], "3", Display()).label == "Weight scale"

run, plain = (bpviz.train(one.data(), one.config) for one in (experiment, Experiment({"dataset": "xor"})))
assert np.array_equal(run.start.weights[0], 3 * plain.start.weights[0])
assert np.array_equal(run.start.biases[0], plain.start.biases[0])
for refused in (lambda: bpviz.Config(init_scale=-1), lambda: Experiment({"init_scale": "x"})):
    with pytest.raises(bpviz.InputError, match="Weight scale.* 0 to 100"):
        refused()

bpviz.save(run, "run.npz")
upload = UploadedRun(bpviz.load("run.npz"))
assert upload.recording.config.init_scale == 3
assert Experiment(upload.settings | {"init": "scaled"}).config.init_scale == 3
assert bpviz.load("tests/saved/v1-descent.npz").config.init_scale == 1
"""
USE_ROW = """
from bpviz.experiments.forks import Fork, read_changes

assert SETTINGS["init_scale"].group == "network"
assert Experiment({"init": "zeros", "init_scale": "3"}).config.init_scale == 1
fork = Fork(experiment, 2, read_changes("init_scale:5")[0])
assert (fork.restarts, fork.config.init_scale) == (True, 5)
"""


def examples(heading):
    section = (ROOT / "docs/architecture.md").read_text("utf-8").partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"```(?:py|js)\n(.*?)```", section, re.DOTALL)


def replace_in(file, old, new):
    text = file.read_text("utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), "utf-8")


def assert_runs(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=False)
    assert (done.stderr, done.returncode) == ("", 0)


@pytest.fixture
def append(tmp_path):
    """Adds text to a file in a copy of the package."""
    package = shutil.copytree(ROOT / "bpviz", tmp_path / "bpviz")
    shutil.copytree(ROOT / "tests", tmp_path / "tests")

    def append(name, text):
        with (package / name).open("a", encoding="utf-8") as file:
            file.write(text)

    return append


def test_one_function_and_one_line_add_a_chart(append, tmp_path, browser):
    function, line = examples("Adding a chart")
    append("figures/scores.py", function)
    charts = tmp_path / "bpviz/views/train/charts.py"
    charts.write_text(charts.read_text("utf-8").replace("TRAIN_CHARTS = {", "TRAIN_CHARTS = {" + line), "utf-8")
    append("text/en/added.toml", 'chart.gap.title = "Gap"')
    with start_server(cwd=tmp_path) as url, open_page(browser, url) as page:
        run = open_trained(page, epochs=9)
        press(page, "Gap")
        assert traces_of(drawn(page, "gap"))[0]["y"] == list(run.held_cost - run.cost)
        page.goto(download(page, "run.html", tmp_path).as_uri())
        assert len(traces_of(drawn(page, "gap"))[0]["y"]) == 10


@pytest.mark.usefixtures("append")
def test_one_field_adds_a_setting_and_one_row_places_its_control(tmp_path):
    field, use, row = examples("Adding a setting")
    config, after_fields = tmp_path / "bpviz/runs/config.py", "\n    def __post_init__"
    replace_in(config, after_fields, field + after_fields)
    replace_in(config, "        return self.method.initial_network(design, data.x)\n", use)
    words = '[setting]\ninit_scale.label = "Weight scale"\ninit_scale.help = "Multiplies the initial weights."\n'
    replace_in(tmp_path / "bpviz/text/en/settings.toml", "[setting]\n", words)
    assert_runs(USE_SETTING + 'assert SETTINGS["init_scale"].group == "training"', tmp_path)
    next_row = '_of_config("seed"'
    replace_in(tmp_path / "bpviz/experiments/settings.py", next_row, f"{row}, {next_row}")
    assert_runs(USE_SETTING + USE_ROW, tmp_path)


def test_a_module_and_a_view_add_a_page(append, tmp_path, browser):
    module, view = examples("Adding a page")
    append("views/size.py", module)
    replace_in(tmp_path / "bpviz/views/pages.py", "PAGES = {", "from bpviz.views import size\nPAGES = {")
    replace_in(tmp_path / "bpviz/views/pages.py", "check.PAGE}", 'check.PAGE, "size": size.PAGE}')
    append("player/pages/size.js", view)
    append("player/pages/page.js", 'import { SizeView } from "./size.js";')
    line = 'else if (scene.view === "size") player.show(SizeView, scene, source);\n  else player'
    replace_in(tmp_path / "bpviz/player/pages/page.js", "else player", line)
    append("text/en/added.toml", 'page.size = "Size"\nplayer.parameters = "{count} parameters"')
    with start_server(cwd=tmp_path) as url, open_page(browser, url) as page:
        open_trained(page, dataset="xor", hidden=2, epochs=3)
        page.get_by_role("link", name="Size").click()
        expect(player(page)).to_have_text("9 parameters")
        type_into(page, "Hidden layers", 3)
        expect(player(page)).to_have_text("13 parameters")
        page.reload()
        expect(player(page)).to_have_text("13 parameters")


def test_one_file_adds_a_method_with_a_state_and_one_entry_adds_an_activation(append, tmp_path):
    (method,), (activation,) = examples("Adding a method"), examples("Adding an activation")
    append("engine/methods/rmsprop.py", method)
    append("engine/activations.py", activation)
    append("text/en/added.toml", WORDS)
    append("experiments/presets.py", 'METHOD_PRESETS["rmsprop"] = {}')
    append("experiments/settings.py", "from bpviz.engine.methods.rmsprop import MEMORY\n")
    append("experiments/settings.py", 'SETTINGS["memory"] = _of_method(MEMORY, "training", "0.9")')
    assert_runs(USE, tmp_path)
