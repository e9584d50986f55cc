"""`bpviz.plot` and `Run.to_frame`, against numbers worked out here."""

import subprocess
import sys
from itertools import count

import numpy as np
import plotly.graph_objects as go
import pytest

import bpviz
from tests.driving import run_of
from tests.harness import ROOT

PLOTS = [getattr(bpviz.plot, name) for name in bpviz.plot.__all__]
MOONS = run_of(dataset="moons", epochs=30)


def recorded_run():
    x, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]]), np.array([[0], [1], [1], [1.0]])
    weights, bias, recorder = np.array([[0.1], [-0.2]]), np.zeros(1), bpviz.Recorder(x, y)
    for _ in range(20):
        recorder.log([weights, bias])
        output = 1 / (1 + np.exp(-x @ weights - bias))
        error = (y - output) * output * (1 - output)
        weights, bias = weights + x.T @ error, bias + error.sum(axis=0)
    return recorder.run


@pytest.mark.parametrize("plot", PLOTS, ids=lambda plot: plot.__name__)
def test_trained_loaded_and_recorded_runs_give_figures_with_titled_axes(plot, tmp_path):
    bpviz.save(MOONS, tmp_path / "run.npz")
    for run in (MOONS, bpviz.load(tmp_path / "run.npz"), recorded_run(), run_of(dataset="and", epochs=0)):
        if plot is bpviz.plot.hidden_space and not run.config.hidden:
            continue
        figure = plot(run)
        assert isinstance(figure, go.Figure)
        assert all([figure.layout.title.text, figure.layout.xaxis.title.text, figure.layout.yaxis.title.text])
        assert figure.to_json()


def test_cost_and_accuracy_have_every_epoch_of_both_sets_of_rows():
    for plot, scores in (
        (bpviz.plot.cost, [MOONS.cost, MOONS.held_cost]),
        (bpviz.plot.accuracy, [MOONS.accuracy, MOONS.held_accuracy]),
    ):
        traces = plot(MOONS).data
        assert [trace.name for trace in traces] == ["Training", "Held out"]
        assert [list(trace.y) for trace in traces] == [list(score) for score in scores]
        assert list(traces[0].x) == list(range(31))


def test_several_runs_have_a_line_each_under_names_that_stay_text():
    other = run_of(dataset="moons", epochs=12, rate=2)
    assert [trace.name for trace in bpviz.plot.accuracy([MOONS, other]).data] == ["Run 1", "Run 2"]
    first, second = bpviz.plot.cost({"<b>$a$</b> %{x}": MOONS, 0.1: other}).data
    assert (first.name, second.name) == ("&lt;b&gt;&#36;a&#36;&lt;/b&gt; &#37;{x}", "0.1")
    assert list(second.y) == list(other.cost)


@pytest.mark.parametrize("link", [{"dataset": "iris"}, {"dataset": "moons"}], ids=str)
def test_the_confusion_matrix_counts_actual_against_predicted(link):
    run = run_of(**link, epochs=9)
    data, net = run.data, run.network_at(4)
    for trace, x, y in zip(
        bpviz.plot.confusion(run, 4).data, (data.x, data.held_x), (data.y, data.held_y), strict=True
    ):
        counts = np.zeros((len(data.labels),) * 2)
        for target, output in zip(y, net.predict(x), strict=True):
            counts[tuple(one.argmax() if len(one) > 1 else int(one[0] >= 0.5) for one in (target, output))] += 1
        assert np.array_equal(trace.z, counts)


def test_the_decision_surface_is_the_output_over_the_data_s_own_units():
    run = run_of(dataset="moons", derived="square1", epochs=9)
    shade, _boundary, first_class, *_ = bpviz.plot.decision_surface(run, epoch=5).data
    x1, x2 = shade.x[20], shade.y[100]
    inputs = run.data.x_scaling.apply(np.array([[x1, x2, x1**2]]))
    assert shade.z[100][20] == pytest.approx(run.network_at(5).predict(inputs)[0, 0])
    assert list(first_class.x) == list(run.data.x_scaling.undo(run.data.x)[run.data.y[:, 0] == 0, 0])


