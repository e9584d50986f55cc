"""How often one press on Train's advice mends a failing run: `python -m benchmarks.advice --seed 0`.

A run is a data set and a method with up to three of the slips below, drawn from the seed. It is kept if it fails: it
diverges, or ends above half the cost of guessing the mean target. The findings have no say in that.
With `--modern`, each run starts from one of the slips of today's training, and has at most two others.
"""

import argparse
import random
import statistics
from itertools import count, cycle, islice
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

import bpviz
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.settings import SETTINGS
from bpviz.service.service import Service
from tests.packets import unpack

METHODS = ("descent", "cg", "descent", "annealing", "descent", "rbf", "descent", "lbfgs", "descent", "perceptron")
DATA = (
    *(f"dataset={name}" for name in ("xor", "xor", "circle", "circle", "moons", "spiral", "blobs", "sine", "iris")),
    "dataset=digits",
    "dataset=points points=-1,-1,0;1,1,0;-1,1,1;1,-1,1;0.5,0.6,0;-0.6,0.4,1;-0.4,-0.7,0;0.7,-0.5,1",
    "dataset=typed x=0,0,0;0,0,1;0,1,0;0,1,1;1,0,0;1,0,1;1,1,0;1,1,1 y=0;1;1;0;1;0;0;1",
    "dataset=typed x=25,30000;47,82000;35,41000;52,110000;23,28000;40,76000 y=0;1;0;1;0;1",
    "dataset=typed x=1;2;3;4;5 y=3;5;7;9;11",
    "dataset=typed x=0,0;0,1;1,0;1,1 y=0;1;1;0 init=typed w=0.5,0.5;0.5,0.5|0.5;0.5",
)
SLIPS = {
    "rate": ("0.0001", "0.001", "0.01", "10", "30", "100", "1000"),
    "hidden": ("", "1", "2", "1,1", "4,4,4,4,4", "8,8,8,8,8,8"),
    "activation": ("linear", "relu"),
    "init": ("zeros", "epsilon epsilon=0.001", "epsilon epsilon=20", "epsilon epsilon=100"),
    "l2": ("0.01", "0.1", "1", "10", "100"),
    "epochs": ("3", "10", "30"),
    "update": ("epoch", "epoch reduce=sum", "case"),
    "output": ("linear",),
    "biases": ("absent", "frozen"),
    "scale": ("off",),
    "stop_change": ("0.01", "0.1"),
    "stop_error": ("0.5", "0.9"),
    "mistake": ("sign_flipped",),
    "temperature": ("0.1", "1", "100"),
    "cooling": ("1",),
    "jump": ("0.001", "0.01", "50"),
    "moves": ("1", "3"),
    "width": ("0.01", "0.05", "10", "100"),
    "centers": ("1", "2", "3"),
}
MODERN_METHODS = ("descent", "adam", "descent", "adam", "descent", "rbf")
_DEEP = "hidden=8,8,8,8,8,8"
MODERN_SLIPS = (
    *(f"momentum={share}" for share in (0.9, 0.99, 0.999)),
    *(f"dropout={share}" for share in (0.2, 0.5, 0.9)),
    *(f"l1={size}" for size in (0.1, 1, 100)),
    *(f"rate={rate} init=xavier" for rate in (0.00001, 1, 30)),
    f"init=xavier activation=relu {_DEEP}",
    f"init=he activation=leaky_relu {_DEEP}",
    f"activation=leaky_relu init=epsilon epsilon=0.1 {_DEEP}",
    "activation=tanh,relu hidden=4,2",
    "activation=sigmoid,sigmoid,sigmoid,sigmoid,tanh hidden=4,4,4,4,4",
    *(f"centers={counts}" for counts in ("12,6", "12,1", "12,6 width=0.1", "12,6,3 width=5")),
)


def settings_of(link):
    return dict(pair.split("=") for pair in link.split())


def trained(settings):
    experiment = Experiment(settings)
    return bpviz.train(experiment.data(), experiment.config, experiment.start)


def plain_cost(run, loss, outputs=None):
    """The last training cost by a given loss, with no penalty. It shares no code with the advice."""
    if outputs is None and run.stop_reason == "diverged":
        return np.inf
    y, o = run.data.y, run.network_at(run.epochs).predict(run.data.x) if outputs is None else outputs
    if loss == "squared":
        return 0.5 * ((y - o) ** 2).sum() / len(y)
    others = 0 if run.config.output == "softmax" else (1 - y) * np.log(np.maximum(1 - o, 1e-300))
    return -(y * np.log(np.maximum(o, 1e-300)) + others).sum() / len(y)


