"""The language and the notation in which a run is shown. Neither changes the run."""

from typing import NamedTuple

from bpviz.data.dataset import Dataset
from bpviz.engine.network import Network
from bpviz.equations.notation import NOTATIONS, Notation
from bpviz.text import LANGUAGES, catalogue, t
from bpviz.validation import one_of


class Display(NamedTuple):
    """A language and a notation."""

    lang: str = "en"
    notation: str = "han-kamber"

    @classmethod
    def checked(cls, lang: str, notation: str) -> "Display":
        """A `Display` from a user's names. Raises an `InputError` for an unknown language or notation."""
        return cls(one_of("lang", lang, LANGUAGES), one_of("notation", notation, NOTATIONS))

    def names(self, net: Network) -> Notation:
        """The symbols for a network of this shape."""
        return NOTATIONS[self.notation](net)

    def layer_titles(self, net: Network, data: Dataset) -> list[str]:
        """The title of each layer, starting with the input."""
        first = "layer.scaled_input" if (data.x_scaling.spread != 1).any() else "layer.input"
        last = "layer.scaled_output" if (data.y_scaling.spread != 1).any() else "layer.output"
        first_number = self.names(net).first_layer
        key, offset = ("layer.hidden", 0) if first_number is None else ("layer.numbered", first_number)
        hidden = [t(key, self.lang, n=layer + offset) for layer in range(1, len(net.layers) - 1)]
        if net.is_radial:
            hidden = [t("layer.gaussian", self.lang)] * len(hidden)
        return [t(first, self.lang), *hidden, t(last, self.lang)]


def choice_name(setting: str, choice: str, display: Display) -> str:
    """The label of one choice of a setting. A notation may have its own word for it, such as "SGD" for "Case"."""
    if setting == "mistake" and choice != "none":
        return t(f"mistake.{choice}.title", display.lang)
    own = f"notation.words.{display.notation}.{setting}.{choice}"
    return t(own if own in catalogue() else f"setting.{setting}.{choice}", display.lang)
