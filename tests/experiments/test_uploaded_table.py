import numpy as np
import pytest

import bpviz
from bpviz.data.tables.options import Reading
from bpviz.data.tables.plan import make_plan
from bpviz.data.tables.table import Table
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.uploaded_table import UploadedTable, suggested_settings
from bpviz.health.findings import findings
from bpviz.hosts.streamlit.kept_state import KeptState

TARGETS = {
    "two classes": lambda x: x[:, 0] * x[:, 1] > 0,
    "many classes": lambda x: np.digitize(x[:, 0], [-1, 0, 1]) * 3 + np.digitize(x[:, 1], [-0.5, 0.5]),
    "quantity": lambda x: 100 * x[:, 0] + 30 * x[:, 1] ** 2,
}


def trained_as_suggested(rows):
    table = Table("".join(rows).encode(), Reading())
    upload = UploadedTable(table, make_plan(table), {})
    given = upload.settings
    experiment = Experiment(given | suggested_settings(Experiment(given).data()))
    return bpviz.train(experiment.data(), experiment.config)


def test_a_small_noisy_table_of_two_inputs_is_learned_steadily():
    stream = np.random.RandomState(0)
    x = stream.uniform(-1, 1, size=(120, 2))
    inside = np.hypot(*x.T) + stream.normal(0, 0.15, len(x)) < 0.8
    run = trained_as_suggested(f"{a},{b},{int(y)}\n" for (a, b), y in zip(x, inside, strict=True))
    assert run.accuracy[-1] > 0.8
    assert "oscillating" not in [finding.name for finding in findings(run)]


@pytest.mark.parametrize("kind", TARGETS)
def test_the_suggested_settings_learn(kind):
    x = np.random.RandomState(0).normal(size=(600, 3))
    run = trained_as_suggested(f"{a},{b},{c},{y}\n" for (a, b, c), y in zip(x, TARGETS[kind](x), strict=True))
    assert run.held_cost[-1] < run.held_cost[0] / 4
    assert kind == "quantity" or run.held_accuracy[-1] > 0.85


def test_trying_another_method_and_coming_back_keeps_the_tables_settings():
    state = KeptState()
    file = state.uploads.add_file("".join(f"{n % 7},{n % 5},{'abc'[n % 3]}\n" for n in range(30)).encode())
    settings = {"hidden": "8", "output": "softmax", "loss": "cross_entropy"}
    recipe = {"file": file, "name": "", "answers": {"header": False}, "choices": {}, "settings": settings}
    state.use_upload(state.uploads.make(recipe), {})
    before = state.experiment.texts
    for method in ("perceptron", "descent"):
        state.change({"method": method})
        assert state.experiment.texts["method"] == method
    assert state.experiment.texts == before