def guessing(run):
    return plain_cost(run, run.config.loss, run.data.y.mean(axis=0))


def failing_runs(seed, modern=False):
    """Endless links, by each method in turn. A data set gets many draws, or those that fail untouched would prevail."""
    rng, seen = random.Random(seed), set()
    for method in cycle(MODERN_METHODS if modern else METHODS):
        for draw in count():
            if draw % 20 == 0:
                data = rng.choice(DATA)
            link = f"{data} method={method} seed={rng.randrange(10)}"
            try:
                texts = Experiment(settings_of(link)).texts
                names = [name for name in SLIPS if SETTINGS[name].applies(texts)]
                names += ["rate", "rate"] * ("rate" in names) + ["hidden"] * ("hidden" in names)  # the first touched
                if modern:
                    slip = rng.choice([one for one in MODERN_SLIPS if SETTINGS[one.split("=")[0]].applies(texts)])
                    link, names = f"{link} {slip}", [name for name in names if name not in settings_of(slip)]
                slips = rng.choice([0, 0, 1, 2] if modern else [0, 1, 1, 1, 1, 2, 2, 3])
                for name in dict.fromkeys(rng.sample(names, slips)):
                    link += f" {name}={rng.choice(SLIPS[name])}"
                run = trained(settings_of(link))
            except bpviz.InputError:
                continue
            if link not in seen and plain_cost(run, run.config.loss) > 0.5 * guessing(run):
                seen.add(link)
                yield link
                break


def advice_for(settings, epoch=None, lang="en"):
    """The last answer to the player's question, and the processor time of each piece."""
    service, experiment, pieces = Service(), Experiment(settings), []
    token, limit = service.open(experiment), experiment.config.epochs
    run = service.train(token, limit if epoch is None else epoch, np.inf)
    query = {"lang": lang, "notation": "ng", "trained": str(run.epochs)}
    while True:
        began = process_time()
        answer = unpack(service.respond(token, limit, "advice", query | {"done": str(len(pieces))}))[0]
        pieces.append(process_time() - began)
        if answer["finished"]:
            return answer, pieces


def press(link):
    """The cost before, that of guessing, and the cost after taking the offer, which is trained anew for this."""
    settings = settings_of(link)
    run, (answer, pieces) = trained(settings), advice_for(settings)
    after = trained(Experiment(settings).texts | answer["offer"]["settings"]) if answer["offer"] else run
    return plain_cost(run, run.config.loss), guessing(run), plain_cost(after, run.config.loss), answer, pieces


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--modern", action="store_true", help="momentum, Adam, dropout, L1 and the like")
    parser.add_argument("--list", action="store_true", help="only print the failing runs")
    options = parser.parse_args()
    rows = []
    for link in islice(failing_runs(options.seed, options.modern), options.runs):
        if options.list:
            print(link, flush=True)
            continue
        before, guess, after, answer, pieces = row = press(link)
        rows.append(row)
        offer = answer["offer"]["label"] if answer["offer"] else answer["words"]
        figures = f"{before:.3g} -> {after:.3g} (guessing {guess:.3g}), {sum(pieces):.1f} s, piece {max(pieces):.2f}"
        print(f"{'ok  ' if after < before / 2 else 'MISS'} {link}\n     {figures}: {offer}", flush=True)
    if rows:
        before, guess, after, answers, pieces = zip(*rows, strict=True)
        before, guess, after, seconds = np.array(before), np.array(guess), np.array(after), list(map(sum, pieces))
        print(f"Of {len(rows)}: halved {np.sum(after < before / 2)}, worse {np.sum(after > before)}")
        print(f"Halved, and below half of guessing too: {np.sum(after < np.minimum(before, guess) / 2)}")
        print(f"No offer: {sum(not answer['offer'] for answer in answers)}")
        print(f"One setting: {sum(';' not in answer['offer']['label'] for answer in answers if answer['offer'])}")
        print(f"Seconds: median {statistics.median(seconds):.1f}, longest {max(seconds):.1f}")
        print(f"Longest piece: {max(map(max, pieces)):.2f} s")


if __name__ == "__main__":
    with threadpool_limits(1), np.errstate(all="ignore"):
        main()
