import base64
import csv
import gzip
import io
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bpviz
from bpviz.equations.display import Display
from bpviz.hosts.downloads import DOWNLOADS
from bpviz.hosts.offline.stored_responses import stored_responses
from bpviz.views.common.request import Request
from tests.driving import run_of
from tests.harness import ROOT
from tests.packets import unpack

NASTY = ['=1+1 "</script>', "a\n'''$x \\"]


def nasty_run():
    data = bpviz.Dataset([[0, 0], [1, 1]], [[0], [1]], feature_names=NASTY, labels=["@no", "<b>是</b>"])
    return bpviz.train(data, bpviz.Config(hidden=(), epochs=200))


def script_of(run, tmp_path):
    (tmp_path / "predict.py").write_text(bpviz.prediction_script(run, run.epochs), "utf-8")
    return runpy.run_path(tmp_path / "predict.py")


@pytest.mark.parametrize(
    "link",
    [
        {"dataset": "iris", "output": "softmax", "activation": "relu"},
        {"dataset": "iris", "method": "perceptron"},
        {"dataset": "sine", "biases": "absent"},
        {"dataset": "moons", "method": "rbf"},
        {"dataset": "spiral", "derived": "square1,square2,product,sine1,sine2"},
    ],
    ids=str,
)
def test_the_script_reproduces_the_network_in_the_datas_own_terms(link, tmp_path):
    run = run_of(**link, epochs=15)
    data, net, script = run.data, run.network_at(15), script_of(run, tmp_path)
    rows = data.x_scaling.undo(data.x)[:, : data.given_inputs].tolist()
    np.testing.assert_allclose(script["outputs"](rows), net.predict(data.x), atol=1e-12)
    if data.labels:
        truth = [data.labels[int(y[0]) if len(y) == 1 else y.argmax()] for y in data.y]
        assert np.mean(np.array(script["predict"](rows)) == truth) == run.accuracy[-1]
    else:
        np.testing.assert_allclose(script["predict"](rows), data.y_scaling.undo(net.predict(data.x))[:, 0], atol=1e-12)


def test_the_script_runs_alone_and_users_text_stays_text(tmp_path):
    assert [column[0] for column in script_of(nasty_run(), tmp_path)["COLUMNS"]] == NASTY
    printed = subprocess.check_output([sys.executable, "-I", "-X", "utf8", tmp_path / "predict.py", "1", "1"])
    assert printed.decode().strip() == "<b>是</b>"


def test_the_weights_file_has_every_digit_and_no_formula():
    run = nasty_run()
    rows = list(csv.DictReader(io.StringIO(bpviz.weights_csv(run, 9))))
    assert [float(row["value"]) for row in rows] == [*run.network_at(9).weights[0][:, 0], *run.network_at(9).biases[0]]
    assert (rows[0]["from_name"], rows[0]["to_name"]) == ("'" + NASTY[0], "<b>是</b>")


def test_the_curves_file_has_every_epoch_and_only_scores_that_apply():
    run = run_of(dataset="sine", epochs=7)
    header, *rows = csv.reader(io.StringIO(bpviz.curves_csv(run)))
    assert header == ["epoch", "cost", "held_cost"]
    assert [float(row[1]) for row in rows] == list(run.cost)


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_the_manuals_files_are_right_under_windows_defaults(encoding, tmp_path, monkeypatch):
    def write_text(path, text, given=encoding):
        with path.open("w", encoding=given, newline="\r\n") as file:
            file.write(text)

    data = bpviz.Dataset([[0, 0], [1, 1]], [[0], [1]], feature_names=["身高\\π", "é😀"], labels=["否", "是"])
    monkeypatch.setattr(bpviz, "load_dataset", lambda _: data)
    monkeypatch.setattr(Path, "write_text", write_text)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/files.md").read_text("utf-8"), re.DOTALL)[1], manual := {})
    run = manual["run"]
    assert Path("run.html").read_text("utf-8") == bpviz.to_html(run)
    assert [column[0] for column in runpy.run_path("predict.py")["COLUMNS"]] == list(data.feature_names)
    assert subprocess.check_output([sys.executable, "predict.py"], env=os.environ | {"PYTHONIOENCODING": encoding})
    assert Path("weights.csv").read_text("utf-8-sig").splitlines()[1].split(",")[-2] == "身高\\π"
    assert len(Path("curves.csv").read_text("utf-8-sig").splitlines()) == run.epochs + 2

    Path("curves.csv").write_text(bpviz.curves_csv(run))
    assert Path("curves.csv").read_bytes().startswith(b"epoch,cost,accuracy\r\n0,")


def test_chinese_names_can_be_written_in_gbk():
    assert "是".encode("gbk") in bpviz.weights_csv(nasty_run(), 1).encode("gbk")


def test_a_downloaded_table_is_marked_as_utf_8_and_a_downloaded_script_has_names_as_they_are():
    def download(kind):
        return DOWNLOADS["file"](Request(nasty_run(), {"kind": kind, "epoch": "1"})).decode()

    assert download("weights").startswith("\ufeffkind,")
    assert "是" in download("script")


def test_a_chinese_page_is_ascii_and_carries_its_notices():
    page = bpviz.to_html(run_of(mistake="sign_flipped", epochs=1), "zh")
    assert page.isascii()
    assert [name for name in ("plotly.js", "Permission is hereby granted", "MNIST") if name not in page] == []


def test_the_default_runs_page_is_small():
    assert len(bpviz.to_html(run_of()).encode()) < 5_000_000


def test_the_page_opens_at_the_nearest_moment_that_the_run_has():
    run = run_of(dataset="iris", epochs=3)
    packets = stored_responses(run, Display(), {"page": "step", "epoch": "99", "at": "1.5.2", "row": "drawing"})
    step = packets["step"].header
    assert (step["step"]["epoch"], step["step"]["update"], step["held"]) == (3, 1, [0, 5, 9])
    offered = packets["scene"].header["result"]["offered"]
    assert len(offered) == 8
    assert set(run.step_at(3, 1).rows[[0, 5, 9]]) <= set(offered)


def packets_of(page):
    packed = json.loads(re.search(r'id="bpviz-run">(.*?)</script>', page)[1])
    parts = (gzip.decompress(base64.b85decode(packed[name])) for name in packed if name not in ("modules", "plotly"))
    return [unpack(part, differenced=True)[1] for part in parts]


@pytest.mark.parametrize(("inputs", "outputs"), [(5, 1), (2, 2), (1, 3)])
@pytest.mark.parametrize("classes", [True, False])
@pytest.mark.parametrize("method", [bpviz.Descent(), bpviz.RadialBasis(3)], ids=["descent", "rbf"])
def test_the_page_holds_the_inputs_of_the_rows_that_it_shows_and_of_no_other(inputs, outputs, classes, method):
    random = np.random.RandomState(0)
    x, y = random.normal(size=(300, inputs)), random.uniform(size=(300, outputs))
    y = y if not classes else y.round() if outputs == 1 else np.eye(outputs)[y.argmax(axis=1)]
    packets = packets_of(bpviz.to_html(bpviz.train(bpviz.Dataset(x, y), bpviz.Config(epochs=2, method=method))))
    stored = np.concatenate([array.ravel() for arrays in packets for array in arrays.values()])
    held = [row for row in x if np.isclose(row[:, None], stored, rtol=4e-9, atol=0).any()]
    assert len(held) == (300 if (inputs, classes) == (2, True) else 8)
    arrays = packets[0]
    if classes and inputs != 2:  # a confusion matrix draws no row's class
        assert len(arrays["rows"]) == np.count_nonzero(arrays["examples"][0]) == 8