def test_several_classes_get_regions_and_one_input_a_curve():
    blobs, sine = run_of(dataset="blobs", epochs=40), run_of(dataset="sine", epochs=5)
    regions = bpviz.plot.decision_surface(blobs).data[0]
    corner = blobs.data.x_scaling.apply(np.array([[regions.x[-1], regions.y[0]]]))
    assert regions.z[0][-1] == blobs.network_at(40).predict(corner).argmax()
    curve = bpviz.plot.decision_surface(sine).data[-1]
    outputs = sine.network_at(5).predict(sine.data.x_scaling.apply(np.array(curve.x)[:, None]))
    assert curve.y == pytest.approx(sine.data.y_scaling.undo(outputs)[:, 0])


def test_a_quantity_over_two_inputs_has_a_colour_scale_that_covers_it():
    x = np.random.default_rng(0).normal(size=(40, 2))
    data = bpviz.Dataset(x, 300 * x[:, 0], feature_names=["<i>a", "b"])
    run = bpviz.train(data, bpviz.Config(output="linear", epochs=3, method=bpviz.Descent(rate=0.001)))
    figure = bpviz.plot.decision_surface(run)
    assert figure.data[0].zmin <= data.y.min() < data.y.max() <= figure.data[0].zmax
    assert figure.layout.xaxis.title.text == "&lt;i&gt;a"


def test_a_run_with_another_activation_has_no_path_on_the_slice():
    runs = {"tanh": MOONS, "relu": run_of(dataset="moons", epochs=30, activation="relu")}
    runs["faster"] = run_of(dataset="moons", epochs=30, rate=1)
    figure = bpviz.plot.landscape(runs)
    assert [trace.name for trace in figure.data[1:]] == ["tanh", "faster"]
    assert "No path is drawn for relu" in figure.layout.title.subtitle.text


def test_the_3d_slice_has_the_path_end_on_the_run_s_last_cost():
    surface, path = bpviz.plot.landscape(MOONS, surface=True).data
    assert (surface.type, path.type) == ("surface", "scatter3d")
    assert path.z[-1] == pytest.approx(np.log10(MOONS.cost[-1]), abs=0.02 * np.ptp(surface.z))


def test_a_diverged_run_is_plotted():
    run = run_of(dataset="sine", activation="linear", rate=1.5, update="epoch", epochs=30)
    assert run.stop_reason == "diverged"
    assert bpviz.plot.cost(run).layout.yaxis.type == "log"
    for figure in (bpviz.plot.cost([run]), bpviz.plot.landscape(run), bpviz.plot.decision_surface(run)):
        assert figure.to_json()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: bpviz.plot.cost([]), "non-empty list or dict"),
        (lambda: bpviz.plot.cost(MOONS.cost), "non-empty list or dict"),
        (lambda: bpviz.plot.cost([MOONS, None]), "bpviz.Run"),
        (lambda: bpviz.plot.confusion([MOONS]), "bpviz.Run"),
        (lambda: bpviz.plot.confusion(MOONS, 31), "from 0 to 30"),
        (lambda: bpviz.plot.decision_surface(MOONS, "last"), "from 0 to 30"),
        (lambda: bpviz.plot.landscape(MOONS, surface="no"), "True / False"),
        (lambda: bpviz.plot.accuracy(run_of(dataset="sine", epochs=1)), "predicts a numeric target"),
        (lambda: bpviz.plot.accuracy([MOONS, run_of(dataset="sine", epochs=1)]), "predicts a numeric target"),
        (lambda: bpviz.plot.confusion(run_of(dataset="sine", epochs=1)), "predicts a numeric target"),
        (lambda: bpviz.plot.decision_surface(run_of(dataset="iris", epochs=1)), "one or two inputs"),
    ],
    ids=count(),
)
def test_a_bad_argument_is_named(call, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        call()


def test_the_frame_has_a_row_for_each_epoch_and_is_the_caller_s_own():
    frame = MOONS.to_frame()
    assert (frame.index.name, list(frame.columns)) == ("epoch", ["cost", "accuracy", "held_cost", "held_accuracy"])
    assert frame["held_cost"].tolist() == MOONS.held_cost.tolist()
    frame.loc[0, "cost"] = -1
    assert MOONS.cost[0] > 0
    assert run_of(dataset="sine", epochs=2).to_frame()["accuracy"].isna().all()


def test_importing_bpviz_and_writing_a_page_import_no_plotly():
    code = "import sys, bpviz; bpviz.to_html(bpviz.train(bpviz.load_dataset('and'), bpviz.Config(epochs=1)));"
    code += "print({'plotly', 'pandas'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"
