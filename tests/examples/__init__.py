"""Worked examples with their authors' printed numbers. Each file credits its `source`; its `note` gives the catches."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

import bpviz


def load_example(name):
    """The example's starting network, its data, and its published numbers as they were printed."""
    example = json.loads(Path(__file__).with_name(f"{name}.json").read_text("utf-8"))
    net = bpviz.Network(example["weights"], example["biases"])
    return net, bpviz.Dataset(example["x"], example["target"]), example["published"]


def printed(text, units=0.5):
    """Equal to any number within that many units of the last printed digit."""
    return pytest.approx(float(text), rel=0, abs=units * 10.0 ** Decimal(text).as_tuple().exponent)
