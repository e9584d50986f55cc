"""Rows are recognised as images by their values, whoever made them."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

import bpviz

with (files("bpviz.data") / "files" / "digits.npz").open("rb") as file, np.load(file) as stored:
    MNIST, LABELS = stored["images"].reshape(-1, 784)[::10].astype(float), stored["labels"][::10]
RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("scaled", [lambda x: x, lambda x: x / 255, lambda x: (x / 255 - 0.13) / 0.31], ids=range(3))
def test_mnist_is_drawn_line_by_line_at_any_scale(scaled):
    data = bpviz.Dataset(scaled(MNIST), np.eye(10)[LABELS])
    assert data.images.brightness(data.x[:2]) == pytest.approx(MNIST[:2].reshape(2, 28, 28) / 255)


def test_the_course_s_digits_are_upright_without_being_declared():
    built_in = bpviz.load_dataset("digits")
    assert np.array_equal(bpviz.Dataset(built_in.x, built_in.y).images.places, built_in.images.places)


def test_a_table_that_lost_its_blank_pixels_keeps_the_others_in_place(tmp_path):
    digits = load_digits()
    table = pd.DataFrame(digits.data, columns=[f"pixel{n}" for n in range(64)]).assign(label=digits.target)
    table.to_csv(tmp_path / "digits.csv", index=False)
    data = bpviz.read_table(tmp_path / "digits.csv", test_share=0)
    assert data.x.shape[1] < 64
    assert data.images.brightness(data.x_scaling.undo(data.x[:3])) == pytest.approx(digits.images[:3] / 16)


@pytest.mark.parametrize(
    "x",
    [
        RANDOM.normal(size=(200, 64)),
        RANDOM.normal(size=(200, 100)).cumsum(axis=1),
        RANDOM.normal(size=(200, 1)) + 0.3 * RANDOM.normal(size=(200, 81)),
        MNIST[:200, RANDOM.permutation(784)],
        np.ones((200, 64)),
    ],
    ids=["noise", "time series", "one common factor", "shuffled pixels", "constant"],
)
def test_other_rows_are_no_images(x):
    assert bpviz.Dataset(x, np.arange(200) % 2).images is None


def test_a_unit_s_picture_has_each_weight_at_its_pixel():
    run = bpviz.train(bpviz.Dataset(MNIST / 255, np.eye(10)[LABELS]), bpviz.Config(hidden=(3,), epochs=0))
    pictures = np.array(bpviz.plot.weights(run).data[0].z)
    assert np.array_equal(pictures[:28, 29:57], run.start.weights[0][:, 1].reshape(28, 28))
