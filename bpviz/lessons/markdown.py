"""Parses a lesson's text into a tree that the player builds node by node. It is never HTML, and fetches nothing."""

import re
from bisect import bisect
from html import unescape
from typing import Any
from urllib.parse import parse_qsl
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.dollarmath.index import math_block_dollar

from bpviz.errors import InputError
from bpviz.lessons.header import checked
from bpviz.lessons.lesson import FileError, Link, Node
from bpviz.lessons.normalize import normalized
from bpviz.validation import quote

# The parser looks this many levels deep from each unclosed "[", and drops whatever is nested deeper.
MAX_NESTING = 20
_MATH_BLOCK = math_block_dollar(allow_labels=False, allow_blank_lines=True)


def _math_block(state: StateBlock, first_line: int, end_line: int, silent: bool) -> bool:
    """The plugin's rule, limited to the next `$$`. Otherwise it scans the whole text for each unclosed one."""
    if not state.src.startswith("$$", state.bMarks[first_line] + state.tShift[first_line]):
        return False
    if (closing := state.src.find("$$", state.eMarks[first_line])) >= 0:
        end_line = min(end_line, bisect(state.eMarks, closing) + 1)
    return _MATH_BLOCK(state, first_line, end_line, silent)


_PARSER = MarkdownIt("js-default", {"maxNesting": MAX_NESTING}).use(
    dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
)
_PARSER.block.ruler.at("math_block", _math_block)
_TICK = re.compile(r"\[([ xX])\]\s*")
_MATH_LAYOUT = re.compile(
    r"display\w*|mathvariant|stretchy|fence|form|accent\w*|line\w+|width|\w+size|\w+space|column\w+"
)


class Body:
    """A lesson's parsed text. A list of `[ ]` and `[x]` is a question, and a list of links to `?…` are its variants.

    In both, a quote under an item is shown when that item is chosen.
    """

    def __init__(self, text: str) -> None:
        self.variants: dict[str, Link] = {}
        self.working: list[tuple[int, str]] = []
        self._lines, self._line, self._questions = text.split("\n"), 1, 0
        tokens = _PARSER.parse(normalized(text))
        for token in tokens:
            if token.map and any(one.level + one.nesting >= MAX_NESTING for one in (token, *(token.children or ()))):
                raise FileError(token.map[0] + 1, InputError("lesson_nesting"))
        try:
            self.nodes = self._children(SyntaxTreeNode(tokens))
        except InputError as error:
            raise FileError(self._line, error) from None

    def _children(self, parent: SyntaxTreeNode) -> list[Node]:
        return [node for child in parent.children for node in self._nodes(child)]

    def _nodes(self, node: SyntaxTreeNode) -> list[Node]:
        self._line = node.map[0] + 1 if node.map else self._line
        if node.type in ("text", "softbreak"):
            return [node.content if node.type == "text" else " "]
        if node.type == "inline" or node.hidden:
            return self._children(node)
        if node.type.startswith("math"):
            return [self._formula(node.content, "inline" if node.type == "math_inline" else "block")]
        if node.type == "fence" and node.info.strip() == "working":
            self.working += [(self._questions, line) for line in node.content.splitlines() if line.strip()]
            return []
        if node.type in ("fence", "code_block", "code_inline"):
            return [["code" if node.type == "code_inline" else "pre", {}, [node.content]]]
        if node.type in ("link", "image"):  # a picture would have to be fetched, so it becomes a link
            address = node.attrs.get("href") or node.attrs.get("src", "")
            return [["a", {"href": address}, self._children(node) or [str(address)]]]
        if node.type.endswith("_list") and node.level == 0 and (choices := self._choices(node)):
            return [choices]
        tag = "h3" if node.type == "heading" else node.tag
        return [
            [tag, {name: node.attrs[name] for name in ("start", "style") if name in node.attrs}, self._children(node)]
        ]

    def _choices(self, node: SyntaxTreeNode) -> Node | None:
        starts = [item.children[0].children[0].content if _has_text(item) else "" for item in node.children]
        if any(map(_TICK.match, starts)):
            if not all(map(_TICK.match, starts)) or all(start[1] == " " for start in starts):
                raise InputError("lesson_answers")
            self._questions += 1
            return ["question", {}, list(map(self._answer, node.children))]
        if all(re.match(r"\[.*\]\(\?", start) for start in starts):
            if self.variants:
                raise InputError("lesson_twice", name="variant")
            return ["variants", {}, list(map(self._variant, node.children))]
        return None

    def _parts(self, item: SyntaxTreeNode) -> tuple[list[Any], list[Node]]:
        """An item's first paragraph, and the blocks after it."""
        first, *rest = item.children
        under = [self._children(one) if one.type == "blockquote" else self._nodes(one) for one in rest]
        return [node for node in self._children(first) if node], [node for nodes in under for node in nodes]

    def _answer(self, item: SyntaxTreeNode) -> Node:
        (start, *label), under = self._parts(item)
        return ["choice", {"right": start[1] != " "}, [["span", {}, [start[3:].lstrip(), *label]], *under]]

    def _variant(self, item: SyntaxTreeNode) -> Node:
        (anchor, *beside), under = self._parts(item)
        if isinstance(anchor, str) or anchor[0] != "a":
            raise InputError("lesson_variant")
        _, attributes, label = anchor
        link = dict(parse_qsl(attributes["href"][1:], keep_blank_values=True))
        if (name := link.pop("variant", str(len(self.variants) + 1))) in self.variants:
            raise InputError("lesson_twice", name=name)
        self.variants[name] = checked(link)
        return ["choice", {"name": name}, [["span", {}, label], *beside, *under]]

    def _formula(self, latex: str, display: str) -> Node:
        """Convert LaTeX to MathML, split at each equals sign because browsers do not wrap MathML."""
        try:
            if latex.count("{") - latex.count("\\{") != latex.count("}") - latex.count("\\}"):
                raise ValueError
            parts = list(map(_mathml, convert_to_element(latex, display=display)[0]))
        except Exception as error:  # noqa: BLE001 (the converter's errors have no common base)
            start = latex.strip().partition("\n")[0]
            self._line += next((n for n, line in enumerate(self._lines[self._line - 1 :]) if start in line), 0)
            unknown = error if isinstance(error, InputError) else None
            raise unknown or InputError("lesson_formula", value=quote(latex.strip())) from None
        pieces: list[list[Node]] = [[]]
        for part in parts:
            if part[0] == "mo" and part[2] == ["="]:
                pieces.append([])
                part[1]["form"] = "infix"
            pieces[-1].append(part)
        style = {"displaystyle": str(display == "block").lower()}
        return ["span", {"class": f"bp-formula-{display}"}, [["math", style, piece] for piece in pieces if piece]]


def _has_text(item: SyntaxTreeNode) -> bool:
    return bool(item.children) and item.children[0].type == "paragraph"


def _mathml(element: Element) -> list[Any]:
    if element.tag == "mi" and re.match(r"\\[a-zA-Z]", element.text or ""):
        raise InputError("lesson_command", value=quote(element.text))
    attributes = {name: value for name, value in element.attrib.items() if _MATH_LAYOUT.fullmatch(name)}
    return [element.tag, attributes, [unescape(element.text or ""), *map(_mathml, element)]]
