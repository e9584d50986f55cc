"""Corrects common variations of Markdown before it is parsed. Every line keeps its number.

No pattern may rescan the rest of the text from each unclosed delimiter, which would take quadratic time.
"""

import re

_CODE = re.compile(r"(?ms)(^```.*?^```|`[^`\n]+`)")
_CHOICE_AND_QUOTE = re.compile(r"(?m)(^[-*+] \[(?>[ xX]\]|.*\]\(\?).*+\n\n?)((?:>.*\n?)+)")
_COMMENT = re.compile(r"(?s)<!--.*?(?:(-->)|\Z)")
_PARENTHESES = re.compile(r"(?m)\\\((.+?)(?:(\\\))|$)")
_BRACKETS = re.compile(r"(?s)(?<!\\)\\\[((?:(?!(?<!\\)\\\[).)*?)\\\]")  # with no other \[ inside
_FORMULA = re.compile(r"(?s)\$\$.*?\$\$|(?<!\\)\$([^$\n]+)\$")


def normalized(text: str) -> str:
    """The normalised text. Code blocks and spans are unchanged."""
    text = _CHOICE_AND_QUOTE.sub(lambda found: found[1] + re.sub(r"(?m)^>", "  >", found[2]), text)
    return "".join(part if n % 2 else _prose(part) for n, part in enumerate(_CODE.split(text)))


def _prose(text: str) -> str:
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n") if found[1] else found[0], text)
    text = _PARENTHESES.sub(lambda found: f"${found[1].strip()}$" if found[2] else found[0], text)
    text = _BRACKETS.sub(_display_formula, text)
    text = re.sub(r"(?<=[：。，；！？）”])\*\*(?=\w)", "\u200b**", text)  # or the bold would not end, in Chinese
    return _FORMULA.sub(_formula, text)


def _display_formula(found: re.Match[str]) -> str:
    r"""`\[1\]` is Markdown for literal brackets. A formula has a space at each end, or is one line with LaTeX in it."""
    latex = found[1]
    spaced = len(latex) > 1 and latex[0].isspace() and latex[-1].isspace()
    if spaced or ("\n" not in latex and re.search(r"[=^_\\]", latex)):
        return f"$${latex}$$"
    return found[0]


def _formula(found: re.Match[str]) -> str:
    """Normalise an inline formula: strip its spaces, and replace bars, which would end a table's cell. Skip prices."""
    latex = found[1] or " "
    if latex.startswith(" ") != latex.endswith(" ") or not latex.strip():
        return found[0]
    return "$" + re.sub(r"(?<!\\)\|", r"\\vert{}", latex.strip()) + "$"
