"""A tab's own data: its files, and a recipe for each table or saved run that was made of them.

The browser keeps the files. So whatever the server has forgotten can be made again, under the key that it had.
"""

# pandas is loaded when the first table arrives, so that the first page opens sooner.
# ruff: noqa: PLC0415
import hmac
import json
import secrets
from contextlib import suppress
from copy import deepcopy
from hashlib import sha256, shake_256
from io import BytesIO
from typing import TYPE_CHECKING, Any

import numpy as np

from bpviz.data.tables.options import Reading
from bpviz.errors import InputError
from bpviz.experiments import uploads
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.experiments.uploads import Upload
from bpviz.runs.storage import read

if TYPE_CHECKING:
    from bpviz.data.tables.table import Table

# "file" is a file's key and "name" its name. A table also has the viewer's "answers" and "choices", and its "settings".
Recipe = dict[str, Any]
MOST_RECIPES = 20
_BLOCK = 2**20
OPENED: list[Upload] = []  # the run that the server was started on, if any, which every viewer may see


def encrypt(key: str, content: bytes | bytearray) -> bytes:
    """Its own inverse. The browser's store outlives the tab, but the key does not.

    The server does this because a page that is served over plain HTTP, as in a classroom, has no Web Crypto."""
    result = np.frombuffer(content, np.uint8).copy()
    for start in range(0, len(result), _BLOCK):
        block = result[start : start + _BLOCK]
        block ^= np.frombuffer(shake_256(f"{key} {start}".encode()).digest(len(block)), np.uint8)
    return result.tobytes()


def public_name(key: str) -> str:
    """What a file is called in addresses and in the browser's store. It opens nothing."""
    return sha256(key.encode()).hexdigest()[:32]


class Uploads:
    """`draft` is the recipe that the table dialog is working on."""

    def __init__(self) -> None:
        self.secret = secrets.token_hex(16)
        self.recipes: dict[str, Recipe] = {}  # by tag, the last used last
        self.draft: Recipe = {}
        self.files: dict[str, bytes] = {}  # by key
        self.unsent: set[str] = set()  # the files that the browser has yet to fetch
        self.lost: set[str] = set()  # and those that it was asked for in vain
        self._last: Upload | None = None
        self._read: tuple[object, Table] | None = None

    def kept(self) -> dict[str, Any]:
        """What the browser keeps, beside the files."""
        return {"secret": self.secret, "recipes": self.recipes, "draft": self.draft}

    def restore(self, kept: dict[str, Any]) -> None:
        """Take back what `kept` gave."""
        self.secret, self.recipes, self.draft = (
            kept["secret"],
            kept["recipes"] | self.recipes,
            self.draft or kept["draft"],
        )

    def add_file(self, content: bytes) -> str:
        """Its key, which is the same whenever this tab brings the same file."""
        key = hmac.new(self.secret.encode(), content, "sha256").hexdigest()
        self.tidy()
        self.files[key] = content
        self.unsent.add(key)
        self.lost.discard(key)
        return key

    def keys(self) -> set[str]:
        """Of all files that may be needed again."""
        return {recipe["file"] for recipe in [self.draft, *self.recipes.values()] if recipe}

    def wanted(self, tag: str) -> set[str]:
        """The files to ask the browser for: the dialog's, and that of an upload which is waited for."""
        return {one["file"] for one in (self.draft, self.recipes.get(tag)) if one} - set(self.files) - self.lost

    def tidy(self) -> None:
        """Let go of the files that the browser has, or that nothing needs. The dialog keeps its own at hand."""
        self.unsent &= self.keys()
        needed = {*self.unsent, self.draft.get("file")}
        self.files = {key: content for key, content in list(self.files.items()) if key in needed}

    def table(self, recipe: Recipe) -> "Table":
        """The cells of a file that is at hand."""
        from bpviz.data.tables.table import Table

        source = recipe["file"], Reading(**deepcopy(recipe["answers"]))
        if self._read is None or self._read[0] != source:
            self._read = source, Table(self.files[recipe["file"]], source[1])
        return self._read[1]

    def make(self, recipe: Recipe) -> Upload:
        """From a file that is at hand, unless the server still has the result."""
        upload = self._found(recipe) or self._built(recipe)
        self.recipes.pop(upload.tag, None)
        self.recipes = dict([*self.recipes.items(), (upload.tag, deepcopy(recipe))][-MOST_RECIPES:])
        return upload

    def find(self, tag: str) -> Upload | None:
        """The upload that a link names, if it is this tab's and can be had now."""
        if OPENED and OPENED[0].tag == tag:
            return OPENED[0]
        recipe = self.recipes.get(tag)
        if not recipe or not (recipe["file"] in self.files or self._found(recipe)):
            return None
        if "choices" in recipe and self._last and self._last.tag != tag:  # the dialog follows the Back button
            self.draft = deepcopy(recipe)
        self._last = self.make(recipe)
        self.tidy()
        return self._last

    def _found(self, recipe: Recipe) -> Upload | None:
        with suppress(InputError):
            return uploads.find(_key(recipe))
        return None

    def _built(self, recipe: Recipe) -> Upload:
        if "choices" not in recipe:
            return UploadedRun(read(BytesIO(self.files[recipe["file"]]), recipe["name"]), _key(recipe))
        from bpviz.data.tables.plan import make_plan
        from bpviz.experiments.uploaded_table import UploadedTable

        table = self.table(recipe)
        return UploadedTable(table, make_plan(table, **recipe["choices"]), recipe["settings"], _key(recipe))


def _key(recipe: Recipe) -> str:
    return sha256(json.dumps(recipe | {"name": "", "settings": {}}, sort_keys=True).encode()).hexdigest()
