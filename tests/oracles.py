"""References that share no code with the engine: the textbook's loops, unit by unit, and finite differences."""

import math

import numpy as np

import bpviz

ACTIVATIONS = ("sigmoid", "tanh", "relu", "linear")
OUTPUTS_AND_LOSSES = (
    ("sigmoid", "squared"),
    ("linear", "squared"),
    ("softmax", "squared"),
    ("sigmoid", "cross_entropy"),
    ("softmax", "cross_entropy"),
)

ACTIVATE = {
    "sigmoid": lambda i: 1 / (1 + math.exp(-i)),
    "tanh": math.tanh,
    "relu": lambda i: max(i, 0),
    "linear": float,
}
DERIVATIVE = {  # from the net input, where the engine uses the output
    "sigmoid": lambda i: math.exp(-i) / (1 + math.exp(-i)) ** 2,
    "tanh": lambda i: 1 / math.cosh(i) ** 2,
    "relu": lambda i: float(i > 0),
    "linear": lambda _: 1.0,
}


def generated(seed, activation="sigmoid", output="sigmoid", biases=True, rows=7):
    """A seeded network with `seed % 4` hidden layers, and data that fits it."""
    random = np.random.RandomState(seed)
    layers = [*random.randint(1, 5, 1 + seed % 4), random.randint(2 if output == "softmax" else 1, 4)]
    weights = [random.uniform(-1, 1, layers[layer : layer + 2]) for layer in range(len(layers) - 1)]
    thetas = [random.uniform(-1, 1, units) for units in layers[1:]] if biases else None
    y = random.uniform(0, 1, (rows, layers[-1]))
    if output == "softmax":
        y /= y.sum(axis=1, keepdims=True)
    return bpviz.Network(weights, thetas, activation, output), bpviz.Dataset(random.randn(rows, layers[0]), y)


class NaiveNetwork:
    """Plain lists, one row and one unit at a time."""

    def __init__(self, net, loss):
        self.w = [weights.tolist() for weights in net.weights]
        self.has_biases = net.biases is not None
        self.theta = [b.tolist() for b in net.biases] if self.has_biases else [[0.0] * n for n in net.layers[1:]]
        self.activation, self.output, self.loss = net.activation, net.output, loss

    def forward(self, row):
        """I of every layer but the input, and O of every layer."""
        I, O = [], [list(row)]  # noqa: E741
        for w, theta in zip(self.w, self.theta, strict=True):
            I.append([sum(w[i][j] * O[-1][i] for i in range(len(w))) + theta[j] for j in range(len(theta))])
            kind = self.output if len(I) == len(self.w) else self.activation
            if kind == "softmax":
                O.append([math.exp(i) / sum(map(math.exp, I[-1])) for i in I[-1]])
            else:
                O.append([ACTIVATE[kind](i) for i in I[-1]])
        return I, O

    def _unit_cost(self, o, t):
        """One output unit's cost E, and dE/dO."""
        if self.loss == "squared":
            return (t - o) ** 2 / 2, o - t
        if self.output == "softmax":
            return -t * math.log(o), -t / o
        return -t * math.log(o) - (1 - t) * math.log(1 - o), -t / o + (1 - t) / (1 - o)

    def errors(self, row, target):
        """Err of every layer but the input, by the chain rule with nothing cancelled."""
        net_inputs, outputs = self.forward(row)
        o = outputs[-1]
        dE, units = [self._unit_cost(*pair)[1] for pair in zip(o, target, strict=True)], range(len(o))
        if self.output == "softmax":
            errors = [[-sum(dE[k] * o[k] * ((j == k) - o[j]) for k in units) for j in units]]
        else:
            errors = [[-dE[j] * DERIVATIVE[self.output](net_inputs[-1][j]) for j in units]]
        for layer in reversed(range(1, len(self.w))):
            sums = [sum(err * w_jk for err, w_jk in zip(errors[0], w_j, strict=True)) for w_j in self.w[layer]]
            errors.insert(0, [DERIVATIVE[self.activation](net_inputs[layer - 1][j]) * s for j, s in enumerate(sums)])
        return errors

    def cost(self, x, y, l2=0.0):
        pairs = [pair for row, t in zip(x, y, strict=True) for pair in zip(self.forward(row)[1][-1], t, strict=True)]
        squares = sum(w_ij**2 for w in self.w for w_i in w for w_ij in w_i)
        return (sum(self._unit_cost(o, t)[0] for o, t in pairs) + l2 / 2 * squares) / len(x)

    def update(self, data, rows, config):
        """Learn from one batch."""
        outputs = [self.forward(data.x[row])[1] for row in rows]
        errors = [self.errors(data.x[row], data.y[row]) for row in rows]
        rate = config.method.rate * (len(rows) if config.method.reduce == "sum" else 1)
        for layer, (w, theta) in enumerate(zip(self.w, self.theta, strict=True)):
            for j in range(len(theta)):
                for i in range(len(w)):
                    mean = sum(err[layer][j] * o[layer][i] for err, o in zip(errors, outputs, strict=True)) / len(rows)
                    w[i][j] += rate * (mean - config.l2 / len(data.x) * w[i][j])
                if self.has_biases and config.train_biases:
                    theta[j] += rate * sum(err[layer][j] for err in errors) / len(rows)

    def unroll(self):
        """Each Θ, with its biases in column 0, flattened column by column."""
        layers = zip(self.theta, self.w, strict=True)
        thetas = [np.column_stack([theta, *w] if self.has_biases else w) for theta, w in layers]
        return np.concatenate([theta.flatten(order="F") for theta in thetas])


def finite_differences(cost, parameters, epsilon=1e-6):
    """The gradient of `cost` by central differences."""
    steps = epsilon * np.eye(len(parameters))
    return np.array([(cost(parameters + step) - cost(parameters - step)) / (2 * epsilon) for step in steps])
