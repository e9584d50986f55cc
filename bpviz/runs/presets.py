"""The starting settings of each built-in data set, where they differ from the defaults in `settings.py`.

A test trains each one from ten seeds.
"""

DEFAULT_DATASET = "circle"

PRESETS: dict[str, dict[str, str]] = {
    "and": {"hidden": "", "update": "case", "epochs": "500"},
    "or": {"hidden": "", "update": "case", "epochs": "500"},
    "xor": {"hidden": "4", "update": "case", "epochs": "2000"},
    "circle": {"hidden": "4,2", "rate": "2", "epochs": "300"},
    "moons": {"hidden": "4", "rate": "2", "epochs": "300"},
    "spiral": {"hidden": "8,8", "activation": "tanh", "loss": "cross_entropy", "rate": "0.1", "epochs": "600"},
    "blobs": {"hidden": "3", "epochs": "100"},
    "sine": {"hidden": "4", "activation": "tanh", "output": "linear", "rate": "0.2", "epochs": "300"},
    "iris": {"hidden": "4", "epochs": "300"},
}
