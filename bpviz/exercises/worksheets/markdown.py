"""Sheets as Markdown, with pipe tables and HTML subscripts."""

import re
from collections.abc import Sequence
from html import escape

from bpviz.equations.table_files import html_scripts
from bpviz.exercises.worksheets.content import Content

_BLANK = r"\_" * 8
_ACROSS = 4


def to_markdown(sheets: Sequence[Content], _lang: str) -> str:
    """The document, with a horizontal rule between sheets."""
    return "\n---\n\n".join(map(_sheet, sheets))


def _sheet(sheet: Content) -> str:
    rules = "\n".join(f"- {words}: {html_scripts(formula)}" for words, formula in sheet.rules)
    parts = [f"# {sheet.title}: {_text(sheet.name)}", sheet.task, rules]
    for title, cells in sheet.sections:
        written = [f"{html_scripts(symbol)} = {value or _BLANK}" for symbol, value in cells]
        written += [""] * (-len(written) % _ACROSS)
        rows = [[""] * _ACROSS, ["---"] * _ACROSS, *(written[n : n + _ACROSS] for n in range(0, len(written), _ACROSS))]
        parts += [f"## {title}", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    link = f"<{sheet.link}>" if sheet.link.startswith("http") else f"`{sheet.link}`"
    return "\n\n".join(filter(None, [*parts, sheet.link and f"{sheet.note} {link}"])) + "\n"


def _text(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]#|~$^:@]", r"\\\g<0>", escape(text, quote=False))
