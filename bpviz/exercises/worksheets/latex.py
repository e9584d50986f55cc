"""Sheets as one LaTeX document. Text beyond the Latin alphabets needs XeLaTeX; the rest compiles with pdfLaTeX too."""

import re
from collections.abc import Sequence

from bpviz.exercises.worksheets.content import Content, Section
from bpviz.exercises.worksheets.figure import Figure, Point

_PREAMBLE = r"""% !TeX program = xelatex
\documentclass[a4paper]{article}
\usepackage[width=186mm,height=274mm]{geometry}
\usepackage{pict2e,color}
\ifdefined\XeTeXversion\usepackage{fontspec}\else\usepackage[T1]{fontenc}\fi
\pagestyle{empty}\raggedright\setlength{\unitlength}{1mm}\setlength{\fboxsep}{0.5mm}\setlength{\parskip}{1mm}
\newcommand{\cell}[3]{\makebox[#1\linewidth][l]{\rule{0pt}{#2}#3\ }\hspace{0pt}}
\newcommand{\at}[3]{\put(#1,#2){\makebox(0,0){$#3$}}}
\newcommand{\weight}[3]{\put(#1,#2){\makebox(0,0){\fcolorbox{black}{white}{$#3$}}}}
"""
# A character that the font lacks is printed as its number, where TeX would leave it out.
_OTHER_SCRIPTS = r"""\ifdefined\XeTeXversion\else\errmessage{Compile this file with xelatex}\fi
\XeTeXlinebreaklocale "zh"
\makeatletter
\@for\name:={Noto Serif CJK SC,FandolSong-Regular.otf,Songti SC,SimSun}\do{\ifdefined\otherfont\else
  \IfFontExistsTF{\name}{\expandafter\newfontfamily\expandafter\otherfont\expandafter{\name}}{}\fi}
\ifdefined\otherfont\else\errmessage{Install the font Noto Serif CJK SC}\fi
\newcommand{\other}[1]{{\otherfont\@tfor\one:=#1\do{%
  \iffontchar\font\expandafter`\one\one\else[\&\#\number\expandafter`\one;]\fi}}}
\makeatother
"""
_NOT_LATIN = re.compile("[^ -~À-ĥĨ-ķĹ-ľŁ-ňŌ-ťŨ-ž]+")  # for which both engines have letters
_TEXT = {sign: "\\" + sign for sign in "#$%&_{}"} | {"-": "-{}", ",": ",{}"}
_TEXT |= {
    sign: f"\\text{name}{{}}"
    for sign, name in zip(
        "\\^~<>|\"'`",
        ("backslash", "asciicircum", "asciitilde", "less", "greater", "bar", "quotedbl", "quotesingle", "asciigrave"),
        strict=True,
    )
}
_MATHS = {"θ": r"\theta ", "Θ": r"\Theta ", "δ": r"\delta ", "α": r"\alpha ", "η": r"\eta ", "ℓ": r"\ell ", "−": "-"}
_MATHS |= {"∂": r"\partial ", "Σ": r"\sum ", "≥": r"\ge ", "′": "'", "Err": r"\mathit{Err}", "exp": r"\exp "}
_MATHS |= {"  ": r"\quad "}


def to_latex(sheets: Sequence[Content], _lang: str) -> str:
    """The document, with one sheet on each page, or as many keys as fit."""
    body = ("\n\\newpage\n" if sheets[0].figure else "\n\\bigskip\n\n").join(map(_sheet, sheets))
    preamble = _PREAMBLE + _OTHER_SCRIPTS if r"\other{" in body else _PREAMBLE
    return f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n"


def _sheet(sheet: Content) -> str:
    wide, size = bool(sheet.figure and sheet.figure.wide), r"\Large" if len(sheet.name) <= 30 else r"\small"
    name = _text(sheet.name) if len(sheet.name) <= 30 else " ".join(map(_breakable, sheet.name.split()))
    parts = [rf"{{\bfseries{size} {_text(sheet.title)}: {name}\par}}", _text(sheet.task)]
    if sheet.figure:
        rules = "".join(f"{_text(words)} & ${_maths(formula)}$\\\\\n" for words, formula in sheet.rules)
        table = rf"\begin{{tabular}}{{@{{}}p{{{90 if wide else 44}mm}}l@{{}}}}" + f"\n{rules}\\end{{tabular}}"
        parts += [_figure(sheet.figure), table] if wide else [rf"{_figure(sheet.figure)}\hfill {table}"]
    parts += [_section(section, wide, bool(sheet.figure)) for section in sheet.sections]
    if sheet.link:
        parts.append(rf"\medskip{{\footnotesize {_text(sheet.note)} \texttt{{{_breakable(sheet.link)}}}\par}}")
    start = r"\begin{minipage}{\linewidth}\raggedright" + ("" if wide else r"\footnotesize")
    return "\n".join([start, "\n\n".join(parts), r"\end{minipage}"])


def _section(section: Section, wide: bool, of_sheet: bool) -> str:
    blank = not section.cells[0][1]
    across = 4 if wide and blank else 8 if of_sheet and not blank else 6
    shape = f"{{{1 / across - 0.001:.3f}}}{{{(7 if wide else 4.5) if blank else 3.5}mm}}"
    line = r"\hrulefill" if blank else ""
    cells = "".join(
        f"\\cell{shape}{{${_maths(symbol)} = {_maths(value)}${line}}}%\n" for symbol, value in section.cells
    )
    return f"\\smallskip\\textbf{{{_text(section.title)}}}\\par\n{cells}"


def _figure(figure: Figure) -> str:
    def spot(point: Point, between: str = ",") -> str:
        return f"{point[0]:.1f}{between}{figure.height - point[1]:.1f}"

    lines = [
        *(rf"\Line({spot(start)})({spot(end)})" for start, end in figure.edges),
        *(rf"\put({spot(unit)}){{\circle{{{2 * figure.radius}}}}}" for unit in figure.units),
        *(rf"\at{{{spot(point, '}{')}}}{{{_maths(label)}}}" for point, label in figure.labels),
        *(rf"\weight{{{spot(point, '}{')}}}{{{_maths(label)}}}" for point, label in figure.weights),
    ]
    picture = "\n".join([rf"\begin{{picture}}({figure.width},{figure.height})\footnotesize", *lines, r"\end{picture}"])
    return rf"\parbox{{{figure.width}mm}}{{{picture}}}"


def _text(text: str) -> str:
    return _NOT_LATIN.sub(r"\\other{\g<0>}", text.translate(str.maketrans(_TEXT)))


def _breakable(text: str) -> str:
    return r"\allowbreak{}".join(_text(text[n : n + 20]) for n in range(0, len(text), 20))


def _maths(markup: str) -> str:
    return re.sub("|".join(_MATHS), lambda sign: _MATHS[sign[0]], markup)
