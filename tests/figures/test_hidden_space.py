import numpy as np
import pytest
from sklearn.decomposition import PCA

import bpviz
from bpviz.equations.display import Display
from bpviz.figures.hidden_space import HiddenSpace
from bpviz.figures.options import Options
from bpviz.views.common.request import Request
from bpviz.views.common.results import Offer
from bpviz.views.train.view_frames import view_frames
from tests.driving import run_of

IRIS = run_of(dataset="iris", hidden=6, epochs=30)


def hidden_outputs(net, x):
    return 1 / (1 + np.exp(-(x @ net.weights[0] + net.biases[0])))


def test_two_units_are_the_axes_themselves():
    run = run_of(dataset="xor", hidden=2, epochs=600)
    grid, _boundary, first, _second = bpviz.plot.hidden_space(run, 300).data
    outputs = hidden_outputs(run.network_at(300), run.data.x[run.data.y[:, 0] == 0])
    assert np.c_[first.x, first.y] == pytest.approx(outputs)
    assert np.isfinite(grid.x).sum() > 200


def test_a_wider_layer_is_projected_onto_its_principal_directions_at_the_end():
    pca = PCA(2).fit(hidden_outputs(IRIS.network_at(30), IRIS.data.x))
    figures = [bpviz.plot.hidden_space(IRIS, epoch) for epoch in (0, 30)]
    for epoch, figure in zip((0, 30), figures, strict=True):
        expected = pca.transform(hidden_outputs(IRIS.network_at(epoch), IRIS.data.x[IRIS.data.y[:, 0] == 1]))
        assert np.abs(np.c_[figure.data[0].x, figure.data[0].y]) == pytest.approx(np.abs(expected))
    assert figures[0].layout.xaxis.range == figures[1].layout.xaxis.range
    assert f"({pca.explained_variance_ratio_.sum():.0%} of their variance)" in figures[0].layout.title.subtitle.text


@pytest.mark.parametrize(
    "link",
    [
        {"dataset": "moons"},
        {"dataset": "moons", "output": "linear", "rate": 0.05},
        {"dataset": "moons", "output": "tanh", "rate": 0.05},
        {"dataset": "blobs", "output": "softmax", "loss": "cross_entropy"},
    ],
    ids=str,
)
def test_the_class_changes_across_each_boundary(link):
    run = run_of(**link, hidden="5,2", epochs=40)
    net = run.network_at(40)
    output = bpviz.Network(net.weights[-1:], net.biases[-1:], output=net.output)
    segments = [one for one in HiddenSpace(run, 2, Options()).boundaries(net) if np.isfinite(one).all()]
    assert segments
    for start, end in (one.reshape(2, 2) for one in segments):
        step = 1e-6 * (end - start)[::-1] * [1, -1]
        for share in (0.05, 0.5, 0.95):
            scores = output.predict(start + share * (end - start) + [step, -step])
            classes = scores[:, 0] >= 0.5 if scores.shape[1] == 1 else scores.argmax(axis=1)
            assert classes[0] != classes[1]


def test_one_unit_is_plotted_against_the_target():
    run = run_of(dataset="sine", hidden=1, epochs=3)
    assert bpviz.plot.hidden_space(run).data[0].y == pytest.approx(run.data.y_scaling.undo(run.data.y)[:, 0])


def frames_of(run, offer=None, **query):
    query = {"view": "space", "layer": "1", "epochs": "7", **Display()._asdict(), **query}
    return view_frames(Request(run, query, offer=offer))


def test_the_player_s_places_are_the_figure_s_and_follow_a_dragged_weight():
    header, arrays = frames_of(IRIS, moved="6,2.5")
    parameters = IRIS.network_at(7).unroll()
    parameters[6] = 2.5
    expected = HiddenSpace(IRIS, 1, Options()).places(IRIS.start.roll(parameters), IRIS.data.x)
    (low, high), space = arrays["bounds"], header["space"]
    places = low + (arrays["frame.places"][0, :120] / space["steps"] - space["margin"]) * (high - low)
    assert places == pytest.approx(expected, abs=(high - low).max() / space["steps"])


def test_an_exported_page_places_only_the_rows_that_it_holds_anyway():
    _, arrays = frames_of(IRIS, Offer(8, (3,)))
    assert (len(arrays["rows"]), 3 in arrays["rows"], arrays["frame.places"].shape) == (8, True, (1, 8, 2))
