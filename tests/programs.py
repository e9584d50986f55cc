"""Backpropagation as people write it, with mistakes that can be planted. Nothing here uses bpviz."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def softmax(z):
    e = np.exp(z - z.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


UNITS = {
    "sigmoid": (sigmoid, lambda z: sigmoid(z) * (1 - sigmoid(z))),
    "tanh": (np.tanh, lambda z: 1 - np.tanh(z) ** 2),
    "relu": (lambda z: np.maximum(z, 0), lambda z: (z > 0).astype(z.dtype)),
    "leaky_relu": (lambda z: np.where(z > 0, z, 0.01 * z), lambda z: np.where(z > 0, 1, 0.01).astype(z.dtype)),
    "linear": (lambda z: z, np.ones_like),
    "softplus": (lambda z: np.logaddexp(0, z), sigmoid),
    "softmax": (softmax, None),
}
ENDS = [("sigmoid", "squared"), ("sigmoid", "cross_entropy"), ("linear", "squared"), ("softmax", "cross_entropy")]
ENDS += [("softmax", "squared")]


@dataclass
class Program:
    sizes: list
    kinds: list
    loss: str
    mean: bool = True
    half: float = 0.5
    lam: float = 0.0
    mistake: str = ""
    where: tuple = ()

    def __call__(self, ws, bs, x, y):
        """Rows are examples. Returns the cost, and the gradients of the weights and of the biases."""
        m, acts, zs = len(x), [x], []
        for w, b, kind in zip(ws, bs, self.kinds, strict=True):
            zs.append(acts[-1] @ w + b)
            acts.append(UNITS[kind][0](zs[-1]))
        a, n, out = acts[-1], (m if self.mean else 1), self.kinds[-1]
        if self.loss == "squared":
            cost, delta = self.half * ((a - y) ** 2).sum(), 2 * self.half * (a - y)
            if out == "softmax":
                delta = (
                    a * (1 - a) * delta
                    if self.mistake == "softmax_diagonal"
                    else a * (delta - (a * delta).sum(1, keepdims=True))
                )
            elif self.mistake != "output_derivative_missing":
                delta = delta * UNITS[out][1](zs[-1])
        else:
            cost = -(y * np.log(a + 1e-9) + (0 if out == "softmax" else (1 - y) * np.log(1 - a + 1e-9))).sum()
            delta = (a - y) * (a * (1 - a) if self.mistake == "extra_output_derivative" else 1)
            delta = -y * (1 - a) if self.mistake == "softmax_diagonal" else delta
        dws, dbs = [], []
        for k in reversed(range(len(ws))):
            dw, db = self.gradients(self.mistake * (k in self.where), delta, acts[k], acts[k + 1], ws[k], bs[k], n)
            dws, dbs = [dw, *dws], [db, *dbs]
            if k:
                delta = self.back(
                    self.mistake * (k - 1 in self.where), delta, ws[k], zs[k - 1], acts[k : k + 2], self.kinds[k - 1]
                )
        return cost / n + self.lam / (2 * n) * sum((w**2).sum() for w in ws), dws, dbs

    def gradients(self, mistake, delta, given, own, w, b, n):
        dw = {"weight_for_input": w * delta.sum(0)}.get(
            mistake, (own if mistake == "output_for_input" else given).T @ delta
        )
        db = np.sum(delta) + 0 * b if mistake == "bias_shared" else delta.sum(0)
        by = {"average_missing": 1, "average_twice": n * n, "wrong_axis": given.shape[1]}.get(mistake, n)
        lam = {"regularization_missing": 0, "regularization_unscaled": self.lam}.get(mistake, self.lam / n)
        dw, db = (
            dw / by + lam * w,
            db / (1 if mistake == "biases_summed" else by) + (mistake == "bias_regularized") * lam * b,
        )
        factors = {"constant_factor": (2, 1), "sign_flipped": (-1, -1), "layer_never_moves": (0, 0)}
        of_w, of_b = (1, 0) if mistake == "bias_gradient_missing" else factors.get(mistake, (1, 1))
        return of_w * dw, of_b * db

    def back(self, mistake, delta, w, z, acts, kind):
        slopes = {
            "derivative_missing": 1,
            "slope_of_net_input": z * (1 - z),
            "derivative_of_activation": UNITS[kind][1](acts[0]),
            "wrong_slope": UNITS["tanh" if kind == "sigmoid" else "sigmoid"][1](z),
        }
        blame = (acts[1] if mistake == "output_for_error" else delta) @ (w if mistake == "transpose_missing" else w.T)
        return blame * slopes.get(mistake, UNITS[kind][1](z))


# Each style turns lists of weights and biases into its own params, and back.
def flat_list(ws, bs):
    return [array for pair in zip(ws, bs, strict=True) for array in pair]


def coursera(ws, bs, prefix=""):
    named = {f"{prefix}W{k}": w.T for k, w in enumerate(ws, 1)}
    return named | {f"{prefix}b{k}": b.reshape(-1, 1) for k, b in enumerate(bs, 1)}


STYLES = {
    "list": (flat_list, lambda p: (p[::2], p[1::2])),
    "pair": (lambda ws, bs: (ws, [b[None] for b in bs]), lambda p: (p[0], [b[0] for b in p[1]])),
    "coursera": (coursera, lambda p: ([p[k].T for k in p if "W" in k], [p[k][:, 0] for k in p if "b" in k])),
    "nielsen": (
        lambda ws, bs: ([b[:, None] for b in bs], [w.T for w in ws]),
        lambda p: ([w.T for w in p[1]], [b[:, 0] for b in p[0]]),
    ),
    "thetas": (
        lambda ws, bs: [np.c_[b, w.T] for w, b in zip(ws, bs, strict=True)],
        lambda p: ([theta[:, 1:].T for theta in p], [theta[:, 0] for theta in p]),
    ),
    "layers": (
        lambda ws, bs: [{"weight": w.T, "bias": b} for w, b in zip(ws, bs, strict=True)],
        lambda p: ([layer["weight"].T for layer in p], [layer["bias"] for layer in p]),
    ),
}
COLUMNS = ("coursera", "nielsen")  # whose examples are columns


def numbers(program, random, rows, dtype=np.float64, size=None):
    """Starting weights, starting biases, inputs and targets."""
    sizes, size = program.sizes, size or random.choice([0.01, 0.3, 1.0])
    ws = [(size * random.randn(*shape)).astype(dtype) for shape in pairwise(sizes)]
    bs = [(random.choice([0, 0.2]) * random.randn(units)).astype(dtype) for units in sizes[1:]]
    y = np.eye(max(2, sizes[-1]))[random.permutation(rows) % max(2, sizes[-1])][:, -sizes[-1] :]
    y = random.randn(*y.shape) if program.kinds[-1] == "linear" else y
    return ws, bs, random.randn(rows, sizes[0]).astype(dtype), y.astype(dtype)


def as_function(program, style, ws, bs, x, y):
    """The arguments of `diagnose`. A float32 program computes in that, whatever it is given."""
    pack, unpack = STYLES[style]
    turn = np.transpose if style in COLUMNS else np.asarray

    def fn(params, x, y):
        weights, biases = ([array.astype(x.dtype) for array in arrays] for arrays in unpack(params))
        cost, dws, dbs = program(weights, biases, turn(x), turn(y))
        return cost, coursera(dws, dbs, "d") if style == "coursera" else pack(dws, dbs)

    return fn, pack(ws, bs), turn(x), turn(y)


def any_program(random, kinds=("sigmoid", "tanh", "relu", "leaky_relu", "linear", "softplus")):
    depth, (output, loss) = random.randint(4), ENDS[random.randint(len(ENDS))]
    hidden = list(random.choice(kinds, depth)) if random.rand() < 0.3 else [random.choice(kinds)] * depth
    sizes = [*random.randint(1, 7, depth + 1).tolist(), random.randint(1 + (output == "softmax"), 4)]
    return Program(
        sizes,
        [*map(str, hidden), output],
        loss,
        random.rand() < 0.7,
        random.choice([0.5, 1]).item(),
        random.choice([0, 0, 0.3]).item(),
    )


IN_HIDDEN = ["derivative_missing", "slope_of_net_input", "derivative_of_activation", "wrong_slope"]
IN_HIDDEN += ["output_for_error", "transpose_missing"]
ANYWHERE = ["weight_for_input", "output_for_input", "bias_shared", "average_missing", "average_twice", "wrong_axis"]
ANYWHERE += ["biases_summed", "constant_factor", "sign_flipped", "layer_never_moves", "bias_gradient_missing"]
IN_PENALTY = ["regularization_missing", "regularization_unscaled", "bias_regularized"]
AT_OUTPUT = {"output_derivative_missing": 0, "extra_output_derivative": 1, "softmax_diagonal": 4}
MISTAKES = [*IN_HIDDEN, *ANYWHERE, *IN_PENALTY, *AT_OUTPUT]


def with_mistake(mistake, random):
    """A program in which that mistake makes a difference, in one layer or in all where it can."""
    output, loss = ENDS[AT_OUTPUT.get(mistake, random.randint(len(ENDS)))]
    kind = str(random.choice(["sigmoid", "tanh", "relu"][: 2 if mistake == "derivative_of_activation" else 3]))
    layers = {"transpose_missing": [0], "output_for_input": [1]}.get(
        mistake, [0, 1] if mistake in IN_HIDDEN else [0, 1, 2]
    )
    where = layers if random.rand() < 0.5 else [random.choice(layers)]
    where = [random.choice(layers)] if mistake == "layer_never_moves" else where
    lam = 0.5 if mistake in IN_PENALTY or random.rand() < 0.3 else 0.0
    return Program(
        [3, 5, 5, random.randint(2 + (mistake == "softmax_diagonal"), 4)],
        [kind, kind, output],
        loss,
        True,
        0.5,
        lam,
        mistake,
        tuple(where),
    )


def train(program, style, arrays, log, optimiser="descent", rate=0.1, batch=None, epochs=12):
    """A loop with one added line. Returns the weights and biases before each epoch."""
    (ws, bs, x, y), random, kept = arrays, np.random.RandomState(1), []
    turn, values = np.transpose if style in COLUMNS else np.asarray, [*ws, *bs]
    first, second, piled, t = [0] * len(values), [0] * len(values), [0] * len(values), 0
    for _ in range(epochs):
        kept.append([value.copy() for value in values])
        order = random.permutation(len(x))
        for start in range(0, len(x), batch or len(x)):
            rows = order[start : start + (batch or len(x))]
            xb, yb = x[rows], y[np.sort(rows) if program.mistake == "rows_mismatched" else rows]
            log(STYLES[style][0](ws, bs), turn(xb), turn(yb))
            _, dws, dbs = program(ws, bs, xb, yb)
            t += 1
            for k, (value, g) in enumerate(zip(values, dws + dbs, strict=True)):
                piled[k] = g + (piled[k] if program.mistake == "gradients_not_cleared" else 0)
                first[k] = {"descent": 0, "momentum": 0.9, "adam": 0.9}[optimiser] * first[k] + piled[k]
                second[k] = 0.999 * second[k] + 0.001 * piled[k] ** 2
                adam = 0.1 * first[k] / (1 - 0.9**t) / (np.sqrt(second[k] / (1 - 0.999**t)) + 1e-8)
                value[...] -= rate * (adam if optimiser == "adam" else first[k])
    return kept
