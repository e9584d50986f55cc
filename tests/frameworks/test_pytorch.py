"""Real PyTorch. This folder runs only when it is named, since the README's tests install neither PyTorch nor Octave."""

import pytest
import torch
from torch import nn
from torch.nn import functional

import bpviz


class Net(nn.Module):
    def __init__(self, skip=False):
        super().__init__()
        self.head, self.middle, self.body, self.skip = nn.Linear(6, 3), nn.Linear(6, 6), nn.Linear(4, 6), skip

    def forward(self, x):
        first = functional.leaky_relu(self.body(x))
        return self.head(torch.tanh(self.middle(first)) + self.skip * first)


def train(optimiser=lambda p: torch.optim.SGD(p, 0.1), model=None, mistake="", **stated):
    torch.manual_seed(0)
    x = torch.randn(50, 4)
    y, model = x[:, :3].argmax(1), model or Net()
    steps, recorder = optimiser(model.parameters()), bpviz.Recorder(x, y, **stated)
    model.body.requires_grad_(False) if mistake == "layer_never_moves" else None
    for _ in range(8):
        for rows in torch.randperm(50).split(16):
            xb, yb = x[rows], y[rows.sort().values if mistake == "rows_mismatched" else rows]
            recorder.log(model, xb, yb)
            steps.zero_grad() if mistake != "gradients_not_cleared" else None
            out = model(xb).softmax(1) if mistake in ("activation_twice", "logarithm_missing") else model(xb)
            (functional.nll_loss if mistake == "logarithm_missing" else functional.cross_entropy)(out, yb).backward()
            steps.step()
    recorder.log(model)
    return recorder, model, x


@pytest.mark.parametrize(
    ("optimiser", "words"),
    [
        (lambda p: torch.optim.SGD(p, 0.1), "gradient descent with learning rate 0.1."),
        (lambda p: torch.optim.SGD(p, 0.1, 0.9), "gradient descent with learning rate 0.1 and momentum 0.9"),
        (lambda p: torch.optim.SGD(p, 0.05, 0.8, weight_decay=0.01), "momentum 0.8, and weight decay 0.01"),
        (lambda p: torch.optim.SGD(p, 0.05, 0.9, nesterov=True), "rate 0.05 and Nesterov momentum 0.9"),
        (torch.optim.Adam, "Adam with learning rate 0.001"),
        (lambda p: torch.optim.Adam(p, 0.01, weight_decay=0.02), "Adam with learning rate 0.01, and weight decay 0.02"),
        (lambda p: torch.optim.AdamW(p, 0.01, weight_decay=0.1), "Adam with learning rate 0.01, and weight decay 0.1"),
        (torch.optim.RMSprop, "RMSProp with learning rate 0.01"),
        (torch.optim.Adagrad, "Adagrad with learning rate 0.01"),
    ],
    ids=range(9),
)
def test_each_optimiser_is_recognised_and_the_run_is_the_model(optimiser, words):
    recorder, model, x = train(optimiser)
    report = recorder.diagnose()
    assert report.ok, report
    assert words in " ".join(str(report).split())
    assert recorder.run.network_at(8).predict(x) == pytest.approx(model(x).softmax(1).detach().numpy(), abs=1e-5)


@pytest.mark.parametrize(
    "optimiser",
    [lambda p: torch.optim.SGD(p, 0.1), lambda p: torch.optim.SGD(p, 0.01, 0.9), torch.optim.Adam],
    ids=range(3),
)
@pytest.mark.parametrize(
    "mistake",
    ["gradients_not_cleared", "rows_mismatched", "layer_never_moves", "activation_twice", "logarithm_missing"],
)
def test_a_loops_mistakes_are_named(mistake, optimiser):
    assert train(optimiser, mistake=mistake, loss="cross_entropy")[0].diagnose().mistakes == (mistake,)


@pytest.mark.filterwarnings("ignore:Using a target size")
@pytest.mark.parametrize("flat", [False, True])
def test_flat_targets_are_named_only_where_they_are_broadcast(flat):
    torch.manual_seed(0)
    x, model = torch.randn(20, 2), nn.Sequential(nn.Linear(2, 5), nn.ReLU(inplace=True), nn.Linear(5, 1, bias=False))
    y, steps = x[:, 0] * x[:, 1], torch.optim.Adam(model.parameters(), 0.01)
    recorder = bpviz.Recorder(x, y)
    for _ in range(20):
        recorder.log(model)
        steps.zero_grad()
        nn.MSELoss()(model(x), y if flat else y[:, None]).backward()
        steps.step()
    report = recorder.diagnose()
    assert (report.ok, report.mistakes) == (not flat, ("targets_broadcast",) * flat)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (lambda: nn.Sequential(nn.Linear(4, 5), nn.BatchNorm1d(5), nn.Linear(5, 3)), r"1 \(BatchNorm1d\)"),
        (lambda: nn.Sequential(nn.Conv1d(1, 1, 2), nn.Linear(3, 3)), "Conv1d"),
        (lambda: nn.Sequential(nn.Linear(4, 5), nn.GELU(), nn.Linear(5, 3)), "GELU"),
        (lambda: nn.Sequential(nn.Linear(4, 5), nn.LeakyReLU(0.2), nn.Linear(5, 3)), "negative_slope=0.2"),
        (lambda: Net(skip=True), "middle"),
    ],
    ids=range(5),
)
def test_what_we_cannot_represent_is_refused_by_its_layer(model, name):
    with pytest.raises(bpviz.InputError, match=name):
        train(model=model())


def test_dropout_plays_but_gets_no_verdict_and_logging_changes_nothing():
    recorder, model, _ = train(model=nn.Sequential(nn.Linear(4, 9), nn.ReLU(), nn.Dropout(0.5), nn.Linear(9, 3)))
    assert "dropout makes each update random" in " ".join(str(recorder.diagnose()).split())
    assert (recorder.run.epochs, model[2].training, len(model[0]._forward_hooks)) == (8, True, 0)


@pytest.mark.parametrize("factor", [1, 2])
def test_a_gradient_function_on_tensors(factor):
    torch.manual_seed(0)
    params = {
        name: torch.randn(*shape, requires_grad=True)
        for name, shape in {"W1": (4, 5), "b1": (5,), "W2": (5, 3)}.items()
    }

    def fn(p, x, y):
        loss = functional.cross_entropy(torch.relu(x @ p["W1"] + p["b1"]) @ p["W2"], y)
        loss.backward()
        return loss, {name: (factor if name == "W1" else 1) * tensor.grad for name, tensor in p.items()}

    report = bpviz.diagnose(fn, params, torch.randn(12, 4), torch.arange(12) % 3)
    assert (report.ok, report.wrong) == (factor == 1, ("W1",) * (factor - 1))
    assert report.mistakes == ("constant_factor",) * (factor - 1)
