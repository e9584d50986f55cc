"""The starting settings of each built-in data set, where they differ from the defaults in `settings.py`.

They are chosen for watching: the cost falls smoothly, from early on, over several seconds of playback. Larger rates
learn sooner. A test trains each one from ten seeds.
"""

DEFAULT_DATASET = "circle"

PRESETS: dict[str, dict[str, str]] = {
    "and": {"hidden": "", "update": "case", "epochs": "300"},
    "or": {"hidden": "", "update": "case", "epochs": "300"},
    # Small initial weights would leave XOR at chance for hundreds of epochs, and make the spiral's cost noisy.
    "xor": {"hidden": "4", "update": "case", "init": "epsilon", "epsilon": "2", "epochs": "600"},
    "circle": {"hidden": "4,2", "rate": "1.2", "epochs": "300"},
    # With sigmoid units, some seeds never get past a straight boundary between the moons.
    "moons": {"hidden": "6", "activation": "tanh", "rate": "0.4", "epochs": "300"},
    "spiral": {
        "hidden": "8,8",
        "activation": "tanh",
        "loss": "cross_entropy",
        "rate": "0.07",
        "batch_size": "20",
        "init": "epsilon",
        "epsilon": "1.5",
        "epochs": "600",
    },
    "blobs": {"hidden": "3", "rate": "0.15", "epochs": "200"},
    "sine": {"hidden": "6", "activation": "tanh", "output": "linear", "rate": "0.05", "epochs": "300"},
    # The default split of Iris is a hard one: expect 26 or 27 of its 30 held-out rows, where most splits give 29 or 30.
    "iris": {"hidden": "4", "rate": "0.25", "epochs": "300"},
    "digits": {
        "method": "lbfgs",
        "hidden": "25",
        "loss": "cross_entropy",
        "l2": "1",
        "test_share": "0",
        "rate": "0.3",
        "epochs": "50",
    },
}

# The starting settings that each method overrides. The last two also fix the settings that they have no control for.
METHOD_PRESETS: dict[str, dict[str, str]] = {
    "descent": {},
    "adam": {"rate": "0.01"},
    "cg": {"epochs": "100"},
    "lbfgs": {"epochs": "100"},
    "annealing": {},
    "perceptron": {
        "hidden": "",
        "output": "sigmoid",
        "loss": "squared",
        "l2": "0",
        "rate": "0.1",
        "update": "case",
        "epochs": "30",
    },
    "rbf": {"output": "linear", "loss": "squared", "init": "zeros", "rate": "0.05", "epochs": "200"},
}
# Adam moves a weight by about its rate in an update, so it needs more where updates are few, and less where many.
ADAM_RATES = {"and": "0.1", "or": "0.1", "xor": "0.1", "digits": "0.003"}

# Homework takes its rows one by one, in the order given.
TYPED_PRESET = {"update": "case", "shuffle": "off", "scale": "off"}
OTHER_PRESETS = {
    "typed": TYPED_PRESET,
    "points": {"hidden": "6", "activation": "tanh", "loss": "cross_entropy", "rate": "0.2", "epochs": "300"},
}
FIRST_POINTS = "-1,-0.5,0;-0.5,1,0;1,0.5,1;0.5,-1,1"


def method_preset(dataset: str, method: str) -> dict[str, str]:
    """The starting settings that a method overrides for a data set."""
    own = {"rate": ADAM_RATES[dataset]} if method == "adam" and dataset in ADAM_RATES else {}
    return METHOD_PRESETS[method] | own
