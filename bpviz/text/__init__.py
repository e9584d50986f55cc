"""The text catalogue: every user-facing string, in one folder of TOML files for each language."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from bpviz.resources import texts_in

LANGUAGES = ("en", "zh")


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


@cache
def catalogue(lang: str = "en") -> Mapping[str, str]:
    """Every string of a language, by dotted key."""
    tables = map(tomllib.loads, texts_in(f"text/{lang}", ".toml").values())
    return {key: text for table in tables for key, text in _flatten(table)}


class Message:
    """A sentence whose language is not chosen yet. A parameter may itself be a message."""

    def __init__(self, key: str, /, **params: object) -> None:
        self.key = key
        self.params = params

    def render(self, lang: str = "en") -> str:
        """The sentence in one language."""
        return t(self.key, lang, **self.params)


def t(key: str, lang: str = "en", /, **params: object) -> str:
    """The string for a key, with its placeholders filled."""
    filled = {name: value.render(lang) if isinstance(value, Message) else value for name, value in params.items()}
    return catalogue(lang)[key].format(**filled)
