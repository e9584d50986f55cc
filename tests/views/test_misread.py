import numpy as np
import pytest

import bpviz
from bpviz.views.common.results import Images, as_images
from tests.driving import run_of
from tests.exports.test_exports import packets_of


@pytest.mark.parametrize(
    ("link", "held", "cost"),
    [
        ({}, 0, 3.201210977),
        ({"data_seed": 3}, 0, 3.201210977),
        ({"test_share": 0.2}, 1000, 3.203253534),
        ({"test_share": 0.2, "data_seed": 3}, 1000, 3.203662962),
    ],
)
def test_links_keep_their_released_costs_and_misread_shows_held_out_digits_if_there_are_any(link, held, cost):
    run = run_of(dataset="digits", epochs=3, **link)
    data, net = run.data, run.network_at(3)
    assert (len(data.held_x), run.cost[-1]) == (held, pytest.approx(cost, rel=1e-7))
    frame = Images(data).frame(net, net.forward(data.x))
    accuracy = run.held_accuracy if held else run.accuracy
    assert frame["misreadCount"][0] == round((held or 5000) * (1 - accuracy[-1]))
    for number, actual, given in frame["misread"].tolist():
        x, y = data.row(number - 1)
        assert (number > len(data.x)) == bool(held)
        assert actual == y.argmax() != given == net.predict(x).argmax()


def test_the_exported_page_holds_no_misread_digit_but_those_that_it_shows():
    run = run_of(dataset="digits", epochs=2, test_share=0.2)
    packets = packets_of(bpviz.to_html(run))
    shown = np.concatenate([packet["misread"].reshape(-1, 3)[:, 0] for packet in packets[:2]]) - 1
    images = as_images(np.vstack([run.data.x, run.data.held_x]), run.data)
    frames = b"".join(array.tobytes() for packet in packets[:2] for array in packet.values())
    held = {row for row, image in enumerate(images) if image.tobytes() in frames}
    assert shown.min() >= 4000
    assert held - {0} == set(shown.tolist())  # row 0 is the one in the graph
