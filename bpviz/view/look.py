"""How a viewer wants a run written down. None of this changes the run."""

from typing import NamedTuple

from bpviz.engine.network import Network
from bpviz.explain.notation import NOTATIONS, Notation


class Look(NamedTuple):
    """A language and a notation."""

    lang: str = "en"
    notation: str = "han-kamber"

    def names(self, net: Network) -> Notation:
        """The symbols for a network of this shape."""
        return NOTATIONS[self.notation](net)
