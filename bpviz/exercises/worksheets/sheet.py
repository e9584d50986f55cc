"""One student's worksheet, and those of a class."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import quote_plus

from bpviz.caching import cached_property
from bpviz.equations.notation import NOTATIONS
from bpviz.equations.working import Working
from bpviz.errors import InputError
from bpviz.exercises.worksheets.content import Content, content
from bpviz.exercises.worksheets.latex import to_latex
from bpviz.exercises.worksheets.markdown import to_markdown
from bpviz.exercises.worksheets.printable import to_html
from bpviz.exercises.worksheets.problem import draw, read_name, read_size, write_size
from bpviz.runs.run import Run
from bpviz.runs.trainer import train
from bpviz.text import LANGUAGES
from bpviz.validation import flag, one_of, quote

FORMATS: dict[str, Callable[[Sequence[Content], str], str]] = {"html": to_html, "md": to_markdown, "tex": to_latex}
# What follows the root in an address that is copied from a browser.
_PAGE = re.compile(r"((/(train|step|compare|check|lessons)/?)?\?.*|/index\.html?(\?.*)?|#.*)$")
_ADDRESS = re.compile(r"(https?://[\w.:/~%@+\[\]-]{1,120})?")


@dataclass(frozen=True)
class Worksheet:
    """One update to work out with a calculator. `worksheet` makes one."""

    name: str
    layers: tuple[int, ...]
    lang: str
    notation: str
    address: str

    @cached_property
    def run(self) -> Run:
        """The problem as a run. Its one update is `run.step_at(epoch=1, update=0)`."""
        experiment = draw(self.name, self.layers).experiment()
        return train(experiment.data(), experiment.config, experiment.start)

    @property
    def link(self) -> str:
        """The link that opens this problem for practice. Non-ASCII letters are not escaped, so that it can be typed."""
        name = "".join(sign if sign > "~" and sign.isprintable() else quote_plus(sign) for sign in self.name)
        query = f"part=hand&sheet={name}&size={write_size(self.layers)}&notation={self.notation}"
        if self.lang != "en":
            query += f"&lang={self.lang}"
        return f"{self.address}check?{query}"

    def markdown(self, answers: bool = False) -> str:
        """The sheet, or with `answers` its key."""
        return write([self], "md", answers)

    def latex(self, answers: bool = False) -> str:
        """The sheet or its key as a LaTeX document, with a drawing of the network."""
        return write([self], "tex", answers)

    def html(self, answers: bool = False) -> str:
        """The sheet or its key as a page to print from a browser."""
        return write([self], "html", answers)


def worksheet(
    text: str | int,
    layers: Sequence[int] | str = (2, 2, 1),
    *,
    lang: str = "en",
    notation: str = "han-kamber",
    address: str = "",
) -> Worksheet:
    """Make a student's worksheet: one update to work out with a calculator.

    Args:
        text: A name or a student number. The same text always gives the same problem.
        layers: The units of each layer, such as (2, 2, 1) or "2-2-1".
        lang: "en" or "zh".
        notation: "han-kamber", "ng" or "modern".
        address: The address of your dashboard or site, for the sheet's link.

    Returns:
        A `Worksheet`, whose `markdown`, `latex` and `html` give the sheet or its key.

    Raises:
        InputError: If the text is empty or too long, the network is too large, or an argument is invalid.
    """
    if not isinstance(address, str) or not _ADDRESS.fullmatch(address := _PAGE.sub("", address.strip())):
        raise InputError("sheet_address", value=quote(address))
    display = one_of("lang", lang, LANGUAGES), one_of("notation", notation, NOTATIONS)
    return Worksheet(read_name(text), read_size(layers), *display, address and address.rstrip("/") + "/")


def write(sheets: Sequence[Worksheet], suffix: str, answers: bool) -> str:
    """Sheets of one language, or their keys, as one file."""
    works = (Working(one.run, one.run.step_at(1), 0, one.notation, one.lang) for one in sheets)
    keyed = flag("answers", answers)
    pages = [content(work, one.name, one.link, keyed) for work, one in zip(works, sheets, strict=True)]
    return FORMATS[suffix](pages, sheets[0].lang)
