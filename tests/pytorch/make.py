"""Writes trained.json, the numbers that PyTorch gives. It needs PyTorch, and uses nothing of bpviz."""

import json
from itertools import pairwise
from pathlib import Path

import torch
from torch import nn

UNITS = {"sigmoid": nn.Sigmoid, "tanh": nn.Tanh, "relu": nn.ReLU, "leaky_relu": nn.LeakyReLU}
LOSSES = {
    ("sigmoid", "squared"): lambda z, y: ((z.sigmoid() - y) ** 2).sum() / 2,
    ("linear", "squared"): lambda z, y: ((z - y) ** 2).sum() / 2,
    ("sigmoid", "cross_entropy"): nn.BCEWithLogitsLoss(reduction="sum"),
    ("softmax", "cross_entropy"): nn.CrossEntropyLoss(reduction="sum"),
}
CASES = [
    ({"rate": 0.1, "momentum": 0.9, "batch_size": 1}, ["sigmoid"], "sigmoid", "squared", 0, 0),
    ({"rate": 0.05, "momentum": 0.8, "batch_size": 4}, ["leaky_relu", "tanh"], "softmax", "cross_entropy", 0.3, 0),
    ({"rate": 0.01, "momentum": 0.5, "batch_size": 4, "reduce": "sum"}, ["relu"], "linear", "squared", 0, 0.2),
    ({"rate": 0.01, "batch_size": 1}, ["tanh"], "sigmoid", "cross_entropy", 0, 0),
    ({"rate": 0.02, "batch_size": 4}, ["relu", "leaky_relu"], "softmax", "cross_entropy", 0.3, 0.1),
    ({"rate": 0.05, "batch_size": 10}, ["sigmoid", "tanh"], "linear", "squared", 0, 0),
]


def train(method, hidden, output, loss, l2, l1):
    x, y = torch.randn(10, 3), torch.eye(2)[torch.randint(2, (10,))]
    layers = [nn.Linear(*shape) for shape in pairwise([3, *[3] * len(hidden), 2])]
    model = nn.Sequential(*(part for n, name in enumerate(hidden) for part in (layers[n], UNITS[name]())), layers[-1])

    def numbers():
        return {"weights": [one.weight.T.tolist() for one in layers], "biases": [one.bias.tolist() for one in layers]}

    if "momentum" in method:
        optimiser = torch.optim.SGD(model.parameters(), method["rate"], method["momentum"])
    else:
        optimiser = torch.optim.Adam(model.parameters(), method["rate"])
    before = numbers()
    for _ in range(20):
        for rows, targets in zip(x.split(method["batch_size"]), y.split(method["batch_size"]), strict=True):
            penalty = sum(l2 / 2 * (one.weight**2).sum() + l1 * one.weight.abs().sum() for one in layers) / len(x)
            cost = LOSSES[output, loss](model(rows), targets) / len(rows) + penalty
            optimiser.zero_grad()
            (cost * len(rows) if method.get("reduce") == "sum" else cost).backward()
            optimiser.step()
    settings = {"method": method, "activation": hidden, "output": output, "loss": loss, "l2": l2, "l1": l1}
    return settings | {"x": x.tolist(), "y": y.tolist(), "before": before, "after": numbers()}


torch.set_default_dtype(torch.float64)
torch.manual_seed(0)
cases = [train(*case) for case in CASES]
Path(__file__).with_name("trained.json").write_text(json.dumps({"torch": torch.__version__, "cases": cases}) + "\n")
