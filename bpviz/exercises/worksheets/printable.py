"""Sheets as one HTML file, with one on each page. It runs no script and fetches nothing."""

import re
from collections.abc import Sequence
from html import escape

from bpviz.equations.table_files import html_scripts
from bpviz.exercises.worksheets.content import Content, Section
from bpviz.exercises.worksheets.figure import Figure
from bpviz.resources import texts_in

# A name or a link with more characters than these takes several lines, so its sheet has smaller type.
_LONG_NAME, _LONG_LINK = 30, 130


def to_html(sheets: Sequence[Content], lang: str) -> str:
    """The whole file."""
    style = texts_in("exercises/worksheets", ".css")["printable.css"]
    head = f'<meta charset="utf-8"><title>{escape(sheets[0].title)}</title><style>{style}</style>'
    body = "\n".join(map(_article, sheets))
    return f'<!doctype html>\n<html lang="{lang}"><head>{head}</head><body>\n{body}\n</body></html>\n'


def _article(sheet: Content) -> str:
    long_name = len(sheet.name) > _LONG_NAME
    name = f'<bdi class="{"long" if long_name else ""}">{escape(sheet.name)}</bdi>'
    top = f"<h1>{escape(sheet.title)}{name}</h1><p>{escape(sheet.task)}</p>"
    sections = "".join(map(_section, sheet.sections))
    if not sheet.figure:
        return f'<article class="key">{top}{sections}</article>'
    rules = "".join(f"<dt>{escape(words)}</dt><dd>{_marked(formula)}</dd>" for words, formula in sheet.rules)
    link = f'<a href="{escape(sheet.link)}">{escape(sheet.link)}</a>'
    classes = "sheet wide" if sheet.figure.wide else "sheet narrow"
    if long_name or len(sheet.link) > _LONG_LINK:
        classes += " compact"
    return (
        f'<article class="{classes}">{top}'
        f'<div class="method">{_figure(sheet.figure)}<dl>{rules}</dl></div>{sections}'
        f"<footer>{escape(sheet.note)} {link}</footer></article>"
    )


def _section(section: Section) -> str:
    cells = "".join(f"<li><span>{_marked(symbol)} =</span> <b>{value}</b></li>" for symbol, value in section.cells)
    kind = "filled" if section.cells[0][1] else "blank"
    return f'<h2>{escape(section.title)}</h2><ul class="{kind}" style="--cells: {len(section.cells)}">{cells}</ul>'


def _figure(figure: Figure) -> str:
    edges = "".join(f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" for (x1, y1), (x2, y2) in figure.edges)
    units = "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{figure.radius}"/>' for x, y in figure.units)
    labels = "".join(
        f'<span class="{kind}" style="left:{x:.1f}mm;top:{y:.1f}mm">{_marked(text)}</span>'
        for kind, placed in (("label", figure.labels), ("weight", figure.weights))
        for (x, y), text in placed
    )
    drawing = f'<svg viewBox="0 0 {figure.width} {figure.height}"><path d="{edges}"/>{units}</svg>'
    return f'<figure style="width:{figure.width}mm;height:{figure.height}mm">{drawing}{labels}</figure>'


def _marked(markup: str) -> str:
    return html_scripts(re.sub(r"\^\{[^}]*\}_\{[^}]*\}", r"<i>\g<0></i>", markup))  # `i` stacks two scripts
